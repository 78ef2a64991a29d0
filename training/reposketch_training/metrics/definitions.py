"""Finds the functions whose data flow SketchBLEU compares."""

import ast
import re
import tokenize
import warnings
from io import StringIO

TOP_LEVEL_FUNCTION = re.compile(r"^(def .*\n(?:[ \t].*\n)*).*\n?", re.MULTILINE)
"""It uses up the line that ends the function, even when that starts another."""


def parsed_functions(source: str) -> list[str]:
    """Every plain `def` at any depth. Raises SyntaxError for what Python 3.11 would not read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(source, feature_version=(3, 11))))
            _refuse_newer_f_strings(source)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error) or "too deeply nested") from error
    lines = source.encode().splitlines(keepends=True)
    return [_segment(node, lines) for node in nodes if isinstance(node, ast.FunctionDef)]


def scanned_functions(source: str) -> list[str]:
    """What the metric falls back on when any file does not parse. Methods are lost."""
    return TOP_LEVEL_FUNCTION.findall(source)


def _refuse_newer_f_strings(source: str) -> None:
    """`feature_version` lets them through, and the score would then depend on the interpreter."""
    quotes: list[str] = []
    for token in tokenize.generate_tokens(StringIO(source).readline):
        if token.type == tokenize.FSTRING_END:
            quotes.pop()
        # An f-string's own text is free, but all inside its braces was bound by its quotes.
        around = quotes[:-1] if token.type == tokenize.FSTRING_MIDDLE else quotes
        banned = [*around, "\\", *("\n" for quote in around if len(quote) == 1)]
        if around and (token.type == tokenize.COMMENT or any(text in token.string for text in banned)):
            raise SyntaxError("an f-string needs Python 3.12")
        if token.type == tokenize.FSTRING_START:
            quotes.append(token.string.lstrip("fFrR"))


def _segment(node: ast.stmt | ast.expr, lines: list[bytes]) -> str:
    """`ast.get_source_segment` would split the whole repository into lines for each node."""
    *upper, last = lines[node.lineno - 1 : node.end_lineno]
    return b"".join([*upper, last[: node.end_col_offset]])[node.col_offset :].decode()
