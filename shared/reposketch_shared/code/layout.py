"""Where a file's statements stand, and edits of its lines in its own indent and line ends."""

import ast
import re
from collections.abc import Iterable
from typing import NamedTuple

from reposketch_shared.code.functions import FunctionNode, parse, parse_edited, parses
from reposketch_shared.code.lines import (
    INDENT,
    LINE_END,
    end_with_comments,
    first_line,
    line_end_of,
    lines_of,
    margin_of,
    segment,
    shifted,
    start_with_comments,
    whole_lines,
)

Definition = FunctionNode | ast.ClassDef


class Edit(NamedTuple):
    """The lines from `first` to `last` become `text`. To insert it, `last` is the line before `first`."""

    first: int
    last: int
    text: str


class Layout:
    def __init__(self, source: str) -> None:
        """Raises SyntaxError."""
        self.source = source
        self.module = parse(source)
        self.lines = whole_lines(source)

    def text(self, first: int, last: int) -> str:
        return "".join(self.lines[first - 1 : last]).rstrip("\r\n") + "\n" if first <= last else ""

    def margin(self, statement: ast.stmt) -> str:
        return margin_of(self.lines[statement.lineno - 1].lstrip("\f"))

    def start(self, statement: ast.stmt) -> int:
        """Its first line. A decorator in brackets may start below its `@`."""
        first = first_line(statement)
        while first < statement.lineno and not self.lines[first - 1].lstrip().startswith("@"):
            first -= 1
        return first

    def end(self, statement: ast.stmt) -> int:
        """Its last line, with the comments that close its block."""
        last, has_block = statement.end_lineno or 0, hasattr(statement, "body")
        return end_with_comments(self.lines, last, statement.col_offset) if has_block else last

    def body_start(self, node: Definition) -> int:
        """The line after the header and the docstring, where each statement has a line of its own."""
        if has_docstring(node):
            return (node.body[0].end_lineno or 0) + 1
        return self.header_end(node) + 1

    def header_end(self, node: Definition) -> int:
        parts = [*ast.iter_child_nodes(node.args), node.returns] if isinstance(node, FunctionNode) else []
        floor = max(getattr(part, "end_lineno", 0) for part in [*parts, None]) or node.lineno
        return start_with_comments(self.lines, self.start(node.body[0]), floor) - 1

    def placed(self, code: str, margin: str, standing_at: str = "") -> str:
        """Code whose indents are four spaces, as it would be written here."""
        plain = shifted(code, standing_at, margin)
        if self._level == INDENT:
            return plain
        # Irregular indents, which Ruff leaves under `# fmt: off`, could come to mean something else.
        own, opener = shifted(code, standing_at, margin, self._level), "if 1:\n" * bool(margin)
        is_same = parses(opener + own) and ast.dump(parse(opener + own)) == ast.dump(parse(opener + plain))
        return own if is_same else plain

    def edited(self, edits: Iterable[Edit]) -> str:
        """They do not overlap. Raises SyntaxError, rather than give a file that no longer parses."""
        lines, ending = list(self.lines), line_end_of(self.source)
        if not (edits := sorted(edits, reverse=True)):
            return self.source
        for first, last, text in edits:
            text = LINE_END.sub(ending, text)
            if lines and last == len(self.lines) and not self.source.endswith(("\r", "\n")):
                text = ending + text if first > last else text.removesuffix(ending)
            lines[first - 1 : last] = [text]
        changed, lines_below = "".join(lines), len(self.lines) - edits[0].last
        parse_edited(changed, self.module, range(edits[-1].first, len(lines_of(changed)) - lines_below + 1))
        return changed

    def spread(self, nodes: Iterable[Definition]) -> Layout:
        """With no statement of theirs on the header's line or the docstring's, as in `def f(): pass`."""
        edits = [edit for node in nodes if (edit := self._spread(node))]
        return Layout(self.edited(edits)) if edits else self

    def _spread(self, node: Definition) -> Edit | None:
        first = node.body[0]
        if head := self._before(first).rstrip():
            margin, statements = self.margin(node) + self._level, node.body
            head, tail = head + re.sub(r"^\s*;", "", self._after(statements[-1])) + "\n", ""
        elif isinstance(node, FunctionNode) and _goes_on_after_docstring(node):
            margin, statements = self.margin(first), node.body[:2]
            tail = self._after(statements[-1])
        else:
            return None
        body = "\n".join(margin + segment(statement, self.lines) for statement in statements)
        return Edit(first.lineno, statements[-1].end_lineno or 0, f"{head}{body}{tail}\n")

    @property
    def _level(self) -> str:
        """One indent, as the file's first block has it."""
        blocks = (statement.body for statement in self.module.body if hasattr(statement, "body"))
        margins = (self.margin(block[0]) for block in blocks if not self._before(block[0]).strip())
        return next(margins, INDENT)

    def _before(self, statement: ast.stmt) -> str:
        return self.lines[statement.lineno - 1].encode()[: statement.col_offset].decode()

    def _after(self, statement: ast.stmt) -> str:
        rest = self.lines[(statement.end_lineno or 0) - 1].encode()[statement.end_col_offset :].decode()
        return rest.rstrip("\r\n")


def _goes_on_after_docstring(node: FunctionNode) -> bool:
    return has_docstring(node) and len(node.body) > 1 and node.body[0].end_lineno == node.body[1].lineno


def has_docstring(node: Definition | ast.Module) -> bool:
    return ast.get_docstring(node, clean=False) is not None
