"""From text to a syntax tree of bounded depth. After an edit, only what follows it is read again."""

import ast
import copy
import math
import pickle
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import cast

from reposketch_shared import limits
from reposketch_shared.code.lines import first_line, whole_lines

TOO_DEEP = f"the code is nested more than {limits.PYTHON_DEPTH} levels deep"


def syntax_tree(source: str, new_until: float = math.inf) -> ast.Module:
    """Raises SyntaxError. What stands below the line `new_until` is known to be shallow enough."""
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(source)
        except ValueError as error:
            raise SyntaxError(str(error)) from error
        except (RecursionError, MemoryError) as error:
            raise SyntaxError(TOO_DEEP) from error
    _check_depth(tree, new_until)
    return tree


def edited_tree(source: str, old: ast.Module, edited: range) -> ast.Module:
    """`old` is of the text as it was before these lines changed. Its statements above them are taken over.

    A file is filled from the top, so what is read again is mostly sketch, which is short.
    """
    lines = whole_lines(source)
    if (index := _last_opening(old.body, lines, edited.start)) is None:
        return syntax_tree(source)
    reached = old.body[index]
    member = _last_opening(reached.body, lines, edited.start) if isinstance(reached, ast.ClassDef) else None
    if not (isinstance(reached, ast.ClassDef) and member):
        return ast.Module(old.body[:index] + _read_from(first_line(reached), lines, edited), [])
    rest, *later = _read_from(first_line(reached.body[member]), lines, edited, above="class _:\n")
    assert isinstance(rest, ast.ClassDef)
    whole = copy.copy(reached)
    whole.body = reached.body[:member] + rest.body
    whole.end_lineno, whole.end_col_offset = rest.end_lineno, rest.end_col_offset
    return ast.Module([*old.body[:index], whole, *later], [])


@lru_cache(maxsize=32)
def nodes_in(tree: ast.AST) -> Sequence[ast.AST]:
    """One walk for all the rules that look through a tree. It misses what is changed afterwards."""
    found = [tree]
    for node in found:
        found += _children(node)
    return found


def copied[Node: ast.AST](node: Node) -> Node:
    """One that may be changed. `copy.deepcopy` takes five times as long."""
    return cast(Node, pickle.loads(pickle.dumps(node)))


def _children(node: ast.AST) -> list[ast.AST]:
    """As `ast.iter_child_nodes`, in under half the time."""
    found = []
    for field in node._fields:
        if type(value := getattr(node, field, None)) is list:
            found += [item for item in value if isinstance(item, ast.AST)]
        elif isinstance(value, ast.AST):
            found.append(value)
    return found


def _last_opening(block: Sequence[ast.stmt], lines: Sequence[str], before: int) -> int | None:
    """The last definition that starts above that line. Nothing before it can run on into it."""
    for index, statement in reversed(list(enumerate(block))):
        if statement.lineno < before and hasattr(statement, "decorator_list"):
            start = first_line(statement)
            is_joined = start > 1 and lines[start - 2].rstrip("\r\n").endswith("\\")
            if not is_joined and (start == statement.lineno or lines[start - 1].lstrip().startswith("@")):
                return index
    return None


def _read_from(line: int, lines: Sequence[str], edited: range, above: str = "\n") -> list[ast.stmt]:
    """Blank lines keep the numbers right."""
    margin = "\n" * (line - 2) + above if line > 1 else ""
    return syntax_tree(margin + "".join(lines[line - 1 :]), edited.stop).body


def _check_depth(tree: ast.Module, last_line: float) -> None:
    """Level by level. A node on one line cannot be deeper than it is wide, which spares most of the walk."""
    level: list[ast.AST] = [tree]
    for room in range(limits.PYTHON_DEPTH, -1, -1):
        children = (node for parent in level for node in _children(parent))
        level = [
            node for node in children if getattr(node, "lineno", 0) <= last_line and _may_exceed(node, room)
        ]
        if not level:
            return
    line = next((node.lineno for node in level if isinstance(node, ast.stmt | ast.expr)), 1)
    raise SyntaxError(TOO_DEEP, (None, line, None, None))


def _may_exceed(node: ast.AST, room: int) -> bool:
    if isinstance(node, ast.stmt | ast.expr) and node.lineno == node.end_lineno:
        return (node.end_col_offset or 0) - node.col_offset >= room
    return True
