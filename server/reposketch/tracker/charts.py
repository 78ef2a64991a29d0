"""The geometry of a trial's time line. The templates draw it."""

from dataclasses import dataclass

import numpy as np

from reposketch.tracker.timing import EFFECTIVE
from reposketch.tracker.trial import Trial

COLUMNS = 160
HEIGHT = 100


@dataclass(frozen=True)
class Strip:
    """Effective time from left to right. Each column is stacked with its shares of the three kinds."""

    areas: dict[str, str]
    """An SVG path for each kind, to be painted in this order."""
    errors: list[tuple[float, str]]
    """The place, as a percentage, and the name."""


def strip(trial: Trial) -> Strip | None:
    line = trial.timeline
    effective = line.elapsed(*EFFECTIVE)
    if not (total := effective[-1]):
        return None
    borders = np.linspace(0, total, COLUMNS + 1)
    areas = {}
    for place, kind in enumerate(EFFECTIVE):
        shares = np.diff(np.interp(borders, effective, line.elapsed(*EFFECTIVE[place:]))) / borders[1]
        steps = "".join(f"V{HEIGHT * (1 - share):.0f}h1" for share in shares.clip(0, 1))
        areas[kind.name.lower()] = f"M0 {HEIGHT}{steps}V{HEIGHT}z"
    own = [event for event in trial.raised if event.source != "check"]
    places = np.interp([event.at for event in own], line.edges, effective) * 100 / total
    marks = {round(place * 2) / 2: event.error for place, event in zip(places, own, strict=True)}
    return Strip(areas, list(marks.items()))
