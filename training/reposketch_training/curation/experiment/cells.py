"""One model's score on one benchmark, and the test of whether curation moved the scores."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import BaseModel
from scipy.stats import rankdata, wilcoxon

from reposketch_training.curation.experiment.training_sets import Version
from reposketch_training.reports.intervals import Estimate
from reposketch_training.reports.runs import Record

LEVEL = 0.05
DIGITS = 10
"""Differences that are equal must tie, whatever the rounding of their terms."""

Metric = Literal["pass_at_1", "bleu"]


class Cell(Record):
    """`task` is the benchmark. A cell has an error if any of its problems got no answer."""

    data: str | None
    version: Version | None
    """An untuned model has neither."""
    metric: Metric
    score: Estimate
    leaked: int = 0
    """How many of the pairs trained on are in the benchmark."""


class Significance(BaseModel):
    cells: int
    better: int
    worse: int
    mean_change: float
    ranks_favour_curated: bool
    p: float | None
    """Two-sided. There is none if every cell is tied."""
    least_p: float
    """What p would be if all the cells that are not tied went one way."""


def paired(cells: Sequence[Cell]) -> list[tuple[Cell, Cell]]:
    """Original with curated. A missing answer is no score, so such a pair is left out."""
    whole = {(cell.model, cell.data, cell.task, cell.version): cell for cell in cells if not cell.error}
    return [
        (cell, curated)
        for cell in whole.values()
        if cell.version == "original"
        and (curated := whole.get((cell.model, cell.data, cell.task, "curated")))
    ]


def signed_rank_test(pairs: Sequence[tuple[Cell, Cell]]) -> Significance:
    """Wilcoxon's, which leaves ties out."""
    changes = [round(curated.score.value - original.score.value, DIGITS) for original, curated in pairs]
    moved = [change for change in changes if change]
    return Significance(
        cells=len(changes),
        better=sum(change > 0 for change in moved),
        worse=sum(change < 0 for change in moved),
        mean_change=sum(changes) / len(changes),
        ranks_favour_curated=bool(rankdata(np.abs(moved)) @ np.sign(moved) > 0),
        p=wilcoxon(moved).pvalue if moved else None,
        least_p=min(2 ** (1 - len(moved)), 1),
    )
