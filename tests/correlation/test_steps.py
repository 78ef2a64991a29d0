"""The real classifier and sandbox, with a scripted endpoint for the model."""

from functools import partial

import pytest

from reposketch.engines.choice import ModelChoice
from reposketch.engines.model import Reply, Usage
from reposketch.pipeline.opening import opened
from reposketch_shared.errors import BadInput
from reposketch_training.curation.correlation.correcting import corrected, request
from reposketch_training.curation.correlation.steps import Correct, Score
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.workshop import Workshop
from scripted_server import MODEL, Answer, ScriptedServer

SORTING = "def sort_prices(prices):\n    return sorted(prices)"
TRUE = Pair(intent="Sort a list of prices.", code=SORTING, tests="assert sort_prices([2, 1]) == [1, 2]")
WRONG_INTENT = TRUE.model_copy(update={"intent": "Download a web page over HTTP."})
WRONG_CODE = TRUE.model_copy(update={"code": "import socket\nhost = socket.AF_INET"})


def correct(classifier, reply, *pairs):
    server = ScriptedServer(lambda _: reply)
    with server, Workshop(partial(opened, ModelChoice(MODEL, server.url), print)) as workshop:
        return Correct(classifier=classifier).apply(pairs, workshop), server.requests


def test_a_low_score_drops_a_pair_whatever_its_comments_say(classifier):
    text = WRONG_INTENT.intent
    disguised = WRONG_INTENT.model_copy(update={"code": f'"""{text}"""\n{SORTING}  # {text}'})
    prose = Pair(intent="Name a colour.", code="Blue.", language="unknown")
    step = Score(classifier=classifier, drop_below=50)
    true, other, wrong, hidden = step.apply([TRUE, prose, WRONG_INTENT, disguised], Workshop())
    assert 0 <= wrong.scores["correlation"] < 50 < true.scores["correlation"] <= 100
    assert hidden.scores == wrong.scores
    assert (true.is_dropped, wrong.is_dropped, other) == (False, True, prose)


def test_a_wrong_intent_is_rewritten_and_marked(classifier):
    (true, pair), requests = correct(classifier, "**Task:** Sort the prices.", TRUE, WRONG_INTENT)
    assert (len(requests), true.notes) == (1, ())
    assert (pair.intent, pair.code, pair.written_by) == ("Sort the prices.", SORTING, {"intent": MODEL})
    assert pair.notes[0].before == {"intent": WRONG_INTENT.intent}
    assert pair.scores["correlation"] > 50


def test_code_that_fails_its_tests_is_rewritten_and_marked(classifier):
    [pair], [asked] = correct(classifier, f"Here:\n```python\n{SORTING}\n```", WRONG_CODE)
    assert (pair.intent, pair.code, pair.written_by) == (TRUE.intent, SORTING, {"code": MODEL})
    assert "NameError" in asked["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("pair", "reply", "reason"),
    [
        (WRONG_CODE, SORTING.replace("sorted", "list"), "the correction fails the tests"),
        (WRONG_CODE, "I cannot help with that.", "the reply holds no code"),
        (WRONG_INTENT, "Send an email to a friend.", "the score did not rise enough"),
        (WRONG_INTENT, WRONG_INTENT.intent, "the score did not rise enough"),
        (WRONG_INTENT, f"Write {SORTING}", "the new intent quotes the code"),
        (WRONG_INTENT, f"Here it is:\n```python\n{SORTING}\n```", "the reply holds no intent"),
        (WRONG_INTENT, Answer("Sort the prices", finish_reason="length"), "the reply was cut off"),
        (
            WRONG_INTENT.model_copy(update={"intent": WRONG_INTENT.intent * 20}),
            "Sort the prices.",
            "the new intent loses most of a long one",
        ),
    ],
)
def test_a_bad_correction_leaves_the_pair_with_the_reason(classifier, pair, reply, reason):
    [left], _ = correct(classifier, reply, pair)
    assert (left.intent, left.code, left.written_by) == (pair.intent, pair.code, {})
    assert [(note.action, note.reason) for note in left.notes] == [("left", reason)]
    assert left.scores["correlation"] < 50


@pytest.mark.parametrize(
    ("pair", "side", "text", "wanted"),
    [
        (WRONG_INTENT, "intent", " sort prices.\n", "Write Python code to sort prices."),
        (WRONG_CODE, "code", f"{SORTING}\n\nprint(sort_prices([1]))\n```", SORTING),
    ],
)
def test_a_steered_model_is_not_shown_the_side_at_fault(pair, side, text, wanted):
    asked = request(pair, "NameError" * (side == "code"), steered=True)
    assert getattr(pair, side) not in asked.messages[0].content
    assert corrected(pair, side, asked, Reply(text, complete=True, usage=Usage())) == wanted


def test_what_is_missing_is_named_before_any_work(classifier, tmp_path):
    with pytest.raises(BadInput, match="needs a model"):
        Correct(classifier=classifier).check(Workshop())
    with pytest.raises(BadInput, match="holds no classifier"):
        Score(classifier=tmp_path).check(Workshop())
