"""A small model's file sketch: where its reply should end, and what of it to keep."""

import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from reposketch_shared.code.functions import PLACEHOLDER, parses

MOST_FUNCTIONS = 12
MOST_CHARACTERS = 4000
MOST_REPEATED_LINES = 3
# The grammar keeps each statement to one line.
PIECE = re.compile(
    r"^(?P<decorators>(?: *@.*\n)*)(?P<indent> *)"
    r'(?:(?:async )?def (?P<function>\w+).*\n(?: +""".*\n)? +[^\s"].*\n'
    r'|class (?P<owner>\w+).*\n(?: +""".*\n)?'
    r"|(?P<line>(?:import|from) .*|[\w.\[\]'\"]+(?= = |: )).*\n)",
    re.MULTILINE,
)


class Piece(NamedTuple):
    """An import, an assignment, a function, or the head of a class."""

    found: re.Match[str]
    owner: str
    is_new: bool

    @property
    def is_definition(self) -> bool:
        return not self.found["line"]

    @property
    def code(self) -> str:
        if not self.found["function"]:
            return self.found[0]
        head = self.found[0].rstrip("\n").rpartition("\n")[0]
        return f"{head}\n{self.found['indent']}    {PLACEHOLDER}\n"

    @property
    def parses(self) -> bool:
        return parses(textwrap.dedent(self.code) + ("    pass\n" if self.found["owner"] else ""))


@dataclass(frozen=True)
class SketchReader:
    taken: Collection[str] = ()
    """The names that the file has before the reply starts."""

    def is_over(self, written: str) -> bool:
        """A small model goes round in circles where it should stop."""
        repeats = [piece for piece in self._pieces(written) if not piece.is_new]
        is_looping = len(repeats) > MOST_REPEATED_LINES or any(piece.is_definition for piece in repeats)
        return is_looping or self.is_full(written)

    def is_full(self, written: str) -> bool:
        count = sum(bool(piece.found["function"]) for piece in self._pieces(written))
        return count > MOST_FUNCTIONS or len(written) > MOST_CHARACTERS

    def before_copied_class(self, written: str) -> str | None:
        """The reply up to its first definition, if that re-types a class that the file imports."""
        first = next((piece.found for piece in self._pieces(written) if piece.is_definition), None)
        return written[: first.start()] if first and first["owner"] in self.taken else None

    def code(self, written: str) -> str:
        """Each whole piece once. One that does not parse costs only itself, or its class."""
        statements: dict[str, str] = {}
        for piece in self._pieces(written):
            if not piece.is_new and piece.is_definition:
                break
            if not (piece.is_new and piece.parses):
                continue
            if not piece.found["indent"]:
                statements[piece.owner or piece.code] = piece.code
            elif piece.owner in statements:
                statements[piece.owner] += piece.code
        return "".join(filter(parses, statements.values()))

    def _pieces(self, written: str) -> Iterator[Piece]:
        seen, owner = {("", name) for name in self.taken}, ""
        for found in PIECE.finditer(written):
            owner = owner if found["indent"] else found["owner"] or ""
            accessor = re.search(r"\.(setter|deleter)\b", found["decorators"])
            name = (found["function"] or found["owner"] or found["line"]) + (accessor[0] if accessor else "")
            key = (owner if found["indent"] else "", name)
            yield Piece(found, owner, key not in seen)
            seen.add(key)
