"""Finds a trivial reply that a model would learn to give to everything."""

import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from reposketch_training.datasets.samples import Sample

MOST_WEIGHT = 0.25
FEWEST_REPEATS = 10
SAMPLES_DRAWN = 20_000


def skews(samples: Sequence[tuple[Sample, int]], step_size: int) -> dict[str, float]:
    """For each task that one repeated reply dominates, its share of the weight. Samples come with lengths.

    The loss is a mean over a step's reply tokens. In a small step, the first token of a short reply
    therefore weighs far more than that of a long one.
    """
    weights: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    draws = random.Random(0)
    for _ in range(SAMPLES_DRAWN // step_size):
        step = draws.choices(samples, k=step_size)
        weight = 1 / max(sum(tokens for _, tokens in step), 1)
        for sample, _ in step:
            weights[sample.task][sample.messages[-1].content] += weight
    repeats = Counter((sample.task, sample.messages[-1].content) for sample, _ in samples)
    found = {}
    for task, replies in weights.items():
        heaviest = max(replies, key=replies.__getitem__)
        share = replies[heaviest] / sum(replies.values())
        if share > MOST_WEIGHT and repeats[task, heaviest] >= FEWEST_REPEATS:
            found[task] = share
    return found
