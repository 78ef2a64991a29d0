"""A function body as the continuation of its file, for engines that take a reply prefix."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from reposketch_shared.code.functions import Function, functions, parses
from reposketch_shared.code.names import parameter_names
from reposketch_shared.code.sketches import CONSTRUCTORS

OPENING_FENCE = "```python\n"
MAX_LINE_REPEATS = 3


@dataclass(frozen=True)
class Opening:
    """A file up to the point where a body starts."""

    context: str
    header: str
    """Ends at the docstring's last quote: a line break and the indent after it are one token."""
    indent: str

    @property
    def text(self) -> str:
        return OPENING_FENCE + self.context + self.header

    def function(self, body: str) -> str | None:
        """The header with this body as code that parses by itself, if it does."""
        code = self.header + body + "\n"
        code = f"if True:\n{code}" if code[0].isspace() else code
        return code if body.strip() and parses(code) else None

    def body(self, written: str) -> str:
        """Without whatever the model went on to write."""
        end = self.end_of_body(written + "\n")
        return written[:end].rstrip()

    def end_of_body(self, written: str) -> int | None:
        """At the first line that leaves the function, or after one that returns from its top level."""
        leaves = rf"\n(?!{self.indent})[ \t]*\S"
        returns = rf"(?<=\n{self.indent}return)\b.*(?=\n)"
        for found in re.finditer(f"({leaves})|{returns}", written):
            end = found.start() if found[1] else found.end()
            if self.function(written[:end]) or (found[1] and written[:end].count('"""') % 2 == 0):
                return end
        return None

    def is_looping(self, written: str) -> bool:
        lines = [line.strip() for line in written.splitlines()[:-1] if len(line.strip()) > 12]
        return bool(lines) and lines.count(lines[-1]) > MAX_LINE_REPEATS

    def is_over(self, written: str) -> bool:
        return self.is_looping(written) or self.end_of_body(written) is not None

    def code(self, written: str, name: str) -> str | None:
        """The function that a reply completes, inside its class if it has one."""
        code = self.function(self.body(written))
        owner = name.rpartition(".")[0]
        return code and code.replace("if True:", f"class {owner}:", 1 if owner.isidentifier() else 0)


def opening(source: str, name: str, *, with_siblings: bool = True) -> Opening:
    """Functions above it are shown once they are filled, so the text only grows, and stays cached."""
    lines = source.replace("\r\n", "\n").split("\n")
    found = functions(source)
    target = found[name]
    above = lines[: target.first_line - 1]
    for function in reversed([f for f in found.values() if f.last_line < target.first_line]):
        is_wanted = with_siblings or (function.parent is target.parent and function.node.name in CONSTRUCTORS)
        if function.is_placeholder or not is_wanted:
            del above[function.first_line - 1 : function.last_line + 1]
    indent = " " * (target.node.col_offset + 4)
    context = "".join(f"{line}\n" for line in [*_contents(found.values()), *above])
    return Opening(context, _header(lines, target), indent)


def up_to_end_of(source: str, name: str) -> str:
    """The file as `opening` shows it, and then the function's body."""
    function = functions(source)[name]
    lines = source.replace("\r\n", "\n").split("\n")[function.first_line - 1 : function.last_line]
    return OPENING_FENCE + opening(source, name).context + "\n".join(lines)


def _contents(found: Collection[Function]) -> list[str]:
    """A small model invents the functions that it cannot see, such as those further down."""
    calls = [f"#   {f.name.partition('#')[0]}({', '.join(parameter_names(f.node))})" for f in found]
    return ["# This file defines only:", *calls] if len(calls) > 1 else []


def _header(lines: list[str], function: Function) -> str:
    first = function.node.body[0]
    if first in function.statements:
        last, column = first.lineno, first.col_offset
    else:
        last, column = first.end_lineno or 0, first.end_col_offset or 0
    kept = [*lines[function.first_line - 1 : last - 1], lines[last - 1].encode()[:column].decode()]
    return "\n".join(kept).rstrip()
