"""The report as one self-contained page, and a participant's part of it for the editor."""

from collections import Counter
from collections.abc import Mapping
from functools import cache
from typing import get_args

from jinja2 import Environment, PackageLoader, StrictUndefined

from reposketch.tracker import charts
from reposketch.tracker.comparison import by_project, spread
from reposketch.tracker.errors import TRACKED
from reposketch.tracker.events import RequestLayer, Source
from reposketch.tracker.exchange import Loaded
from reposketch.tracker.recording import SURVEY_ANSWERS, Log, Statistics
from reposketch.tracker.rules import Rules
from reposketch.tracker.timing import EFFECTIVE, Spent
from reposketch.tracker.trial import Trial, trials

UNITS = (("h", 3600), ("min", 60), ("s", 1))


def report(loaded: Loaded, rules: Rules, references: Mapping[str, Statistics] = {}) -> str:
    measured = trials(loaded.logs, rules)
    longest = max(trial.seconds() for trial in measured)
    projects = by_project(measured)
    errors = (value for groups in projects.values() for group in groups for value in group.errors.values())
    return (
        _templates()
        .get_template("report.html")
        .render(
            trials=measured,
            projects=projects,
            references=references,
            problems=[(file.name, problem) for file, problem in loaded.problems],
            rules=rules,
            unit=next((unit for unit in UNITS if longest >= 2 * unit[1]), UNITS[-1]),
            most_errors=max(1, *(value.mean + (value.deviation or 0) for value in errors if value)),
        )
    )


def dashboard(log: Log, state: str) -> str:
    """The inside of a page's body, with its style."""
    rules = Rules()
    return (
        _templates()
        .get_template("dashboard.html")
        .render(trial=Trial([log], rules), rules=rules, state=state)
    )


def duration(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    if hours:
        return f"{hours} h {minutes:02} min"
    return f"{minutes} min {rest:02} s" if minutes else f"{rest} s"


def _requests_by_layer(trial: Trial) -> dict[str, Counter[str]]:
    counts = {layer: Counter[str]() for layer in get_args(RequestLayer)}
    for request in trial.requests:
        counts[request.asked.layer].update(["all", request.outcome, *["edited"] * request.was_edited])
    return counts


@cache
def _templates() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"duration": duration, "spread": spread}
    environment.globals |= {
        "EFFECTIVE": EFFECTIVE,
        "ERRORS": list(TRACKED),
        "SOURCES": get_args(Source),
        "SURVEY_ANSWERS": SURVEY_ANSWERS,
        "Spent": Spent,
        "charts": charts,
        "requests_by_layer": _requests_by_layer,
    }
    return environment
