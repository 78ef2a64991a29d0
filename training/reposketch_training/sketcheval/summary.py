"""Means over repositories, with their intervals."""

from collections.abc import Iterable, Sequence

from reposketch_training.reports.intervals import Estimate, mean_estimate
from reposketch_training.reports.runs import grouped
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.repositories import PYTHON, Difficulty
from reposketch_training.sketcheval.rows import Row

ALL = "all"

Summary = dict[Measure, dict[str, dict[str, dict[str, Estimate]]]]
"""By measure, generator and group, the `score` and the `floor`."""


def by_generator(rows: Iterable[Row], measure: Measure) -> dict[str, list[Row]]:
    return grouped((row for row in rows if row.measure is measure), lambda row: row.profile)


def by_group(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Python repositories by difficulty and together, and then each other language."""
    python = [row for row in rows if row.language == PYTHON]
    levels = {str(level): [row for row in python if row.difficulty is level] for level in Difficulty}
    others = grouped((row for row in rows if row.language != PYTHON), lambda row: row.language)
    return {name: members for name, members in {**levels, ALL: python, **others}.items() if members}


def summarise(rows: Sequence[Row], seed: int) -> Summary:
    return {
        measure: {
            generator: {group: _estimates(members, seed) for group, members in by_group(own).items()}
            for generator, own in generators.items()
        }
        for measure in Measure
        if (generators := by_generator(rows, measure))
    }


def _estimates(rows: Sequence[Row], seed: int) -> dict[str, Estimate]:
    values = {
        "score": [row.score for row in rows if row.score is not None],
        "floor": [row.floor for row in rows if row.floor is not None],
    }
    return {name: mean_estimate(found, seed) for name, found in values.items() if found}
