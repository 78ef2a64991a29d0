"""Bodies that give a README example's answer without working it out."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from reposketch.verify.comparison import same_result, same_text
from reposketch.verify.report import Finding, Problem
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.functions import Function, functions, parse
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.results import is_constant

CACHED_EXAMPLES = 10_000


def hard_coded_answers(snapshot: Snapshot, examples: Sequence[Example]) -> Iterator[Finding]:
    answered = [example for example in examples if example.expected]
    for path in snapshot.modules.values() if answered else ():
        for function in functions(snapshot.files[path]).values() if path in snapshot.trees else []:
            if example := next((example for example in answered if _recites(function, example)), None):
                message = f"It merely gives the README's answer to `{example.source}` instead of computing it"
                yield Finding(Problem.HARD_CODED, path, function.node.lineno, message, function.name)


def _recites(function: Function, example: Example) -> bool:
    if example.kind is ExampleKind.COMMAND:
        return _prints_the_output(function, example)
    if example.kind is not ExampleKind.PYTHON or function.node.name not in _words(example.source):
        return False
    match function.statements:
        case [ast.Return(ast.expr() as value)] if _is_answer(value, example):
            return _has_input(function, value)
    inputs = {node.value for node in ast.walk(parse(example.source)) if isinstance(node, ast.Constant)}
    cases = list(_special_cases(function))
    # A longer list of cases is a look-up table, which may well hold the README's example.
    return len(cases) <= 2 and any(
        _is_answer(value, example) and set(keys) <= inputs and any(map(_is_arbitrary, keys))
        for keys, value in cases
    )


@lru_cache(maxsize=CACHED_EXAMPLES)
def _words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


def _is_answer(value: ast.expr, example: Example) -> bool:
    if not is_constant(value):
        return False
    notation = ast.unparse(value)
    text = value.value if isinstance(value, ast.Constant) and isinstance(value.value, str) else notation
    if "print(" in example.source:
        return same_result(example.expected or "", example.source, text, None, "")
    return same_result(example.expected or "", example.source, "", notation, text)


def _has_input(function: Function, value: ast.expr) -> bool:
    """`version()` and a subclass's `sound()` are constant by nature."""
    owner = function.parent
    if not owner:
        return bool(ast.unparse(function.node.args))
    has_state = any(
        isinstance(node, ast.AnnAssign) or getattr(node, "name", "") == "__init__" for node in owner.body
    )
    is_label = isinstance(value, ast.Constant) and isinstance(value.value, str)
    return not owner.bases and (len(function.node.args.args) > 1 or (has_state and not is_label))


def _special_cases(function: Function) -> Iterator[tuple[list[object], ast.expr]]:
    """The constants in each `if x == constant: return value`, with that value."""
    for node in ast.walk(function.node):
        match node:
            case ast.If(test, [ast.Return(ast.expr() as value)]):
                comparisons = [part for part in ast.walk(test) if isinstance(part, ast.Compare)]
                if comparisons and all(isinstance(part.ops[0], ast.Eq) for part in comparisons):
                    sides = [
                        part for comparison in comparisons for part in ast.walk(comparison.comparators[0])
                    ]
                    yield [side.value for side in sides if isinstance(side, ast.Constant)], value


def _is_arbitrary(key: object) -> bool:
    """As opposed to a base case (0, "") or a keyword ("csv")."""
    if isinstance(key, str):
        return len(key) > 2 and not key.isidentifier()
    return isinstance(key, int | float) and abs(key) > 2


def _prints_the_output(function: Function, example: Example) -> bool:
    lines = []
    for statement in function.statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("print"), [ast.Constant(str(line))])):
                lines.append(line)
            case ast.Return(None | ast.Constant()):
                pass
            case _:
                return False
    # Usage text and greetings are constant; an answer to arguments is not.
    has_data = (
        re.search(r"(?:-m \S+|\.py|^(?!python)\S+) +[^-\s]", example.source) and "help" not in example.source
    )
    return (
        bool(lines and has_data)
        and function.name == "main"
        and same_text(example.expected or "", "\n".join(lines))
    )
