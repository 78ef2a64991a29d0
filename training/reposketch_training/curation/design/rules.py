"""Turns a snippet or a program into a function, where that takes no judgement."""

import ast
import re
from dataclasses import dataclass
from itertools import takewhile

from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.lines import INDENT, shifted
from reposketch_shared.code.names import bound_by, variables_in
from reposketch_training.curation.design.names import UNKNOWN_NAME, NoRule, outside_names, shadowed_builtins
from reposketch_training.curation.design.results import always_set, results_of
from reposketch_training.curation.design.shapes import (
    DEFINITIONS,
    IMPORTS,
    loose_statements,
    main_function,
    shape_of,
    undefined_names,
)
from reposketch_training.curation.design.wording import name_for
from reposketch_training.curation.pairs import Pair

SCOPE_READERS = {"eval", "exec", "globals", "locals", "vars"}
WORK = (ast.Call, ast.Subscript, ast.Attribute, ast.operator, ast.cmpop, ast.comprehension, ast.Assign)


@dataclass(frozen=True)
class Draft:
    code: str
    usage: str = ""
    """With the new code, it does what the old code did. The tests run it."""


def by_rule(pair: Pair, summary: str) -> Draft:
    if not parses(pair.code):
        raise NoRule("the code is not Python 3")
    code = formatted(pair.code)
    if draft := as_function(code, pair):
        return draft
    if all(isinstance(statement, DEFINITIONS | IMPORTS) for statement in parse(code).body):
        raise NoRule("the code only defines classes or imports")
    if shape_of(code) == "program" and "class " in code:
        raise NoRule("the code is a program with classes")
    if not summary:
        raise NoRule("the intent has no short statement of the task")
    return _wrapped(code, pair, summary)


def as_function(code: str, pair: Pair) -> Draft | None:
    """For code that is a function already, but for missing imports and examples of its use."""
    draft = Draft(code) if shape_of(code) == "function" else _without_demonstration(code)
    if not draft:
        return None
    imports, unknown = outside_names(draft.code, pair)
    if unknown:
        raise NoRule(UNKNOWN_NAME)
    return Draft("\n".join([*imports, draft.code]), draft.usage)


def usage_of(call: str, code: str) -> str:
    """Hands the call's result on as the old code handed on its own."""
    last = parse(code).body[-1]
    if isinstance(last, ast.Return):
        return f"return {call}"
    names = ", ".join(results_of(code))
    return call if isinstance(last, ast.Expr) or not names else f"{names} = {call}"


def _without_demonstration(code: str) -> Draft | None:
    """The functions of a program that otherwise only calls them on examples."""
    loose, body = loose_statements(code), parse(code).body
    if not main_function(code) or loose != body[-len(loose) :]:
        return None
    lines = code.split("\n")
    kept, rest = "\n".join(lines[: loose[0].lineno - 1]), "\n".join(lines[loose[0].lineno - 1 :])
    own = {statement.name for statement in body if isinstance(statement, DEFINITIONS)}
    needs_the_rest = not set(undefined_names(kept)).isdisjoint(bound_by(parse(rest)))
    if needs_the_rest or not own & variables_in(parse(rest)) or not all(_shows(s, own) for s in loose):
        return None
    return Draft(
        re.sub(r"(\n#.*|\s)+$", "", kept) + "\n", rest.strip()
    )  # The last comments were the examples'.


def _shows(statement: ast.stmt, own: set[str]) -> bool:
    match statement:
        case ast.If(ast.Compare(ast.Name("__name__")), inner, []):
            return all(_shows(each, own) for each in inner)
        case ast.Expr(ast.Call(ast.Name(name))) | ast.Assign(value=ast.Call(ast.Name(name))):
            return name in {*own, "print"}
        case ast.Assign(value=value):
            return not variables_in(value)
    return isinstance(statement, ast.Assert)


def _wrapped(code: str, pair: Pair, summary: str) -> Draft:
    tree = parse(code)
    nodes = list(ast.walk(tree))
    if not any(isinstance(node, WORK) for node in nodes):
        raise NoRule("the code only states a value")
    if variables_in(tree) & SCOPE_READERS or any(isinstance(n, ast.Global | ast.Nonlocal) for n in nodes):
        raise NoRule("the code depends on its scope")
    imports, parameters = outside_names(code, pair)
    parameters += shadowed_builtins(code, pair.intent)
    lines = code.rstrip("\n").split("\n")
    last = tree.body[-1]
    if results := results_of(code):
        if not set(results) <= {*parameters, *always_set(tree.body, results)}:
            raise NoRule("the code does not always set its result")
        lines.append(f"return {', '.join(results)}")
    elif isinstance(last, ast.Expr) and not ast.unparse(last).startswith("print("):
        lines[last.lineno - 1] = f"return {lines[last.lineno - 1]}"
    indented = shifted("\n".join(lines), "", INDENT).split("\n")
    top = takewhile(lambda statement: isinstance(statement, IMPORTS), tree.body)
    leading = max((statement.end_lineno or 0 for statement in top), default=0)
    imports += lines[:leading]
    call = f"{name_for(summary, variables_in(tree) | {*bound_by(tree)})}({', '.join(parameters)})"
    return Draft("\n".join([*imports, f"def {call}:", *indented[leading:], ""]), usage_of(call, code))
