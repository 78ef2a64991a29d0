"""A README as a list of blocks: the units that requirements are ranked, quoted and traced by."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from reposketch_shared import limits
from reposketch_shared.errors import BadInput

STRAIGHT_QUOTES = str.maketrans("“”‘’\u00a0", "\"\"'' ")
CJK_LINE_BREAK = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")
PYTHON_LANGUAGES = {"", "python", "python3", "py", "py3", "pycon", "python-repl", "ipython", "doctest"}
SHELL_LANGUAGES = {"", "text", "console", "terminal", "shell", "shell-session", "shellsession"}
SHELL_LANGUAGES |= {"sh", "bash", "zsh", "fish", "cmd", "bat", "powershell", "pwsh"}
TOO_MANY_BLOCKS = f"The README has over {limits.README_BLOCKS:,} paragraphs and other blocks: shorten it."
TOO_DEEP = f"The README is nested more than {limits.MARKUP_DEPTH} levels deep: flatten its lists and quotes."


class Kind(StrEnum):
    HEADING = "heading"
    PARAGRAPH = "paragraph"
    ITEM = "item"
    TABLE_HEAD = "table head"
    ROW = "row"
    CODE = "code"
    BADGES = "badges"
    """Nothing but images, or markup without text."""
    CONTENTS = "contents"
    """A list item that only links to a heading."""
    FOREIGN = "foreign"
    """An order to include another file or raw markup, which is never followed."""


@dataclass(frozen=True)
class Block:
    kind: Kind
    text: str
    """Code as written; anything else on one line, with `code spans` but no other markup."""
    line: int
    """The README line on which the text starts, from 1."""
    section: tuple[str, ...] = ()
    """The headings above it, outermost first. A heading's section ends with itself."""
    language: str = ""

    @cached_property
    def id(self) -> str:
        """The same wherever the block stands, however it is wrapped and whatever spaces end its lines."""
        text = "\n".join(line.rstrip(" \t") for line in self.text.split("\n"))
        return hashlib.sha256(text.encode()).hexdigest()[:12]

    @property
    def is_python(self) -> bool:
        return self.kind is Kind.CODE and self.language in PYTHON_LANGUAGES

    def markdown(self) -> str:
        match self.kind:
            case Kind.HEADING:
                return f"{'#' * len(self.section)} {self.text}"
            case Kind.ITEM:
                return f"- {self.text}"
            case Kind.TABLE_HEAD | Kind.ROW:
                return f"| {self.text} |"
            case Kind.CODE:
                return fenced(self.text, self.language)
            case _:
                return self.text


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall(r"```+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


class Leaf(NamedTuple):
    """A block as a markup language gives it, before it has its section."""

    kind: Kind
    text: str
    line: int
    language: str = ""
    level: int = 0
    """Of a heading."""


def in_sections(leaves: Iterable[Leaf]) -> Iterator[Block]:
    headings: dict[int, str] = {}
    for count, (kind, text, line, language, level) in enumerate(leaves, start=1):
        if count > limits.README_BLOCKS:
            raise BadInput(TOO_MANY_BLOCKS)
        if text.count("\n") >= (most := limits.CODE_BLOCK_LINES):
            raise BadInput(f"The code on line {line} of the README has over {most:,} lines: shorten it.")
        for number, part in enumerate(text.split("\n"), line):
            check_length(part, number)
        if kind is Kind.HEADING:
            headings = {outer: title for outer, title in headings.items() if outer < level} | {level: text}
        yield Block(kind, text, line, tuple(headings.values()), language)


def check_length(text: str, line: int, most: int = limits.PARAGRAPH_CHARACTERS) -> None:
    if len(text) > most:
        raise BadInput(
            f"The text on line {line} of the README runs on for over {most:,} characters: split it."
        )


def on_one_line(text: str) -> str:
    lines = (line.strip() for line in CJK_LINE_BREAK.sub("", text).split("\n"))
    return " ".join(filter(None, lines))
