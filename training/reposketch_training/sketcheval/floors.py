"""What an answer that ignores the README scores: each other repository, taken as the hypothesis."""

import random
from collections.abc import Sequence
from contextlib import suppress
from statistics import fmean

from reposketch_shared.errors import BadInput
from reposketch_training.metrics.sketchbleu import Repository, sketchbleu
from reposketch_training.sketcheval.likeness import as_repository, tree_bleu
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.repositories import Reference

MOST_OTHERS = 20


class Floors:
    def __init__(self, references: Sequence[Reference], seed: int) -> None:
        self._references = references
        self._seed = seed
        self._parsed: dict[str, Repository] = {}

    def parsed(self, reference: Reference) -> Repository:
        if reference.name not in self._parsed:
            self._parsed[reference.name] = as_repository(reference.files)
        return self._parsed[reference.name]

    def of(self, measure: Measure, reference: Reference) -> float | None:
        """None for a layer alone, and for a repository that is the only one in its language."""
        scores = []
        for other in self._others(reference):
            if measure is Measure.TREE:
                scores.append(tree_bleu(reference.tree, other.tree))
            elif measure is Measure.WHOLE:
                with suppress(BadInput):  # One that is too large for the metric fails its own cases only.
                    scores.append(sketchbleu(self.parsed(reference), self.parsed(other)).total)
        return fmean(scores) if scores else None

    def _others(self, reference: Reference) -> list[Reference]:
        others = [o for o in self._references if o.language == reference.language and o is not reference]
        return random.Random(self._seed).sample(others, min(len(others), MOST_OTHERS))
