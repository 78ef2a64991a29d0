"""The four parts that CodeBLEU and SketchBLEU share."""

from dataclasses import dataclass
from statistics import fmean
from typing import Self


@dataclass(frozen=True)
class Score:
    """Each from 0 to 1."""

    total: float
    bleu: float
    weighted_bleu: float
    structure: float
    dataflow: float

    @classmethod
    def of(cls, bleu: float, weighted_bleu: float, structure: float, dataflow: float) -> Self:
        parts = (bleu, weighted_bleu, structure, dataflow)
        return cls(fmean(parts), *parts)


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
