"""Splits code as Python 3.11 does, on which the published scores rest.

From 3.12 the standard library splits f-strings and gives up on broken code at other places, and generated
code is often broken. With it, a score would depend on the interpreter.
"""

import keyword
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from typing import NamedTuple

KEYWORDS = frozenset([*keyword.kwlist, "match", "case", "type"])
OTHER_WORDS_WEIGHT = 0.2
TAB_COLUMNS = 8

PREFIX = "(?i:[rfbu]|[fb]r|r[fb])?"


def _for_both_quotes(pattern: str) -> str:
    return f"""{PREFIX}(?:{pattern.replace("Q", "'")}|{pattern.replace("Q", chr(34))})"""


PATTERNS = {
    "joint": r"\\\n|\Z",
    "newline": r"\n",
    "comment": r"#[^\n]*",
    "opening": r"[(\[{]",
    "closing": r"[)\]}]",
    "string": _for_both_quotes(
        r"QQQ[^Q\\]*(?:(?:\\.|Q(?!QQ))[^Q\\]*)*QQQ|Q(?!QQ)[^\nQ\\]*(?:\\.[^\nQ\\]*)*Q"
    ),
    "unclosed": _for_both_quotes(r"QQQ|Q[^\nQ\\]*(?:\\.[^\nQ\\]*)*(?<=\\\n)\Z"),
    "broken": _for_both_quotes(r"Q[^\nQ\\]*(?:\\[^\n][^\nQ\\]*)*\\\n(?:[^\n]*\\\n)*[^\n]*\n?"),
    "other": tokenize.Number + r"|\w+|\.\.\.|->|!=|(?:\*\*|//|<<|>>|[-+*/%&|^@<>=:])=?|[~,.;]",
}
ALTERNATIVES = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in PATTERNS.items())
TOKEN = re.compile(rf"[ \f\t]*(?:{ALTERNATIVES})|(?P<stray>.)", re.DOTALL)
INDENTATION = re.compile(r"[ \f\t]*")
NO_CODE = re.compile(r"[#\n]|\Z")


class Token(NamedTuple):
    kind: str
    text: str
    start: int


class Untokenizable(Exception):
    """An inconsistent dedent, or a bracket or triple quote that is never closed."""


def weight(text: str) -> float:
    return 1 if text in KEYWORDS else OTHER_WORDS_WEIGHT


def token_texts(source: str) -> tuple[list[str], bool]:
    """What SketchBLEU counts, and whether it reaches the end. The name of the encoding is a token too."""
    texts: list[str] = []
    data = source.encode()
    with suppress(Untokenizable, SyntaxError, LookupError, UnicodeError):
        encoding, _ = tokenize.detect_encoding(BytesIO(data).readline)
        texts.append(encoding.removesuffix("-sig"))
        texts.extend(token.text for token in tokens(data.decode(encoding, errors="replace")))
        return texts, True
    return texts, False


def tokens(source: str) -> Iterator[Token]:
    """Lines end in a line feed. A line end that closes no statement has the kind "blank"."""
    indents, depth, position = [0], 0, 0
    starts_line, has_code = True, False
    while position < len(source):
        if starts_line and not depth:
            indentation = INDENTATION.match(source, position)
            assert indentation
            position = indentation.end()
            if has_code := not NO_CODE.match(source, position):
                yield from _indents(indentation, indents)
        found = TOKEN.match(source, position)
        assert found and found.lastgroup
        kind, position = found.lastgroup, found.end()
        starts_line = kind in ("newline", "broken")
        depth += (kind == "opening") - (kind == "closing")
        if kind == "unclosed" or (kind == "joint" and found[kind] and position == len(source)):
            raise Untokenizable
        if kind != "joint":
            is_blank = kind == "newline" and (depth > 0 or not has_code)
            yield Token("blank" if is_blank else kind, found[kind], found.start(kind))
    if depth:
        raise Untokenizable
    yield from [Token("dedent", "", position)] * (len(indents) - 1)
    yield Token("end", "", position)


def without_comments(source: str) -> str:
    """CodeBLEU's way to drop comments and docstrings, which also drops other strings that start a line."""
    pieces, previous = [], Token("indent", "", 0)
    try:
        for token in tokens(source):
            gap = source[previous.start + len(previous.text) : token.start].rpartition("\n")[2]
            pieces.append(" " * len(gap))
            is_docstring = token.kind == "string" and (
                previous.kind in ("indent", "newline") or source[token.start - 1] == "\n"
            )
            if token.kind != "comment" and not is_docstring:
                pieces.append(token.text)
            previous = token
    except Untokenizable:
        return source
    return without_blank_lines("".join(pieces))


def without_blank_lines(text: str) -> str:
    return "\n".join(line for line in text.split("\n") if line.strip())


def _indents(indentation: re.Match[str], open_indents: list[int]) -> Iterator[Token]:
    column = len(indentation[0].rpartition("\f")[2].expandtabs(TAB_COLUMNS))
    if column > open_indents[-1]:
        open_indents.append(column)
        yield Token("indent", indentation[0], indentation.start())
    if column not in open_indents:
        raise Untokenizable
    while column < open_indents[-1]:
        open_indents.pop()
        yield Token("dedent", "", indentation.end())
