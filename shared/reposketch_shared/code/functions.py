"""The functions of a Python file: the units that are filled, checked and repaired."""

import ast
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from reposketch_shared.code.lines import first_line
from reposketch_shared.code.modules import inner_statements
from reposketch_shared.code.syntax import edited_tree, syntax_tree

PLACEHOLDER = 'raise NotImplementedError("TODO")'
CACHED_FILES = 1024
"""A build reads every file in turn, again and again, so a smaller cache than the project never hits."""
CACHED_CHARACTERS = 1_200_000
"""Of the texts whose syntax trees are kept. Each takes 60 bytes a character, and slows the collector."""
FEWEST_CACHED, MOST_CACHED = 16, 150
CACHED_EDITS = 4
"""Most edited texts are soon edited again, or are candidates that lose."""

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


class FunctionId(NamedTuple):
    path: str
    name: str

    def __str__(self) -> str:
        return f"{self.path}::{self.name}"


@dataclass(frozen=True)
class Function:
    """A function or a method. Functions nested in it are part of its body."""

    name: str
    """Qualified, as `Cart.total`. A namesake such as a property's setter is `Cart.total#2`."""
    node: FunctionNode
    parent: ast.ClassDef | None

    @cached_property
    def first_line(self) -> int:
        return first_line(self.node)

    @property
    def last_line(self) -> int:
        return self.node.end_lineno or self.node.lineno

    @cached_property
    def docstring(self) -> str:
        return ast.get_docstring(self.node) or ""

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """The body without its docstring."""
        return self.node.body[ast.get_docstring(self.node, clean=False) is not None :]

    @cached_property
    def body(self) -> ast.Module:
        """Its statements as one tree."""
        return ast.Module(self.statements, [])

    @cached_property
    def is_placeholder(self) -> bool:
        match self.statements:
            case [ast.Raise(exc=ast.Call(func=ast.Name("NotImplementedError"), args=[ast.Constant("TODO")]))]:
                return True
        return False

    @property
    def called_as(self) -> str:
        return self.parent.name if self.parent and self.node.name == "__init__" else self.node.name

    @property
    def is_stub(self) -> bool:
        """Whether the body does no work: `pass`, `...`, or a NotImplementedError."""
        return all(map(_is_filler, self.statements))

    @property
    def is_declaration(self) -> bool:
        """Abstract methods, overloads and protocol members need no body."""
        marks = [*self.node.decorator_list, *(self.parent.bases if self.parent else [])]
        names = {ast.unparse(mark).partition("[")[0].rpartition(".")[2] for mark in marks}
        return not names.isdisjoint({"abstractmethod", "abstractproperty", "overload", "Protocol"})


@dataclass
class _Parsed:
    module: ast.Module
    size: int

    @cached_property
    def functions(self) -> dict[str, Function]:
        found = {}
        seen = Counter[str]()
        for name, node, parent in _definitions(self.module, "", None):
            seen[name] += 1
            unique = name if seen[name] == 1 else f"{name}#{seen[name]}"
            found[unique] = Function(unique, node, parent)
        return found


def parse(source: str) -> ast.Module:
    """Raises SyntaxError. The tree is shared between callers, so never change it."""
    return _parsed(source).module


def parse_edited(source: str, old: ast.Module, edited: range) -> None:
    """Raises SyntaxError, and spares the next `parse`. `old` is of the text before these lines changed."""
    if source not in _edited:
        parsed = _Parsed(edited_tree(source, old, edited), len(source))
        with _editing:
            _edited[source] = parsed


_edited, _editing = LRUCache[str, _Parsed](CACHED_EDITS), Lock()
_held: dict[str, _Parsed] = {}


def hold_parsed(sources: Iterable[str]) -> None:
    """Keeps the trees of these texts, in place of those held before. The checks read all, again and again."""
    global _held
    _held = {source: _parsed(source) for source in sources if parses(source)}


def _parsed(source: str) -> _Parsed:
    with _editing:
        known = _held.get(source) or _edited.get(source)
    return known or _recently_parsed(source)


def _room_for(parsed: _Parsed) -> int:
    return min(max(parsed.size, CACHED_CHARACTERS // MOST_CACHED), CACHED_CHARACTERS // FEWEST_CACHED)


@cached(LRUCache(CACHED_CHARACTERS, _room_for), key=lambda source: source, lock=Lock())
def _recently_parsed(source: str) -> _Parsed:
    return _Parsed(syntax_tree(source), len(source))


@lru_cache(maxsize=CACHED_FILES)
def parses(source: str) -> bool:
    try:
        parse(source)
    except SyntaxError:
        return False
    return True


def functions(source: str) -> dict[str, Function]:
    """By qualified name, in the order of the file. Raises SyntaxError."""
    return dict(_parsed(source).functions)


def forget_parsed() -> None:
    """For a process that lives long: syntax trees are large."""
    hold_parsed([])
    _recently_parsed.cache_clear()
    with _editing:
        _edited.clear()
    parses.cache_clear()


def function_at(source: str, line: int) -> Function | None:
    return next((f for f in functions(source).values() if f.first_line <= line <= f.last_line), None)


def _definitions(
    scope: ast.AST, prefix: str, parent: ast.ClassDef | None
) -> Iterator[tuple[str, FunctionNode, ast.ClassDef | None]]:
    for node in inner_statements(scope):
        if isinstance(node, FunctionNode):
            yield prefix + node.name, node, parent
        elif isinstance(node, ast.ClassDef):
            yield from _definitions(node, f"{prefix}{node.name}.", node)
        else:
            yield from _definitions(node, prefix, parent)


def _is_filler(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(exc=ast.Name("NotImplementedError") | ast.Call(func=ast.Name("NotImplementedError"))):
            return True
    return False
