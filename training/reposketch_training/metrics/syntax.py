"""Syntax trees from tree-sitter, which reads broken code too."""

import warnings
from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Language, Node, Parser

# Later grammars move scores by up to 0.007, so this one is pinned. Its kind of handle is deprecated.
with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    PYTHON = Language(tree_sitter_python.language())


def parse(source: str) -> Node:
    return Parser(PYTHON).parse(source.encode(errors="replace")).root_node


def descendants(root: Node, opaque: str = "") -> Iterator[Node]:
    """`root` and all below it in source order, without entering nodes of the type `opaque`."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if node.type != opaque:
            pending += reversed(node.children)
