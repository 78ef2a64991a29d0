"""The prompt for type hints. It is kept short, as the requests for bodies read each docstring again."""

import re

from reposketch_shared.prompts.continuation import OPENING_FENCE
from reposketch_shared.repair.wording import wording_of

LONGEST_CLUE = 240
LONGEST_LIST = 2000


def with_clue(written: str, docstring: str) -> str:
    """The signatures so far, and a comment for the next: its first example, or else what the README says."""
    wording = wording_of(docstring)
    example = re.search(r"(?m)^>>> (.+)\n(?!Traceback|>>>|\.\.\.)(.+)", wording.examples)
    said = " ".join(sentence for sentence in wording.sentences if not wording_of(sentence).exceptions)
    clue = f"{example[1]} == {example[2]}" if example else said or wording.prose
    start = written if 0 < len(written) < LONGEST_LIST else OPENING_FENCE
    return f"{start}# {clue[:LONGEST_CLUE]}\n" if clue else start


def promises_a_result(docstring: str) -> bool:
    """A small model overlooks this at the end of a sentence."""
    return bool(wording_of(docstring).says(r"\breturns (?!nothing|`?None)"))
