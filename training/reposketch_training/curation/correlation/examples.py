"""Pairs as the classifier sees them."""

import ast
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from reposketch_shared.code.functions import parses
from reposketch_shared.code.units import digest
from reposketch_training.curation.pairs import Pair

DRAWS = 100


@dataclass(frozen=True)
class Example:
    intent: str
    code: str
    marks: frozenset[str]
    """Two examples that share one have the same intent, code or origin."""

    @classmethod
    def of(cls, pair: Pair) -> Self:
        intent, code = " ".join(pair.intent.split()), bare(pair.code)
        return cls(intent, code, frozenset(map(digest, filter(None, [intent.lower(), code, pair.origin]))))

    def is_related_to(self, other: Self) -> bool:
        return not self.marks.isdisjoint(other.marks)


def is_scored(pair: Pair) -> bool:
    """The prompt of a sketch sample is a whole README, and must stay what a build sends."""
    return pair.language == "python" and not pair.sketch


def bare(code: str) -> str:
    """Without comments and docstrings, or any code would score well with its intent copied into one."""
    if not parses(code):
        return code.strip()
    try:
        return ast.unparse(_WithoutText().visit(ast.parse(code)))
    except RecursionError, ValueError:
        return code.strip()


def strangers(examples: Sequence[Example], seed: int) -> dict[int, int]:
    """For each example's index, that of a random unrelated one, where there is any."""
    draws, found = random.Random(seed), {}
    for index, example in enumerate(examples):
        tried = (draws.randrange(len(examples)) for _ in range(DRAWS))
        if (other := next((n for n in tried if not example.is_related_to(examples[n])), None)) is not None:
            found[index] = other
    return found


class _WithoutText(ast.NodeTransformer):
    def visit_Module(self, node: ast.Module) -> ast.AST:
        return node if len(node.body) == 1 and _is_text(node.body[0]) else self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if _is_text(node) else node


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
