"""The design that a piece of code has."""

import ast
import warnings
from typing import Literal

from pyflakes.checker import Checker
from pyflakes.messages import UndefinedLocal, UndefinedName

from reposketch_shared.code.functions import FunctionNode, parse, parses
from reposketch_shared.code.names import bound_by, variables_in

Shape = Literal["snippet", "function", "program", "not Python"]

DEFINITIONS = FunctionNode | ast.ClassDef
IMPORTS = ast.Import | ast.ImportFrom


def shape_of(code: str) -> Shape:
    """A function may have imports, constants and helpers. A program also acts, or has only classes."""
    if not parses(code):
        return "not Python"
    body = parse(code).body
    if not any(isinstance(statement, DEFINITIONS) for statement in body):
        return "snippet"
    has_function = any(isinstance(statement, FunctionNode) for statement in body)
    return "function" if has_function and not loose_statements(code) else "program"


def loose_statements(code: str) -> list[ast.stmt]:
    """Those that do something other than set the definitions up."""
    body = parse(code).body
    definitions = [statement for statement in body if isinstance(statement, DEFINITIONS)]
    needed = {name for definition in definitions for name in variables_in(definition)}
    own = {definition.name for definition in definitions}

    def sets_up(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            is_early = any(statement.lineno < definition.lineno for definition in definitions)
            is_wanted = any(name in needed or name.isupper() for name in bound_by(statement))
            return is_early and is_wanted and not variables_in(statement) & own
        is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        return is_docstring or isinstance(statement, DEFINITIONS | IMPORTS)

    return [statement for statement in body if not sets_up(statement)]


def main_function(code: str, tests: str = "") -> FunctionNode | None:
    """The last that no other one calls, among those that the tests name if they name any."""
    every = [statement for statement in parse(code).body if isinstance(statement, FunctionNode)]
    tested = [function for function in every if f"{function.name}(" in tests] or every
    outermost = [
        function
        for function in tested
        if not any(function.name in variables_in(other) for other in tested if other is not function)
    ]
    return next(reversed(outermost or tested), None)


def own_tree(code: str) -> ast.Module:
    """One that may be written on, which the shared one may not. Raises SyntaxError."""
    parse(code)
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(code)


def undefined_names(code: str) -> list[str]:
    """Those that are read before anything binds them, in the order of the code."""
    tree = own_tree(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Return) and node.value:  # pyflakes skips one that stands in no function.
            node.__class__ = ast.Expr  # type: ignore[assignment]
    messages = Checker(tree).messages
    found = [message for message in messages if isinstance(message, UndefinedName | UndefinedLocal)]
    found.sort(key=lambda message: (message.lineno, message.col))
    return list(dict.fromkeys(message.message_args[0] for message in found))
