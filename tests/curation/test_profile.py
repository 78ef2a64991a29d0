import pytest

from reposketch.verify.lint_score import pylint_score
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.profile.measures import measured
from reposketch_training.curation.profile.readability import readability
from reposketch_training.curation.report import scaled

PROGRAM = '''\
import os
class Box:
    """A box."""
    def open(self, key: str):
        # Only the right key.
        if key == "a":
            size = len(key)
            return size
        return 0
box = Box()
print(box.open("a"))
print(box.open("b"))
print(box.shut)
'''


def test_a_program_is_counted_and_scored_as_pylint_itself_scores_it():
    (found,) = measured([Pair(intent="Open a box.", code=PROGRAM)])
    expected = {"Lines": 12, "Classes": 1, "Methods": 1, "Calls": 7, "Variables": 4, "Comment lines": 2}
    assert expected.items() <= found.groups["Size"].items()
    expected = {"Cyclomatic complexity": 3, "Bugs": 1, "Smells": 2, "Violations": 1}
    assert expected.items() <= found.groups["Quality"].items()
    assert found.groups["Design"]["Program"] == 100
    assert (
        0 < found.groups["Scores"]["pylint"] == pytest.approx(10 * pylint_score({"a.py": PROGRAM}), abs=0.1)
    )


def test_a_snippet_is_not_blamed_for_being_one_and_prose_is_not_linted():
    snippet, function, prose = measured(
        [Pair(intent="i", code=code) for code in ("len(x)", "def f():\n    return x\n", "The sum is 3.")]
    )
    assert snippet.groups["Scores"] == {"pylint": 0, "pylint, as a sample": 100}
    assert (function.groups["Quality"]["Bugs"], function.groups["Design"]["With a signature"]) == (1, 100)
    assert (prose.groups["Scores"], prose.groups["Design"]["Not Python"]) == ({}, 100)


def test_readability_and_scaling():
    assert readability("The cat sat on the mat.")["Flesch reading ease"] == pytest.approx(116.145)
    assert readability("Reverse a little table. Compute similarity.")["Gunning fog"] == pytest.approx(
        7.867, 0.001
    )
    assert readability("1 + 1") == {}
    assert scaled({"a": 8, "b": 2, "c": -1}) == {"a": 10, "b": 2.5, "c": 0}
    assert scaled({"a": 0}) == {"a": 0}
