"""Names that hide a function: `self.items = {}` beside `items()`, and `area = area(2, 3)`."""

import ast
import builtins
from collections.abc import Iterator

from reposketch_shared.code.functions import Function, functions
from reposketch_shared.code.names import bound_by, bound_in, parameter_names
from reposketch_shared.code.splice import replace_nodes
from reposketch_shared.code.syntax import nodes_in


def without_hiding_names(source: str, name: str) -> str:
    """In the named function, each such attribute or variable gets an underscore."""
    known = functions(source)
    function = known[name]
    called = [node.func for node in nodes_in(function.node) if isinstance(node, ast.Call)]
    siblings = {
        f.node.name for f in known.values() if f.parent is function.parent and not f.node.decorator_list
    }
    hiding = [
        *_attributes(function, called, siblings),
        *_variables(function, called, {*bound_in(source), *dir(builtins)}),
    ]
    return replace_nodes(source, [(node, text) for node, text in hiding if node not in called])


def _attributes(
    method: Function, called: list[ast.expr], siblings: set[str]
) -> Iterator[tuple[ast.expr, str]]:
    own = (node for node in nodes_in(method.node) if isinstance(node, ast.Attribute) and node not in called)
    uses = [node for node in own if node.attr in siblings and ast.unparse(node.value) == "self"]
    if uses and method.parent:
        attributes = [node for node in ast.walk(method.parent) if isinstance(node, ast.Attribute)]
        stored = {node.attr.removeprefix("_") for node in attributes if isinstance(node.ctx, ast.Store)}
        yield from ((node, f"self._{node.attr}") for node in uses if node.attr in stored)


def _variables(function: Function, called: list[ast.expr], known: set[str]) -> Iterator[tuple[ast.expr, str]]:
    """A variable may hold a function that is meant to be called, as in `for step in steps: step()`."""
    nodes = nodes_in(function.node)
    names = [node for node in nodes if isinstance(node, ast.Name)]
    assignments = [node for node in nodes if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr)]
    hidden = {name.id for name in names if isinstance(name.ctx, ast.Store)} - {
        *parameter_names(function.node)
    }
    hidden &= {name.id for name in names if name in called}
    for name in list(hidden):
        setters = [node for node in assignments if name in bound_by(node)]
        first = min(setters, key=lambda node: node.lineno, default=None)
        calls = [node for node in called if ast.unparse(node) == name]
        is_set_first = not first or all(call.lineno > (first.end_lineno or 0) for call in calls)
        if is_set_first and (name not in known or not first or _is_looked_up(first.value)):
            hidden.remove(name)
    if not any(isinstance(node, ast.Lambda) for node in nodes_in(function.node)):
        yield from ((node, f"{node.id}_") for node in names if node.id in hidden)


def _is_looked_up(value: ast.expr | None) -> bool:
    """As a function is, in a table or on an object."""
    is_getter = isinstance(value, ast.Call) and ast.unparse(value.func).endswith((".get", "getattr"))
    return is_getter or isinstance(value, ast.Subscript | ast.Attribute)
