"""Judges an answer as EvalPlus does: by whether it returns what the set's solution returns.

EvalPlus lists by name the problems that need other types of input or a looser comparison. Here both are read
from each problem's own assertions.
"""

import ast
import cmath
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
        self._examples: list[list[Any]] = []
        self._view: Callable[[Any], Any] = lambda result: result
        for parent in ast.walk(ast.parse(assertions)):
            for node in ast.iter_child_nodes(parent):
                if isinstance(node, ast.Call) and ast.unparse(node.func) == entry_point:
                    self._learn(node, parent)

    def arguments(self, stored: list[Any]) -> list[Any]:
        """A fresh copy, with the tuples, sets and complex numbers that JSON could not hold."""
        places = [[call[i] for call in self._examples if i < len(call)] for i in range(len(stored))]
        return [_argument(value, examples) for value, examples in zip(stored, places, strict=True)]

    def accepts(self, result: Any, expected: Any) -> bool:
        result, expected = self._view(result), self._view(expected)
        return bool(result == expected) or self._is_close(result, expected)

    def _learn(self, call: ast.Call, parent: ast.AST) -> None:
        with suppress(ValueError):
            self._examples.append([ast.literal_eval(argument) for argument in call.args])
        match parent:
            case ast.Call(func=ast.Name(id="set")):
                self._view = set
            case ast.Assert() | ast.UnaryOp(op=ast.Not()):
                self._view = bool

    def _is_close(self, result: Any, expected: Any) -> bool:
        if isinstance(expected, list | tuple):
            is_alike = type(result) is type(expected) and len(result) == len(expected)
            return is_alike and all(map(self._is_close, result, expected))
        if isinstance(expected, float | complex) and isinstance(result, NUMBERS):
            return cmath.isclose(result, expected, rel_tol=RELATIVE_TOLERANCE, abs_tol=self._tolerance)
        return bool(result == expected)


def _argument(value: Any, examples: list[Any]) -> Any:
    if isinstance(value, str) and examples and all(isinstance(example, NUMBERS) for example in examples):
        for kind in (float, complex):
            with suppress(ValueError):
                return kind(value)
    return _restorer(examples, list)(value)


def _restorer(examples: list[Any], outer: type) -> Callable[[Any], Any]:
    """Below the depth of the examples, a list takes the type of the collection around it."""
    collections = [example for example in examples if isinstance(example, COLLECTIONS)]
    kind = type(collections[0]) if collections else outer
    members = [member for collection in collections for member in collection]
    members += [member for example in examples if isinstance(example, dict) for member in example.values()]

    def restore(value: Any) -> Any:
        if not isinstance(value, list | dict):
            return value
        inner = _restorer(members, tuple if kind is set else kind)
        if isinstance(value, dict):
            return {key: inner(member) for key, member in value.items()}
        return kind(map(inner, value))

    return restore
