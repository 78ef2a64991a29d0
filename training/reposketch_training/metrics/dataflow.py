"""CodeBLEU's data-flow graph of a piece of code. Its oddities are kept, as the scores depend on them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from tree_sitter import Node

from reposketch_training.metrics.syntax import descendants, parse
from reposketch_training.metrics.tokens import without_comments

Graph = Counter[tuple[int, bool, tuple[int, ...]]]
"""Edges with each name replaced by a number: the name, whether it is computed, and its parents."""
Definitions = dict[str, frozenset[int]]
"""The leaves that may have given each name its value."""


class Leaf(NamedTuple):
    number: int
    text: str


class Edge(NamedTuple):
    leaf: Leaf
    is_computed: bool = False
    parent_names: tuple[str, ...] = ()
    parent_numbers: frozenset[int] = frozenset()


class NoGraph(Exception):
    """The published metric gives such code an empty graph. `self.name = "text"` is the usual cause."""


def graph(source: str) -> Graph:
    code = without_comments(source)
    root = parse(code)
    try:
        edges = sorted(_Flow(root, code).visit(root), key=lambda edge: edge.leaf.number)
    except NoGraph, RecursionError:
        return Graph()
    linked = {n for edge in edges if edge.parent_numbers for n in (edge.leaf.number, *edge.parent_numbers)}
    numbers: dict[str, int] = {}
    normalised = Graph()
    for edge in _merged((edge for edge in edges if edge.leaf.number in linked), lambda edge: edge.leaf):
        parents = tuple(numbers.setdefault(name, len(numbers)) for name in edge.parent_names)
        normalised[numbers.setdefault(edge.leaf.text, len(numbers)), edge.is_computed, parents] += 1
    return normalised


class _Flow:
    def __init__(self, root: Node, code: str) -> None:
        lines = code.split("\n")
        self._leaves = {
            node.byte_range: Leaf(number, _text(node, lines)) for number, node in enumerate(_leaves(root))
        }
        self._defined: Definitions = {}
        self._loops: dict[Hashable, tuple[list[Edge], Definitions]] = {}

    def visit(self, node: Node) -> list[Edge]:
        if _is_leaf(node):
            return self._leaf(node)
        match node.type:
            case "default_parameter":
                return self._default(node)
            case "assignment" | "augmented_assignment":
                return self._bind(_pairs(node)) if node.child_by_field_name("right") else []
            case "for_in_clause":
                return self._bind([(_field(node, "left"), node.children[-1])])
            case "for_statement" | "while_statement":
                return self._loop(node)
            case "if_statement":
                return self._branches(node)
        return self._visit_all(sorted(node.children, key=lambda child: child.type != "for_in_clause"))

    def _visit_all(self, nodes: Iterable[Node]) -> list[Edge]:
        edges = []
        for node in nodes:
            edges += self.visit(node)
        return edges

    def _leaf(self, node: Node) -> list[Edge]:
        leaf = self._operand(node)
        if leaf is None:
            return []
        if leaf.text in self._defined:
            return [Edge(leaf, False, (leaf.text,), self._defined[leaf.text])]
        if node.type == "identifier":
            self._define(leaf)
        return [Edge(leaf)]

    def _default(self, node: Node) -> list[Edge]:
        value = node.child_by_field_name("value")
        edges = self.visit(value) if value else []
        for name in self._operands(_field(node, "name")):
            edges += [_edge(name, False, [parent]) for parent in self._operands(value)] if value else []
            self._define(name)
        return edges

    def _bind(self, pairs: list[tuple[Node, Node]]) -> list[Edge]:
        edges = self._visit_all(right for _, right in pairs)
        for left, right in pairs:
            parents = self._operands(right)
            for name in self._operands(left):
                edges.append(_edge(name, True, parents))
                self._define(name)
        return edges

    def _loop(self, node: Node) -> list[Edge]:
        """A loop is read twice, so without the memory of past readings nesting would double the time."""
        situation = (node.id, frozenset(self._defined.items()))
        if situation not in self._loops:
            edges = _merged(self._round(node) + self._round(node), lambda edge: (edge.leaf, edge.is_computed))
            self._loops[situation] = edges, self._defined
        edges, defined = self._loops[situation]
        self._defined = dict(defined)
        return list(edges)

    def _round(self, loop: Node) -> list[Edge]:
        if loop.type == "while_statement":
            return self._visit_all(loop.children)
        last = loop.children[-1]
        return self._bind(_pairs(loop)) + (self.visit(last) if last.type == "block" else [])

    def _branches(self, node: Node) -> list[Edge]:
        before, main = dict(self._defined), self._defined
        outcomes = [] if any(child.type == "else_clause" for child in node.children) else [before]
        edges = []
        for child in node.children:
            is_alternative = child.type in ("elif_clause", "else_clause")
            self._defined = dict(before) if is_alternative else main
            edges += self.visit(child)
            if is_alternative:
                outcomes.append(self._defined)
            else:
                main = self._defined
        self._defined = main
        for outcome in outcomes:
            main.update({name: main.get(name, numbers) | numbers for name, numbers in outcome.items()})
        return edges

    def _define(self, leaf: Leaf) -> None:
        self._defined[leaf.text] = frozenset([leaf.number])

    def _operands(self, node: Node) -> list[Leaf]:
        return [operand for leaf in _leaves(node) if (operand := self._operand(leaf))]

    def _operand(self, node: Node) -> Leaf | None:
        """A keyword's or an operator's type is its own text."""
        leaf = self._leaves.get(node.byte_range)
        if leaf is None:
            raise NoGraph
        return None if leaf.text == node.type else leaf


def _is_leaf(node: Node) -> bool:
    return node.type == "string" or (not node.child_count and node.type != "comment")


def _leaves(root: Node) -> Iterable[Node]:
    return filter(_is_leaf, descendants(root, opaque="string"))


def _text(node: Node, lines: list[str]) -> str:
    """Columns count bytes but are taken as characters, as in the published metric."""
    (first, start), (last, end) = node.start_point, node.end_point
    if first == last:
        return lines[first][start:end]
    return "".join([lines[first][start:], *lines[first + 1 : last], lines[last][:end]])


def _field(node: Node, name: str) -> Node:
    if child := node.child_by_field_name(name):
        return child
    raise NoGraph


def _pairs(node: Node) -> list[tuple[Node, Node]]:
    """Sides with equally many children are paired off, whether or not they are tuples."""
    sides = _field(node, "left"), _field(node, "right")
    lefts, rights = ([child for child in side.children if child.type != ","] for side in sides)
    return list(zip(lefts, rights, strict=True)) if lefts and len(lefts) == len(rights) else [sides]


def _edge(leaf: Leaf, is_computed: bool, parents: list[Leaf]) -> Edge:
    return Edge(leaf, is_computed, tuple(p.text for p in parents), frozenset(p.number for p in parents))


def _merged(edges: Iterable[Edge], key: Callable[[Edge], Hashable]) -> list[Edge]:
    """Parent names keep their first order. The published code's order changes with the hash seed."""
    merged: dict[Hashable, Edge] = {}
    for edge in edges:
        if earlier := merged.get(key(edge)):
            names = tuple(dict.fromkeys(earlier.parent_names + edge.parent_names))
            edge = Edge(edge.leaf, edge.is_computed, names, earlier.parent_numbers | edge.parent_numbers)
        merged[key(edge)] = edge
    return list(merged.values())
