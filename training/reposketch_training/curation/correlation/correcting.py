"""Asks a model to bring one side of a pair into line with the other, and reads its reply."""

import re
from dataclasses import replace
from typing import Literal

from reposketch.engines.model import Reply
from reposketch_shared.code.functions import functions
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.prompts.continuation import OPENING_FENCE
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.replies import answer, python_blocks
from reposketch_training.curation.pairs import CODE_MARK, TEXT_MARK, Pair
from reposketch_training.functions.extraction import without_demonstration

Side = Literal["intent", "code"]

NEW_INTENT = (
    "This task may not match its code.\n\nTask: {intent}\n\n{code}\n\n"
    "Write the task to which this code is the right answer. Say what the code does, and keep any data "
    "or examples of the old task that still apply. Reply with the task alone, and no code."
)
NEW_CODE = "{intent}\n\n{tests}{attempt}Reply with code that does this, in one code block."
ATTEMPT = "This code fails the tests ({failure}):\n\n{code}\n\n"
DESCRIBE = "{code}\n\nIn one sentence, write the task to which this code is the answer."
INTENT_OPENING = "Task: Write Python code to"
ONE_LINE = r'root ::= [^\n]+ "\n"?'
ONE_BLOCK = 'root ::= [^`]+ "```"'
LABEL = re.compile(r"^\W*(?:new |corrected )?task\W*:[\s*]*", re.IGNORECASE)
LEAD_IN = re.compile(r"[^.\n]*:\W*\Z")
"""Such as "Here is the code:", before a block."""
FENCE = "```"
LONGEST_TESTS_SHOWN = 2000
LONG_INTENT = 400
"""In characters. An intent as long as this holds data that the code needs."""
SPARE_TOKENS = {"intent": 80, "code": 400}
CHARACTERS_A_TOKEN = 3


class Unusable(Exception):
    """Its text is one of a few fixed phrases, so that they can be counted."""


def side_to_correct(failure: str) -> Side:
    """Only tests can vouch for new code, and code that passes them is not the side at fault."""
    return "code" if failure else "intent"


def request(pair: Pair, failure: str, steered: bool) -> Request:
    """A small model is not shown the side at fault, because it would copy it."""
    side, code = side_to_correct(failure), fenced(pair.code.strip(), "python")
    if side == "intent":
        question = (DESCRIBE if steered else NEW_INTENT).format(intent=pair.intent, code=code)
        prefix, grammar = INTENT_OPENING, ONE_LINE
    else:
        attempt = "" if steered else ATTEMPT.format(failure=failure, code=code)
        question = NEW_CODE.format(intent=pair.intent, tests=_shown(pair.tests), attempt=attempt)
        prefix, grammar = OPENING_FENCE, ONE_BLOCK
    tokens = len(getattr(pair, side)) // CHARACTERS_A_TOKEN + SPARE_TOKENS[side]
    asked = Request(Task.REPAIR, (Message("user", question),), tokens)
    return replace(asked, prefix=prefix, grammar=grammar) if steered else asked


def corrected(pair: Pair, side: Side, asked: Request, reply: Reply) -> str:
    """The side's new text. Raises Unusable."""
    text = answer(asked.prefix + reply.text)
    # A model may write on, and be cut off, after the part that is wanted.
    if not reply.complete and text.count(FENCE) < (1 if side == "intent" else 2):
        raise Unusable("the reply was cut off")
    if side == "intent":
        return _intent_in(text, pair)
    if not (blocks := python_blocks(text)):
        raise Unusable("the reply holds no code")
    return without_demonstration(blocks[0]) if functions(blocks[0]) else blocks[0].rstrip()


def _intent_in(text: str, pair: Pair) -> str:
    words, fence, _ = text.partition(FENCE)
    intent = LABEL.sub("", (LEAD_IN.sub("", words) if fence else words)).strip()
    if not intent or intent in INTENT_OPENING:
        raise Unusable("the reply holds no intent")
    if "".join(pair.code.split()) in "".join(intent.split()):
        raise Unusable("the new intent quotes the code")
    if len(pair.intent) > LONG_INTENT and len(intent) < len(pair.intent) / 2:
        raise Unusable("the new intent loses most of a long one")
    return intent


def _shown(tests: str) -> str:
    """Tests with a mark are a harness, and say little about the task."""
    if len(tests) > LONGEST_TESTS_SHOWN or CODE_MARK in tests or TEXT_MARK in tests:
        return ""
    return f"It must pass:\n\n{fenced(tests, 'python')}\n\n"
