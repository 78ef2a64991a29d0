"""Where the time went. Each stretch between two events is of exactly one kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from reposketch.tracker.events import Event
from reposketch.tracker.rules import Rules

ASLEEP_AFTER_MS = 30_000
"""A running recorder ticks every second, so a longer silence is a machine that slept."""
SIGNS_OF_A_PERSON = ("resume", "focus", "edit", "activity", "asked", "answered", "decided")
"""An answer counts, as the person had nothing to do before it."""

Times = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Spent(IntEnum):
    READING = 0
    WRITING = 1
    WAITING = 2
    AWAY = 3
    ASLEEP = 4
    PAUSED = 5


EFFECTIVE = (Spent.READING, Spent.WRITING, Spent.WAITING)


@dataclass(frozen=True)
class Timeline:
    edges: Times
    kinds: Times
    """For the stretch after each edge but the last."""

    def total(self, *kinds: Spent) -> int:
        """In milliseconds."""
        return int(np.diff(self.edges)[np.isin(self.kinds, kinds)].sum())

    def elapsed(self, *kinds: Spent) -> Times:
        """The time of these kinds up to each edge."""
        return _running_total(np.diff(self.edges) * np.isin(self.kinds, kinds))


def timeline(events: Sequence[Event], rules: Rules) -> Timeline:
    if not events:
        return Timeline(np.zeros(1, np.int64), np.zeros(0, np.int64))
    at = np.array([event.at for event in events], np.int64)
    order = np.argsort(at, kind="stable")  # The editor's events arrive a moment late.
    at, kinds = at[order], np.array([event.kind for event in events], "U8")[order]

    is_asleep = np.diff(at) > ASLEEP_AFTER_MS
    awake = _running_total(np.diff(at) * ~is_asleep)  # Or a night's sleep would undo the reading before it.
    edits, pauses, focus, blur = (kinds == kind for kind in ("edit", "pause", "focus", "blur"))
    before, after = _around(edits | pauses)
    is_between_edits = edits[before] & edits[after]
    is_writing = is_between_edits & (at[after] - at[before] <= rules.reading * 1000)
    is_waiting = np.cumsum((kinds == "asked").astype(int) - (kinds == "answered"))[:-1] > 0
    is_idle = _lengths(awake, np.isin(kinds, SIGNS_OF_A_PERSON) | pauses) > rules.idle * 1000
    is_unfocused = _is_on(blur, focus)
    turns = np.append(np.diff(is_unfocused, prepend=False), True)
    is_elsewhere = is_unfocused & (_lengths(awake, turns) > rules.unfocused * 1000)
    by_precedence = {
        Spent.PAUSED: _is_on(pauses, kinds == "resume"),
        Spent.ASLEEP: is_asleep,
        Spent.AWAY: is_elsewhere | (is_idle & ~is_waiting & ~is_writing),
        Spent.WRITING: is_writing,
        Spent.WAITING: is_waiting,
    }
    return Timeline(at, np.select(list(by_precedence.values()), list(by_precedence), Spent.READING))


def _running_total(lengths: Times) -> Times:
    return np.concatenate(([0], np.cumsum(lengths)))


def _around(marked: Flags) -> tuple[Times, Times]:
    """For each stretch, the marked events before and after it; failing that, the first and the last."""
    places = np.arange(len(marked))
    before = np.maximum.accumulate(np.where(marked, places, 0))
    after = np.minimum.accumulate(np.where(marked, places, places[-1])[::-1])[::-1]
    return before[:-1], after[1:]


def _lengths(at: Times, marked: Flags) -> Times:
    before, after = _around(marked)
    return at[after] - at[before]


def _is_on(on: Flags, off: Flags) -> Flags:
    return on[_around(on | off)[0]]
