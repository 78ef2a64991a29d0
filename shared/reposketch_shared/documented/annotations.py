"""The types that a README leaves out, as gaps for a model to fill."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reposketch_shared.code.functions import functions, parse
from reposketch_shared.documented.files import UNKNOWN_TYPE

GAP = "\0"


@dataclass(frozen=True)
class Unannotated:
    old: str
    """The line as it stands."""
    parts: list[str]
    """The annotated line, cut where each type belongs."""
    docstring: str
    """Its function's, or a field's class's."""

    def completed(self, written: str) -> str | None:
        """`written` is what a model wrote after the first part."""
        line = self.parts[0] + written.split("\n")[0]
        is_whole = re.fullmatch(r" [\w\[\], ]+".join(map(re.escape, self.parts)), line)
        return re.sub(r"(?<!: None)(?<!\| None) = None\b", " | None = None", line) if is_whole else None


def unannotated(source: str) -> Iterator[Unannotated]:
    for function in functions(source).values():
        node = function.node
        plain = not (node.args.vararg or node.args.kwarg or node.args.kwonlyargs or node.args.posonlyargs)
        returns = f" {ast.unparse(node.returns)}" if node.returns else GAP
        new = f"def {node.name}({', '.join(_parameters(node.args.args, node.args.defaults))}) ->{returns}:"
        old = re.compile(rf"def {node.name}\(.*?:$", re.DOTALL | re.MULTILINE)
        header = old.search(source, len("\n".join(source.split("\n")[: node.lineno - 1])))
        if plain and header and GAP in new:
            yield Unannotated(header[0], new.split(GAP), function.docstring)
    for record in (node for node in parse(source).body if isinstance(node, ast.ClassDef)):
        for field in record.body:
            if isinstance(field, ast.AnnAssign) and ast.unparse(field.annotation) == UNKNOWN_TYPE:
                line = ast.get_source_segment(source, field) or ""
                yield Unannotated(line, line.split(f" {UNKNOWN_TYPE}", 1), ast.get_docstring(record) or "")


def _parameters(parameters: Sequence[ast.arg], defaults: Sequence[ast.expr]) -> Iterator[str]:
    for parameter, default in zip(
        parameters, [*[None] * (len(parameters) - len(defaults)), *defaults], strict=True
    ):
        annotation = f" {ast.unparse(parameter.annotation)}" if parameter.annotation else GAP
        value = f" = {ast.unparse(default)}" if default else ""
        yield "self" if parameter.arg == "self" else f"{parameter.arg}:{annotation}{value}"
