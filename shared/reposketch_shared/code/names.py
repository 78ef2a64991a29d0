"""Which names a piece of code binds and uses."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from reposketch_shared.code.functions import CACHED_FILES, FunctionNode, parse, parses
from reposketch_shared.code.shapes import shape

Assignment = ast.Assign | ast.AnnAssign | ast.TypeAlias


def bound_by(statement: ast.AST) -> Iterator[str]:
    """The names that a statement adds to the scope that it stands in."""
    match statement:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0]
        case ast.Name(name, ast.Store()):
            yield name
        case ast.Constant() | ast.Name():
            pass
        case _:
            for child in ast.iter_child_nodes(statement):
                yield from bound_by(child)


@lru_cache(maxsize=16)
def bound_in(source: str) -> frozenset[str]:
    return frozenset(bound_by(parse(source)))


@lru_cache(maxsize=CACHED_FILES)
def defined_in(source: str) -> set[str]:
    """The functions, classes and variables at the top of a file. Not what it imports."""
    kinds = FunctionNode | ast.ClassDef | Assignment
    return {
        name
        for statement in (parse(source).body if parses(source) else ())
        if isinstance(statement, kinds)
        for name in bound_by(statement)
    }


def used_by(node: ast.AST) -> set[str]:
    """Variables and attributes alike."""
    uses: set[str] = set()
    shape(node, uses=uses)
    return uses


def variables_in(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def parameter_names(function: FunctionNode) -> list[str]:
    given = function.args
    every = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [parameter.arg for parameter in every if parameter]
