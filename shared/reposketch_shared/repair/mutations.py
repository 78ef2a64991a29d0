"""Bodies one small edit away. A small model's wrong answers are mostly near misses, and a check of one
costs a twentieth of a new answer."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from reposketch_shared.code.functions import Function, FunctionNode
from reposketch_shared.repair.mendings import OTHER_SIDE, wrapped
from reposketch_shared.repair.wording import Wording, wording_of

OTHER_OPERATORS: dict[type[ast.operator], tuple[type[ast.operator], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div,),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Div, ast.Mod),
}
OTHER_CALLS = {"min": "max", "max": "min", "int": "round", "round": "math.ceil"}
TEXT_PIECES = re.compile(r"\w+|\W")

Mismatch = tuple[str, str]
"""What an example expected, and what came."""


def mutations(function: Function, mismatches: Sequence[Mismatch]) -> Iterator[FunctionNode]:
    """The likeliest come first."""
    wording = wording_of(function.docstring)
    nodes = [node for statement in function.statements for node in ast.walk(statement)]
    for variants in (_reworded, _converted, _simplified, _altered):
        for node in nodes:
            for variant in variants(node, wording, mismatches):
                yield _replaced(function.node, node, variant)


def _replaced(function: FunctionNode, old: ast.AST, new: ast.AST) -> FunctionNode:
    return ast.fix_missing_locations(copy.deepcopy(function, {id(old): new}))


def _reworded(node: ast.AST, wording: Wording, mismatches: Sequence[Mismatch]) -> Iterator[ast.AST]:
    """Fixed text that came out where the example shows other text."""
    if not isinstance(node, ast.Constant) or not isinstance(node.value, str):
        return
    for expected, got in mismatches:
        wanted, came = (TEXT_PIECES.findall(text.strip("\"'")) for text in (expected, got))
        text = node.value
        for tag, start, end, first, last in SequenceMatcher(None, came, wanted, autojunk=False).get_opcodes():
            old, new = "".join(came[start:end]), "".join(wanted[first:last])
            before = "".join(came[start - 1 : start])
            if tag != "equal" and not re.search(r"\d", old + new) and (old or before):
                text = text.replace(old, new, 1) if old else text.replace(before, before + new, 1)
        if text != node.value:
            yield ast.Constant(text)


def _converted(node: ast.AST, wording: Wording, mismatches: Sequence[Mismatch]) -> Iterator[ast.AST]:
    """The right value in the wrong form."""
    expected = " ".join(wanted for wanted, _ in mismatches)
    match node:
        case ast.Return(ast.expr() as value):
            yield from (ast.Return(wrapped(value, form)) for form in _forms(expected, wording))
            if any(not got.strip() for _, got in mismatches):
                yield ast.Expr(wrapped(value, "print({})"))
        case ast.Tuple([first, second], ast.Load()):
            yield ast.Tuple([second, first], ast.Load())
            for form in _forms(expected.strip("(").partition(",")[0], wording)[:1]:
                yield ast.Tuple([first, wrapped(second, form)], ast.Load())
                yield ast.Tuple([wrapped(first, form), second], ast.Load())
        case ast.FormattedValue(value, conversion):
            specs = {f"0{len(digits)}d" for digits in re.findall(r"(?<![\d.])0\d+", expected)}
            specs |= {f".{len(digits)}f" for digits in re.findall(r"\d\.(\d+)", expected)}
            if ".2f" in specs:  # Cents, shown as an amount.
                yield ast.FormattedValue(
                    wrapped(value, "{} / 100"), conversion, ast.JoinedStr([ast.Constant(".2f")])
                )
            for spec in sorted(specs) + [""] * bool(node.format_spec):
                yield ast.FormattedValue(
                    value, conversion, ast.JoinedStr([ast.Constant(spec)]) if spec else None
                )


def _forms(expected: str, wording: Wording) -> list[str]:
    if re.fullmatch(r"[-\d ]+", expected):
        return ["int({})", "round({})", "math.ceil({})", "abs({})", "{} + 1", "{} - 1"]
    if re.fullmatch(r"[-\d. ]+", expected):
        return ["float({})", f"round({{}}, {wording.decimals or 2})", "{} / 100", "{} * 100", "{} / 60"]
    by_bracket = {"[": ["sorted({})", "list({})"], "(": ["tuple({})"], "{": ["dict({})"]}
    return by_bracket.get(expected[:1], ["{}.lower()", "{}.upper()", "{}.strip()", "{}.strip('-')"])


def _simplified(node: ast.AST, wording: Wording, mismatches: Sequence[Mismatch]) -> Iterator[ast.AST]:
    """Without something that the model made up."""
    match node:
        case ast.If(orelse=[]) | ast.Expr() | ast.AugAssign():
            yield ast.Pass()
        case ast.Assign([ast.Name(name)], value) if re.search(rf"\b{name}\b", ast.unparse(value)):
            yield ast.Pass()
        case ast.comprehension(target, values, [_, *_], is_async):
            yield ast.comprehension(target, values, [], is_async)
        case ast.BinOp(left, _, right):
            yield from (left, right)
        case ast.BoolOp(_, values):
            yield from values


def _altered(node: ast.AST, wording: Wording, mismatches: Sequence[Mismatch]) -> Iterator[ast.AST]:
    match node:
        case ast.BinOp(left, operator, right):
            yield from (ast.BinOp(left, other(), right) for other in OTHER_OPERATORS.get(type(operator), ()))
            if isinstance(operator, ast.Sub | ast.Div):
                yield ast.BinOp(right, operator, left)
        case ast.AugAssign(target, operator, value):
            yield from (
                ast.AugAssign(target, other(), value) for other in OTHER_OPERATORS.get(type(operator), ())
            )
        case ast.Compare(left, [comparison], right) if type(comparison) in OTHER_SIDE:
            yield ast.Compare(left, [OTHER_SIDE[type(comparison)]()], right)
            yield ast.Compare(right[0], [comparison], [left])
        case ast.Call(ast.Name("enumerate"), [values], []):
            yield wrapped(values, "enumerate({}, 1)")
        case ast.Call(ast.Name(name), arguments, keywords) if name in OTHER_CALLS:
            yield ast.Call(ast.Name(OTHER_CALLS[name]), arguments, keywords)
        case ast.Slice(ast.Name() as lower, upper, step):
            yield ast.Slice(wrapped(lower, "{} + 1"), upper, step)
        case ast.Attribute(value, "split" | "find" | "partition" as method, context):
            yield ast.Attribute(value, f"r{method}", context)
        case ast.Subscript(values, ast.Name() as index, context):
            yield ast.Subscript(values, wrapped(index, "{} - 1"), context)
