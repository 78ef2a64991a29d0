"""Python code as lines: their ends, their margins, and what in them is a comment or part of a string."""

import ast
import io
import re
import tokenize
from collections.abc import Sequence
from contextlib import suppress

INDENT = "    "
LINE_END = re.compile(r"\r\n|\r|\n")
# `tokenize` is over ten times slower, so it gets only code that may have a NESTED_STRING.
COMMENT_OR_STRING = re.compile(
    r"#[^\n]*"
    r'|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
    r"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''|'[^'\\\n]*(?:\\.[^'\\\n]*)*'",
    re.DOTALL,
)
NESTED_STRING = re.compile(
    r"""[fFtT](?<![^\WrR].)[rR]?("{3}|'{3}|"|')(?:(?!\1).)*\{(?:(?!\1)[^{}\n])*(?:\1|\n)""", re.DOTALL
)
"""An f-string or t-string with its own quotes, or a line break, between braces."""
DEPTH_CHANGE = {
    **dict.fromkeys([tokenize.FSTRING_START, tokenize.TSTRING_START], 1),
    **dict.fromkeys([tokenize.FSTRING_END, tokenize.TSTRING_END], -1),
}


def lines_of(text: str) -> list[str]:
    """As Python counts them."""
    return LINE_END.split(text) if "\r" in text else text.split("\n")


def whole_lines(text: str) -> list[str]:
    """Each with its end."""
    return io.StringIO(text, newline="").readlines()


def line_end_of(text: str) -> str:
    return found[0] if (found := LINE_END.search(text)) else "\n"


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def segment(statement: ast.stmt, lines: Sequence[str]) -> str:
    """From whole lines. `ast.get_source_segment` splits the text again for each statement."""
    own = [line.encode() for line in lines[statement.lineno - 1 : statement.end_lineno]]
    own[-1] = own[-1][: statement.end_col_offset]
    return b"".join(own)[statement.col_offset :].decode()


def start_with_comments(lines: Sequence[str], first: int, floor: int = 0) -> int:
    """The first of the comments and blank lines that stand just above line `first`, and below `floor`."""
    while first - 1 > floor and (is_comment(lines[first - 2]) or not lines[first - 2].strip()):
        first -= 1
    return first


def end_with_comments(lines: Sequence[str], last: int, depth: int) -> int:
    """Comments after a statement's last line are its own while they are indented deeper than `depth`."""
    for number in range(last + 1, len(lines) + 1):
        if line := lines[number - 1].rstrip():
            if len(line) - len(line.lstrip()) <= depth or not is_comment(line):
                break
            last = number
    return last


def comments_at(code: str) -> dict[int, str]:
    """By line, from 1."""
    return {line: text for line, text in _comments_and_strings(code) if text[0] == "#"} if "#" in code else {}


def shifted(code: str, old: str, new: str, level: str = INDENT) -> str:
    """From one margin to another, with `level` for each further indent. Strings stay as they are."""
    strings = _comments_and_strings(code)
    inside = {line + count + 1 for line, text in strings for count in range(text.count("\n"))}

    def moved(line: str) -> str:
        if not line.strip():
            return line.lstrip(" \t")
        rest = line.lstrip("\f").removeprefix(old)
        margin = margin_of(rest)
        return new + margin.replace(INDENT, level) + rest[len(margin) :]

    numbered = enumerate(whole_lines(code), start=1)
    return "".join(line if number in inside else moved(line) for number, line in numbered)


def _comments_and_strings(code: str) -> list[tuple[int, str]]:
    """Each with the line that it starts on."""
    code = LINE_END.sub("\n", code) if "\r" in code else code
    if "{" in code and NESTED_STRING.search(code):
        with suppress(tokenize.TokenError):  # a piece of a statement
            return _tokenized(code)
    found, line, position = [], 1, 0
    for match in COMMENT_OR_STRING.finditer(code):
        line += code.count("\n", position, match.start())
        position = match.start()
        found.append((line, match[0]))
    return found


def _tokenized(code: str) -> list[tuple[int, str]]:
    lines = whole_lines(f"({code}\n)")  # Between brackets, no margin is wrong.
    found, depth, (first, column) = [], 0, (0, 0)
    for token in tokenize.generate_tokens(iter(lines).__next__):
        if not depth:
            first, column = token.start
        depth += DEPTH_CHANGE.get(token.type, 0)
        if not depth and token.type in (tokenize.COMMENT, tokenize.STRING, *DEPTH_CHANGE):
            last, end = token.end
            found.append((first, ("".join(lines[first - 1 : last - 1]) + lines[last - 1][:end])[column:]))
    return found
