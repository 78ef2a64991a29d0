"""Gives a function a docstring from its intent, and the types that its intent and tests show."""

import ast
import copy
import io
import re
import textwrap
import tokenize
from collections.abc import Iterable

from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import FunctionNode, parse, parses
from reposketch_shared.code.lines import INDENT
from reposketch_training.curation.design.shapes import main_function

DOCSTRING_WIDTH = 72
TYPE_WORDS = {
    "dict": "dict",
    "dictionary": "dict",
    "float": "float",
    "integer": "int",
    "list": "list",
    "string": "str",
    "tuple": "tuple",
}
DISPLAYS: dict[type[ast.expr], str] = {ast.List: "list", ast.Tuple: "tuple", ast.Dict: "dict", ast.Set: "set"}


def annotated(code: str, summary: str, intent: str, tests: str) -> str:
    """A docstring or an annotation that is already there stays."""
    code = formatted(code)  # so that a body has lines of its own, at a known depth
    function = main_function(code, tests)
    assert function
    lines, (last, column) = code.split("\n"), _colon(code, function)
    header = _header(function, intent, tests)
    docstring = [] if ast.get_docstring(function) or not summary else _docstring(summary)
    lines[function.lineno - 1 : last] = [header + lines[last - 1][column:], *docstring]
    return "\n".join(lines)


def signature(function: FunctionNode) -> str:
    bare = copy.replace(function, body=[ast.Pass()], decorator_list=[])
    return ast.unparse(bare).rpartition("\n")[0]


def _colon(code: str, function: FunctionNode) -> tuple[int, int]:
    """Where the header ends."""
    tokens = tokenize.generate_tokens(io.StringIO(code).readline)
    first = function.body[0]
    start = min((node.lineno, node.col_offset) for node in (first, *getattr(first, "decorator_list", ())))
    return max(token.end for token in tokens if token.string == ":" and token.end <= start)


def _header(function: FunctionNode, intent: str, tests: str) -> str:
    typed = copy.copy(function)
    typed.args = copy.deepcopy(function.args)
    calls, results = _examples(function.name, tests)
    for index, parameter in enumerate([*typed.args.posonlyargs, *typed.args.args]):
        shown = _common_type(call.args[index] if index < len(call.args) else None for call in calls)
        parameter.annotation = parameter.annotation or shown or _stated_type(parameter.arg, intent)
    # Tests compare with ==, which does not tell 2 from 2.0 or None from a case that they leave out.
    if (result := _common_type(results)) and _is_certain(result.id, function):
        typed.returns = typed.returns or result
    return signature(typed)


def _is_certain(result: str, function: FunctionNode) -> bool:
    returned = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
    may_be_float = any(isinstance(node, ast.Div) for node in ast.walk(function))
    others = {_type(value) if value else "NoneType" for value in returned} - {result, None}
    return not others and not (result == "int" and may_be_float)


def _examples(name: str, tests: str) -> tuple[list[ast.Call], list[ast.expr]]:
    """The tests' calls of the function, and what they expect of them."""

    def is_call(node: ast.AST) -> bool:
        return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name

    nodes = list(ast.walk(parse(tests))) if parses(tests) else []
    comparisons = (
        node for node in nodes if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq)
    )
    expected = [comparison.comparators[0] for comparison in comparisons if is_call(comparison.left)]
    return [node for node in nodes if isinstance(node, ast.Call) and is_call(node)], expected


def _common_type(values: Iterable[ast.expr | None]) -> ast.Name | None:
    types = {value and _type(value) for value in values}
    only = "float" if types == {"int", "float"} else types.pop() if len(types) == 1 else None
    return ast.Name(only) if only in {*DISPLAYS.values(), "bool", "bytes", "float", "int", "str"} else None


def _type(value: ast.expr) -> str | None:
    match value:
        case ast.Constant(constant) | ast.UnaryOp(ast.USub(), ast.Constant(constant)):
            return type(constant).__name__
    return DISPLAYS.get(type(value))


def _stated_type(name: str, intent: str) -> ast.Name | None:
    """From "list `items`", but not from "list of string `items`"."""
    found = re.search(rf"(\w+ of )?\b({'|'.join(TYPE_WORDS)}) [`']{name}[`']", intent, re.IGNORECASE)
    is_element = found and found[1] and found[1].split()[0].lower() in {*TYPE_WORDS, "array", "column", "set"}
    return ast.Name(TYPE_WORDS[found[2].lower()]) if found and not is_element else None


def _docstring(summary: str) -> list[str]:
    printable = "".join(character if character.isprintable() else " " for character in summary)
    escaped = printable.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')
    lines = textwrap.wrap(f'"""{escaped}"""', DOCSTRING_WIDTH, break_long_words=False, break_on_hyphens=False)
    return [INDENT + line for line in lines]
