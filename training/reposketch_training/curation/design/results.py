"""The variables in which a snippet leaves its work."""

import ast
from collections.abc import Iterator, Sequence

from reposketch_shared.code.functions import parse
from reposketch_shared.code.names import bound_by, variables_in
from reposketch_shared.repair.imports import import_of
from reposketch_training.curation.design.names import LIBRARIES
from reposketch_training.curation.design.shapes import DEFINITIONS, undefined_names

IN_PLACE = "add append clear discard extend insert remove reverse sort update"


def results_of(code: str) -> list[str]:
    """What the last statement writes, and what is computed and never read. None if it ends in a value."""
    tree = parse(code)
    *earlier, last = tree.body
    if isinstance(last, ast.Expr | ast.Return):
        return _written(last)
    names = [name for statement in _statements([last]) for name in _written(statement)]
    if not (_written(last) or isinstance(last, ast.With)):  # The others are a loop's or a branch's own.
        known = {*undefined_names(code), *(name for statement in earlier for name in _written(statement))}
        lasting = known | always_set([last], names)
        names = [name for name in names if name in lasting]
    return list(dict.fromkeys([*_unread(tree), *names]))


def always_set(block: Sequence[ast.stmt], wanted: Sequence[str]) -> set[str]:
    """Those of `wanted` that have a value on every way to the block's end."""
    names: set[str] = set()
    for statement in block:
        match statement:
            case ast.Raise() | ast.Return():
                return set(wanted)
            case ast.If(_, body, orelse):
                names |= always_set(body, wanted) & always_set(orelse, wanted)
            case ast.Try(body, handlers, orelse, final):
                ways = ([*body, *orelse], *(handler.body for handler in handlers))
                names |= set.intersection(*(always_set([*way, *final], wanted) for way in ways))
            case ast.With(items, body):
                names |= always_set(body, wanted).union(*map(bound_by, items))
            case ast.Match(_, [*_, ast.match_case(ast.MatchAs(None), None)] as cases):
                names |= set.intersection(*(always_set(case.body, wanted) for case in cases))
            case ast.For() | ast.AsyncFor() | ast.While() | ast.Match():
                pass
            case _:
                names.update(bound_by(statement))
    return names & set(wanted)


def _unread(tree: ast.Module) -> Iterator[str]:
    """But for constants at the top, and for the spare parts of what is unpacked."""
    read = {n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    for statement in _statements(tree.body):
        is_constant = isinstance(statement, ast.Assign) and not variables_in(statement.value)
        if not (is_constant and statement.col_offset == 0) and read.isdisjoint(_written(statement)):
            yield from (name for name in _written(statement) if name != "_")


def _statements(nodes: Sequence[ast.AST]) -> Iterator[ast.stmt]:
    """In the order of the code, without those of inner functions and classes."""
    for node in nodes:
        if isinstance(node, ast.stmt):
            yield node
        if not isinstance(node, DEFINITIONS | ast.expr):
            yield from _statements(list(ast.iter_child_nodes(node)))


def _written(node: ast.AST) -> list[str]:
    match node:
        case ast.Assign(targets) | ast.Delete(targets) | ast.Tuple(targets) | ast.List(targets):
            names = [name for target in targets for name in _written(target)]
            return [] if isinstance(node, ast.Delete) and isinstance(targets[0], ast.Name) else names
        case ast.AugAssign(target) | ast.AnnAssign(target):
            return _written(target)
        case ast.Subscript(owner) | ast.Attribute(owner) | ast.Starred(owner):
            return [name for name in _written(owner) if not _is_module(name)]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), method), keywords=given)):
            is_in_place = method in IN_PLACE.split() or "inplace=True" in map(ast.unparse, given)
            return [name] if is_in_place and not _is_module(name) else []
        case ast.Name(name):
            return [name]
    return []


def _is_module(name: str) -> bool:
    return name in LIBRARIES or bool(import_of(name, {}, ""))
