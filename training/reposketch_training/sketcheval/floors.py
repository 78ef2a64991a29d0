"""What an answer that ignores the README scores: each other repository, taken as the hypothesis."""

import random
from collections.abc import Sequence
from statistics import fmean

from reposketch_training.metrics.sketchbleu import Repository, sketchbleu
from reposketch_training.sketcheval.likeness import as_repository, tree_bleu
from reposketch_training.sketcheval.repositories import Reference

MOST_OTHERS = 20


class Floors:
    """Each is None for a repository that is the only one in its language."""

    def __init__(self, references: Sequence[Reference], seed: int) -> None:
        self._references = references
        self._seed = seed
        self._parsed: dict[str, Repository] = {}

    def parsed(self, reference: Reference) -> Repository:
        if reference.name not in self._parsed:
            self._parsed[reference.name] = as_repository(reference.files)
        return self._parsed[reference.name]

    def of_repository(self, reference: Reference) -> float | None:
        scores = [sketchbleu(self.parsed(reference), self.parsed(o)).total for o in self._others(reference)]
        return fmean(scores) if scores else None

    def of_tree(self, reference: Reference) -> float | None:
        scores = [tree_bleu(reference.tree, other.tree) for other in self._others(reference)]
        return fmean(scores) if scores else None

    def _others(self, reference: Reference) -> list[Reference]:
        others = [o for o in self._references if o.language == reference.language and o is not reference]
        return random.Random(self._seed).sample(others, min(len(others), MOST_OTHERS))
