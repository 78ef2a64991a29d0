"""An open document."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from lsprotocol import types
from pygls.workspace import TextDocument

from reposketch_shared.code.functions import Function, forget_parsed, functions

LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Buffer(TextDocument):
    _parsed: tuple[str, dict[str, Function]] = ("", {})

    @property
    def lines(self) -> list[str]:
        """As LSP counts them. pygls also breaks at a form feed or U+2028, which would misplace edits."""
        return LINE.findall(self.source)

    @property
    def functions(self) -> dict[str, Function]:
        """Empty while the text does not parse."""
        if self._parsed[0] != self.source:
            self._parsed = self.source, functions_of(self.source)
        return self._parsed[1]

    def edits_to(self, text: str) -> Iterator[types.TextEdit]:
        """Only the lines that differ, so that the cursor and folds stay where they are."""
        old, new = self.lines, LINE.findall(text)
        for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                span = types.Range(self._line_start(old, start), self._line_start(old, end))
                yield types.TextEdit(span, "".join(new[first:last]))

    def span(self, line: int, text: str, subject: str = "") -> types.Range:
        """Of the subject in a line's text, or else of the whole line without its margins."""
        subject = subject if subject and subject in text else text.strip()
        start = self.position_codec.client_num_units(text[: text.find(subject)])
        end = start + self.position_codec.client_num_units(subject)
        return types.Range(types.Position(line, start), types.Position(line, end))

    def _line_start(self, lines: list[str], line: int) -> types.Position:
        if lines and line == len(lines) and not lines[-1].endswith(("\r", "\n")):
            return types.Position(line - 1, self.position_codec.client_num_units(lines[-1]))
        return types.Position(line, 0)


def functions_of(source: str) -> dict[str, Function]:
    try:
        return functions(source)
    except SyntaxError:
        return {}
    finally:
        forget_parsed()  # Or every keystroke's tree would be kept.


def at_line(line: int) -> types.Range:
    """`line` counts from 1."""
    return types.Range(types.Position(line - 1, 0), types.Position(line - 1, 0))
