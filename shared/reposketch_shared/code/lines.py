"""Python code as lines: their ends, their margins, and what in them is a comment or part of a string."""

import ast
import io
import re
from collections.abc import Sequence

INDENT = "    "
LINE_END = re.compile(r"\r\n|\r|\n")
# `tokenize` is twenty times slower, and code that parses needs no more than this.
# No group is possessive: those match wrongly before Python 3.11.5, and Debian 12 has 3.11.2.
COMMENT_OR_STRING = re.compile(
    r"#[^\n]*"
    r'|"""[^"\\]*(?:(?:\\.|"(?!""))[^"\\]*)*"""|"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
    r"|'''[^'\\]*(?:(?:\\.|'(?!''))[^'\\]*)*'''|'[^'\\\n]*(?:\\.[^'\\\n]*)*'",
    re.DOTALL,
)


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
    found, line, position = [], 1, 0
    for match in COMMENT_OR_STRING.finditer(code):
        line += code.count("\n", position, match.start())
        position = match.start()
        found.append((line, match[0]))
    return found
