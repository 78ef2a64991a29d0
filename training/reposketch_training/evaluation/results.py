"""The benchmark's result for each task and profile, and their totals."""

from collections.abc import Sequence

from reposketch_training.evaluation.building import Build, Usage
from reposketch_training.evaluation.scoring import DEPENDENCY_ERRORS, Score
from reposketch_training.reports.runs import Record

ALL = "all"


class Row(Score, Build, Record):
    sandbox: str


class Total(Usage):
    tasks: int
    passed: int
    total: int
    dependency_errors: dict[str, int]
    all_import: int
    """The number of tasks in which every module imports."""


def total_of(rows: Sequence[Row]) -> Total:
    summed = [*Usage.model_fields, "passed", "total", "all_import"]
    return Total(
        tasks=len(rows),
        dependency_errors={
            name: sum(row.dependency_errors[name] for row in rows) for name in DEPENDENCY_ERRORS
        },
        **{field: sum(getattr(row, field) for row in rows) for field in summed},
    )


def totals(rows: Sequence[Row]) -> dict[str, Total]:
    """By the part of a task's name before its first hyphen, as `small-*`, and then for all."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        prefix, hyphen, _ = row.task.partition("-")
        if hyphen:
            groups.setdefault(f"{prefix}-*", []).append(row)
    return {name: total_of(members) for name, members in {**groups, ALL: list(rows)}.items()}
