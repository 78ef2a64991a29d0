"""CodeBLEU (Ren et al., 2020, arXiv:2009.10297) for Python, over a corpus, as the codebleu package has it."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from reposketch_training.metrics.dataflow import graph
from reposketch_training.metrics.score import Score, share
from reposketch_training.metrics.syntax import descendants, parse
from reposketch_training.metrics.tokens import weight, without_comments

Counts = NDArray[np.float64]
"""Rows of a part and its whole. They add up over a corpus, so resampling needs no parsing."""

ORDERS = range(1, 5)
ROWS = 2 * (len(ORDERS) + 1) + 2
NO_MATCH = 0.1
"""Stands in for the count of an order without any match."""
WEIGHTED_REFERENCE_LENGTH = 2
"""CodeXGLUE measures the pair of words and weights, so this part hardly ever has a brevity penalty."""


def codebleu(references: Sequence[str], hypotheses: Sequence[str]) -> Score:
    pairs = zip(references, hypotheses, strict=True)
    return codebleu_of(sum((codebleu_counts(*pair) for pair in pairs), np.zeros((ROWS, 2))))


def codebleu_counts(reference: str, hypothesis: str) -> Counts:
    reference, hypothesis = (text.strip().replace("\r\n", "\n") for text in (reference, hypothesis))
    wanted_words, words = reference.split(), hypothesis.split()
    precisions: list[tuple[float, float]] = [(len(words), len(wanted_words))]
    recalls: list[tuple[float, float]] = [(len(words), WEIGHTED_REFERENCE_LENGTH)]
    for order in ORDERS:
        wanted, written = _ngrams(wanted_words, order), _ngrams(words, order)
        precisions.append(((wanted & written).total(), max(written.total(), 1)))
        recalls.append((_weighted(wanted & written), max(_weighted(wanted), 1)))
    wanted_trees, trees = _subtrees(reference), _subtrees(hypothesis)
    structure = sum(count for tree, count in wanted_trees.items() if tree in trees), wanted_trees.total()
    edges = graph(reference)
    return np.array([*precisions, *recalls, structure, ((edges & graph(hypothesis)).total(), edges.total())])


def codebleu_of(counts: Counts) -> Score:
    precisions, recalls = np.split(counts[:-2], 2)
    structure, dataflow = counts[-2:].tolist()
    return Score.of(
        _bleu(*precisions.tolist()), _bleu(*recalls.tolist()), share(*structure), share(*dataflow)
    )


def _bleu(lengths: list[float], *orders: list[float]) -> float:
    if not orders[0][0]:
        return 0.0
    length, reference_length = lengths
    mean = sum(math.log((matched or NO_MATCH) / total) for matched, total in orders) / len(orders)
    return math.exp(min(1 - reference_length / length, 0) + mean)


def _ngrams(words: list[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(tuple(words[start : start + order]) for start in range(len(words) - order + 1))


def _weighted(ngrams: Counter[tuple[str, ...]]) -> float:
    return sum(count * (weight(ngram[0]) if len(ngram) == 1 else 1) for ngram, count in ngrams.items())


def _subtrees(source: str) -> Counter[str]:
    root = parse(without_comments(source))
    return Counter(str(node) for node in descendants(root) if node.child_count or node == root)
