"""Everything that is measured of one pair, by group."""

import ast
import io
import tokenize
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import get_args

from radon.metrics import h_visit_ast, mi_compute
from radon.visitors import ComplexityVisitor

from reposketch_shared.code.functions import FunctionNode, parse, parses
from reposketch_training.curation.design.shapes import Shape, main_function, shape_of
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.profile.linting import Lint, linted
from reposketch_training.curation.profile.readability import readability

SIZE, READABILITY, QUALITY, DESIGN, SCORES = "Size", "Readability", "Quality", "Design", "Scores"
PYLINT, AS_SAMPLE = "pylint", "pylint, as a sample"
LAYOUT = {tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}

Values = dict[str, float]


@dataclass
class Measures:
    groups: dict[str, Values]
    messages: Counter[str] = field(default_factory=Counter)


def measured(pairs: Sequence[Pair]) -> list[Measures]:
    """Code that comes twice, as it does before and after a step that leaves it alone, is linted once."""
    codes = list(dict.fromkeys(pair.code for pair in pairs if _is_python(pair)))
    lints = dict(zip(codes, linted(codes) if codes else (), strict=True))
    return [_measures(pair, lints[pair.code] if _is_python(pair) else None) for pair in pairs]


def _is_python(pair: Pair) -> bool:
    return pair.language == "python" and parses(pair.code) and bool(parse(pair.code).body)


def _measures(pair: Pair, lint: Lint | None) -> Measures:
    shape = shape_of(pair.code) if lint else "not Python"
    groups: dict[str, Values] = {
        SIZE: {"Words in the intent": len(pair.intent.split())},
        READABILITY: readability(pair.intent),
        QUALITY: {},
        DESIGN: {kind[0].upper() + kind[1:]: 100 * (kind == shape) for kind in get_args(Shape)},
        SCORES: {name: score for name, score in pair.scores.items() if name not in (PYLINT, AS_SAMPLE)},
    }
    groups[DESIGN] |= _annotations(main_function(pair.code, pair.tests) if lint else None)
    groups[DESIGN]["With tests"] = 100 * bool(pair.tests)
    if not lint:
        return Measures(groups)
    with suppress(RecursionError, tokenize.TokenError, SyntaxError):  # Python's compiler can read more.
        groups[SIZE] |= _sizes(pair.code)
        groups[QUALITY] |= _complexity(pair.code, groups[SIZE])
    own = lint.as_sample(shape == "function")
    issues = own.by_category
    groups[QUALITY]["Bugs"] = issues["error"] + issues["fatal"]
    groups[QUALITY]["Smells"] = issues["warning"] + issues["refactor"]
    groups[QUALITY]["Violations"] = issues["convention"]
    groups[SCORES] = {PYLINT: lint.score, AS_SAMPLE: own.score} | groups[SCORES]
    return Measures(groups, Counter(symbol for _, symbol in lint.messages.elements()))


def _sizes(code: str) -> Values:
    tokens = [t for t in tokenize.generate_tokens(io.StringIO(code).readline) if t.type not in LAYOUT]
    working = [token for token in tokens if token.type != tokenize.COMMENT]
    nodes = list(ast.walk(parse(code)))
    documented = (node for node in nodes if isinstance(node, FunctionNode | ast.ClassDef))
    docstrings = sum(len((ast.get_docstring(node) or "").splitlines()) for node in documented)
    stored = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    return {
        "Characters": len(code),
        "Lines": len({line for token in working for line in range(token.start[0], token.end[0] + 1)}),
        "Tokens": len(working),
        "Classes": sum(isinstance(node, ast.ClassDef) for node in nodes),
        "Methods": sum(isinstance(node, FunctionNode) for node in nodes),
        "Calls": sum(isinstance(node, ast.Call) for node in nodes),
        "Variables": len(stored | {node.arg for node in nodes if isinstance(node, ast.arg)}),
        "Comment lines": len(tokens) - len(working) + docstrings,
    }


def _complexity(code: str, sizes: Values) -> Values:
    cyclomatic = ComplexityVisitor.from_ast(parse(code)).total_complexity
    volume = h_visit_ast(parse(code)).total.volume
    commented = 100 * sizes["Comment lines"] / sizes["Lines"]
    return {
        "Cyclomatic complexity": cyclomatic,
        "Maintainability index": mi_compute(volume, cyclomatic, sizes["Lines"], commented),
    }


def _annotations(function: FunctionNode | None) -> Values:
    parts = list(ast.walk(function.args)) if function else []
    is_typed = function and (function.returns or any(getattr(part, "annotation", None) for part in parts))
    return {
        "With a signature": 100 * bool(function),
        "With a docstring": 100 * bool(function and ast.get_docstring(function)),
        "With types": 100 * bool(is_typed),
    }
