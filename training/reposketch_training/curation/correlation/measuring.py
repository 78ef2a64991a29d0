"""How well a score tells a data set's true pairs from randomly paired ones."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel
from scipy.stats import rankdata

from reposketch_training.curation.correlation.examples import Example, strangers
from reposketch_training.reports.intervals import Estimate, estimate

WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")

Scorer = Callable[[Sequence[Example]], list[float]]


class Measured(BaseModel):
    pairs: int
    shared: int
    """Left out, because the classifier was trained on their intent, code or origin."""
    true_score: float | None = None
    random_score: float | None = None
    auc: Estimate | None = None
    word_overlap_auc: Estimate | None = None


def measure(examples: Sequence[Example], score: Scorer, trained: Collection[str], seed: int) -> Measured:
    seen = set(trained)
    unseen = [example for example in examples if example.marks.isdisjoint(seen)]
    others, shared = strangers(unseen, seed), len(examples) - len(unseen)
    if not others:
        return Measured(pairs=0, shared=shared)
    both = [unseen[index] for index in others]
    both += [replace(unseen[index], code=unseen[other].code) for index, other in others.items()]
    scores, overlaps = (np.reshape(scorer(both), (2, -1)) for scorer in (score, word_overlaps))
    return Measured(
        pairs=len(others),
        shared=shared,
        true_score=scores[0].mean(),
        random_score=scores[1].mean(),
        auc=_estimated_auc(scores, seed),
        word_overlap_auc=_estimated_auc(overlaps, seed),
    )


def word_overlaps(examples: Sequence[Example]) -> list[float]:
    """The baseline: the cosine of the two sets of words, with names split and rare words weighing more."""
    words = {
        text: {word.lower() for word in WORD.findall(text)}
        for example in examples
        for text in (example.intent, example.code)
    }
    counts = Counter(word for found in words.values() for word in found)

    def weight(found: set[str]) -> float:
        return math.fsum(math.log(len(words) / counts[word]) ** 2 for word in found)

    sides = ((words[example.intent], words[example.code]) for example in examples)
    return [weight(intent & code) / (math.sqrt(weight(intent) * weight(code)) or 1) for intent, code in sides]


def auc(true: Sequence[float], random: Sequence[float]) -> float:
    """The chance that a true pair outscores a random one. A tie counts half."""
    ranks = rankdata(np.concatenate([true, random]))[: len(true)]
    return float((ranks.mean() - (len(true) + 1) / 2) / len(random))


def _estimated_auc(scores: np.ndarray, seed: int) -> Estimate:
    return estimate(range(scores.shape[1]), lambda chosen: auc(*scores[:, list(chosen)]), seed)
