"""Judges an answer as EvalPlus does: by whether it returns what the set's solution returns.

EvalPlus lists by name the problems that need other types of input or a looser comparison. Here both are read
from each problem's own assertions.
"""

import ast
import cmath
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

RELATIVE_TOLERANCE = 1e-7
FLOAT_TOLERANCE = 1e-6
NUMBERS = (int, float, complex)
COLLECTIONS = (list, tuple, set)


class Oracle:
    def __init__(self, entry_point: str, assertions: str, tolerance: float) -> None:
        self._tolerance = tolerance or FLOAT_TOLERANCE
        self._examples: dict[int, list[Any]] = defaultdict(list)
        self._view: Callable[[Any], Any] = lambda result: result
        for parent in ast.walk(ast.parse(assertions)):
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == entry_point:
                    self._learn(node, parent)

    def arguments(self, stored: list[Any]) -> list[Any]:
        """A fresh copy, with the tuples, sets and complex numbers that JSON could not hold."""
        return [_argument(value, self._examples[place]) for place, value in enumerate(stored)]

    def accepts(self, result: Any, expected: Any) -> bool:
        if not isinstance(expected, bool):  # Where the solution gives True or False, so must the answer.
            result, expected = self._view(result), self._view(expected)
        return bool(result == expected) or self._is_close(result, expected)

    def _learn(self, call: ast.Call, parent: ast.AST) -> None:
        for place, argument in enumerate(call.args):
            with suppress(ValueError):
                self._examples[place].append(ast.literal_eval(argument))
        match parent:
            case ast.Call(func=ast.Name(id="set")):
                self._view = set
            case ast.Assert() | ast.UnaryOp(op=ast.Not()):
                self._view = bool

    def _is_close(self, result: Any, expected: Any) -> bool:
        if isinstance(expected, list | tuple):
            is_alike = type(result) is type(expected) and len(result) == len(expected)
            return is_alike and all(map(self._is_close, result, expected, strict=True))
        if isinstance(expected, float | complex) and isinstance(result, NUMBERS):
            return cmath.isclose(result, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=self._tolerance)
        return bool(result == expected)


def _argument(value: Any, examples: list[Any]) -> Any:
    if isinstance(value, str) and examples and all(isinstance(example, NUMBERS) for example in examples):
        for kind in (float, complex):
            with suppress(ValueError):
                return kind(value)
    return _restored(value, _layers(examples))


def _layers(examples: list[Any]) -> list[type]:
    """The type of collection at each depth. The last stands for all below it."""
    collections = [example for example in examples if isinstance(example, (*COLLECTIONS, dict))]
    if not collections:
        return [list]
    kind = next((type(each) for each in collections if not isinstance(each, dict)), list)
    members = [
        member for each in collections for member in (each.values() if isinstance(each, dict) else each)
    ]
    # Collections beside plain values mean nesting to any depth.
    is_recursive = {isinstance(member, kind) for member in members} == {True, False}
    return [kind] if is_recursive else [kind, *_layers(members)]


def _restored(value: Any, layers: list[type]) -> Any:
    below = layers[1:] or layers
    if isinstance(value, dict):
        return {key: _restored(member, below) for key, member in value.items()}
    return layers[0](_restored(member, below) for member in value) if isinstance(value, list) else value
