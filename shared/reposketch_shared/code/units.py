"""The units of a file, each with a hash that ignores layout and includes comments."""

import ast
import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from reposketch_shared.code.functions import PLACEHOLDER, Function, FunctionNode, functions, parse, parses
from reposketch_shared.code.lines import comments_at, end_with_comments, first_line, lines_of
from reposketch_shared.code.modules import blocks_in, is_python
from reposketch_shared.code.shapes import shape
from reposketch_shared.tree import TREE_PATH, parse_tree

WHOLE_FILE = "file"
CACHED_PARTS = 4096
"""A write changes one function, and the rest of its file is known by its text."""


class Piece(NamedTuple):
    hash: str
    lines: Sequence[int] = ()
    """From 1. Only a Python file's units have them."""


class Reading(NamedTuple):
    """Of one function. Its lines count from 0."""

    header_hash: str
    body_hash: str
    header_lines: int
    body_start: int
    lines: int
    signature: str
    words: str
    """Its docstring and decorators."""
    uses: list[str]
    """The variables and attributes in its body."""


def signature_unit(name: str) -> str:
    return f"def {name}"


def body_unit(name: str) -> str:
    return f"body {name}"


def is_named(key: str) -> bool:
    """Other units go by their text, so to change one is to replace it."""
    return not key.startswith(("statement ", "import ", "comment "))


def digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:16]


@lru_cache(maxsize=8)
def unit_hashes(path: str, text: str) -> Mapping[str, str]:
    return {key: piece.hash for key, piece in pieces(path, text).items()}


@lru_cache(maxsize=64)
def pieces(path: str, text: str) -> Mapping[str, Piece]:
    if path == TREE_PATH:
        tree = parse_tree(text).tree
        return {entry: Piece(digest(*sorted(map(str, imports)))) for entry, imports in tree.items()}
    if not is_python(path) or not parses(text):
        return {WHOLE_FILE: Piece(digest(text.replace("\r\n", "\n")))}
    return _Reader(text).found


@lru_cache(maxsize=4)
def readings(text: str) -> Mapping[str, Reading]:
    """By the function's name. Raises SyntaxError."""
    lines, found = lines_of(text), {}
    for name, function in functions(text).items():
        end = end_with_comments(lines, function.last_line, function.node.col_offset)
        found[name] = _reading("\n".join(lines[function.first_line - 1 : end]), function)
    return found


def comments_in(text: str) -> dict[int, str]:
    """By line, without the spacing that formatters change."""
    return {line: comment.lstrip("#").strip() for line, comment in comments_at(text).items()}


class _Reader:
    def __init__(self, text: str) -> None:
        self.found: dict[str, Piece] = {}
        self._lines = lines_of(text)
        self._function_lines: set[int] = set()
        outside = list(self._lines)
        for (name, function), read in zip(functions(text).items(), readings(text).values(), strict=True):
            first, end = function.first_line, function.first_line + read.lines
            self.found[signature_unit(name)] = Piece(
                read.header_hash, range(first, first + read.header_lines)
            )
            self.found[body_unit(name)] = Piece(read.body_hash, range(first + read.body_start, end))
            self._function_lines.update(range(first, end))
            outside[first - 1 : end - 1] = [""] * read.lines
        self._comments = comments_in("\n".join(outside))
        self._read_scope(parse(text).body, "")
        for line, comment in list(self._comments.items()):
            self._add(f"comment {digest(comment)}", [], [line])

    def _add(self, key: str, words: Iterable[str], lines: Sequence[int]) -> None:
        unique, count = key, 1
        while unique in self.found:
            count += 1
            unique = f"{key}#{count}"
        self.found[unique] = Piece(digest(*words, *_taken(self._comments, lines)), lines)

    def _read_scope(self, body: Iterable[ast.stmt], scope: str) -> None:
        for statement in body:
            if isinstance(statement, ast.ClassDef):
                header = range(first_line(statement), statement.lineno + 1)
                self._add(f"class {scope}{statement.name}", shape(statement, {*statement.body}), header)
                self._read_scope(statement.body, f"{scope}{statement.name}.")
            elif not isinstance(statement, FunctionNode):
                lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
                own = [line for line in lines if line not in self._function_lines]
                text = "\n".join(self._lines[lines.start - 1 : lines.stop - 1])
                for key, words in _statement_units((scope, text, statement.col_offset), statement):
                    self._add(key, [words], own)


@cached(LRUCache(CACHED_PARTS), key=lambda place, _: place, lock=Lock())
def _statement_units(place: tuple[str, str, int], statement: ast.stmt) -> list[tuple[str, str]]:
    """`place` holds its scope, its lines and its column. Gives each key, with the words to hash."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        # One for each name, as formatters sort, join and split imports.
        start = shape(statement, statement.names)
        kind, shapes = "import", [start + shape(alias) for alias in statement.names]
    else:
        defined = {node for block in blocks_in(statement) for node in block if isinstance(node, FunctionNode)}
        kind, shapes = "statement", [shape(statement, defined)]
    joined = ("\0".join([place[0], *words]) for words in shapes)
    return [(f"{kind} {digest(words)}", words) for words in joined]


@cached(LRUCache(CACHED_PARTS), key=lambda text, _: text, lock=Lock())
def _reading(text: str, function: Function) -> Reading:
    node, first, lines = function.node, function.first_line, text.count("\n") + 1
    split, comments, uses = _end_of_header(function) - first + 1, comments_in(text), set[str]()
    header = [*shape(node, {*node.body}), *function.docstring.split(), *_taken(comments, range(1, split + 1))]
    body = [word for statement in function.statements for word in shape(statement, uses=uses)]
    return Reading(
        header_hash=digest(*header),
        body_hash=digest(*body, *comments.values()),
        header_lines=split,
        body_start=min([split, *(statement.lineno - first for statement in function.statements[:1])]),
        lines=lines,
        signature=f"{node.name}({ast.unparse(node.args)})",
        words=" ".join([function.docstring, *map(ast.unparse, node.decorator_list)]),
        uses=sorted(uses),
    )


def _taken(comments: dict[int, str], lines: Iterable[int]) -> list[str]:
    return [comments.pop(line) for line in lines if line in comments]


def _end_of_header(function: Function) -> int:
    node = function.node
    if node.body[0] not in function.statements:
        return node.body[0].end_lineno or 0
    parts = [*ast.iter_child_nodes(node.args), *filter(None, [node.returns])]
    return max([node.lineno, *(getattr(part, "end_lineno", 0) for part in parts)])


PLACEHOLDER_HASH = digest(*shape(parse(PLACEHOLDER).body[0]))
