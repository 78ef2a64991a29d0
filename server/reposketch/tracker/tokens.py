"""A file as lines of tokens, each with its origin, and how a changed file lines up with what it was."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property

from reposketch_shared.code.units import digest

# Without quotes, commas, round brackets, semicolons and backslashes, which formatters add and remove.
TOKEN = re.compile(r"""\w+|[^\w\s'",();\\\ufeff]""")
LONGEST_EXACT_DIFF = 2_000
"""Beyond it, the most common items do not start a match, as the exact diff takes quadratic time."""


@dataclass
class Line:
    tokens: tuple[str, ...]
    origins: list[int | None]
    """None until it is known."""

    @cached_property
    def mark(self) -> str:
        """Stands for the line where its text may not be kept."""
        return f"{len(self.tokens)}:{digest(*self.tokens)[:8]}"


def tokenised(text: str) -> list[Line]:
    found = (tuple(TOKEN.findall(line)) for line in text.splitlines())
    return [Line(tokens, [None] * len(tokens)) for tokens in found if tokens]


def aligned[Item](old: Sequence[Item], new: Sequence[Item]) -> Iterator[tuple[bool, range, range]]:
    """The stretches of both, in order, and whether each is the same in both."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    matcher = SequenceMatcher(None, old[head:old_end], new[head:new_end], new_end - head > LONGEST_EXACT_DIFF)
    yield True, range(head), range(head)
    for tag, a, b, c, d in matcher.get_opcodes():
        yield tag == "equal", range(head + a, head + b), range(head + c, head + d)
    yield True, range(old_end, len(old)), range(new_end, len(new))
