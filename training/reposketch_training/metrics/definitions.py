"""Finds the functions whose data flow SketchBLEU compares."""

import ast
import re
import warnings

TOP_LEVEL_FUNCTION = re.compile(r"^(def .*\n(?:[ \t].*\n)*).*\n?", re.MULTILINE)
"""It uses up the line that ends the function, even when that starts another."""


def parsed_functions(source: str) -> list[str] | None:
    """Every plain `def` at any depth, or None for code that is not valid Python 3.11."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source, feature_version=(3, 11))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    lines = source.encode().splitlines(keepends=True)
    return [_segment(node, lines) for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]


def scanned_functions(source: str) -> list[str]:
    """What the metric falls back on when any file does not parse. Methods are lost."""
    return TOP_LEVEL_FUNCTION.findall(source)


def _segment(node: ast.stmt | ast.expr, lines: list[bytes]) -> str:
    """`ast.get_source_segment` would split the whole repository into lines for each node."""
    *upper, last = lines[node.lineno - 1 : node.end_lineno]
    return b"".join([*upper, last[: node.end_col_offset]])[node.col_offset :].decode()
