import math
from dataclasses import astuple

import pytest

from reposketch_training.metrics.codebleu import codebleu
from reposketch_training.metrics.text import bleu, edit_similarity, exact_match, snippet_bleu, snippet_counts

REFERENCES = [
    'def total(prices):\n    """Adds up."""\n    result = 0\n    for price in prices:\n'
    "        result += price\n    return result",
    "def first(items, default=None):\n    return items[0] if items else default",
]
HYPOTHESES = [
    "def total(costs):\n    result = 0  # start\n    while costs:\n"
    "        result += costs.pop()\n    return result",
    "def first(items, default=None):\n    if items:\n        return items[0]\n    return default",
]


def test_codebleu_matches_the_codebleu_package():
    """The values are those of codebleu 0.7.0."""
    assert astuple(codebleu(REFERENCES, HYPOTHESES)) == pytest.approx(
        [0.355671424, 0.098742171, 0.098379616, 0.368421053, 0.857142857]
    )


def test_codebleu_spans_zero_to_one():
    assert astuple(codebleu(REFERENCES, REFERENCES)) == pytest.approx([1] * 5)
    assert codebleu(REFERENCES, ["", ""]).total == 0
    assert codebleu([], []).total == 0


def test_bleu_pools_the_corpus():
    assert bleu(["a b c d e", "f"], ["a b c d e", "x"]) == pytest.approx((5 / 6) ** 0.25)
    assert bleu(["a b c d e f g h"], ["a b c d"]) == pytest.approx(math.exp(-1))
    assert (bleu(["a b"], ["a b"]), bleu(["a b"], [""]), bleu([], [])) == (1, 0, 0)


def test_snippet_bleu_ignores_spacing_and_the_kind_of_quote():
    assert snippet_bleu(snippet_counts("getName('a', 1)", 'get Name( "a",1 )')) == 1
    assert snippet_bleu(snippet_counts("a b c d", "a b c x")) == 0


def test_exact_match_ignores_the_amount_of_space():
    assert exact_match(["a = 1", "a = 1"], [" a  =\t1\n", "a=1"]) == 0.5


def test_edit_similarity_is_a_mean_of_whole_percents():
    assert edit_similarity(["abc", "x"], ["abd", ""]) == pytest.approx(0.335)


@pytest.mark.parametrize("metric", [bleu, codebleu, exact_match, edit_similarity])
def test_unequal_lengths_are_an_error(metric):
    with pytest.raises(ValueError):
        metric(["a"], [])
