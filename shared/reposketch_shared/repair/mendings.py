"""Changes that make a body say what its docstring plainly says."""

import ast
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from reposketch_shared.code.functions import Function, FunctionNode
from reposketch_shared.code.names import parameter_names, variables_in
from reposketch_shared.code.shapes import shape
from reposketch_shared.code.syntax import copied
from reposketch_shared.repair.doubts import (
    is_unrequested,
    misplaced_limits,
    swallowing,
    swapped_calls,
    weight,
)
from reposketch_shared.repair.wording import NUMBER, Wording, wording_of

OTHER_SIDE: dict[type[ast.cmpop], type[ast.cmpop]] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
}


def least_doubted(function: Function, others: Collection[Function], inputs: Collection[str]) -> Function:
    """After every mending that settles a doubt."""
    doubt, words = weight(function, others, inputs), shape(function.node)
    for node in mendings(function, others) if doubt else ():
        if shape(node) != words and weight(mended := replace(function, node=node), others, inputs) < doubt:
            return least_doubted(mended, others, inputs)
    return function


def mendings(function: Function, others: Collection[Function]) -> Iterator[FunctionNode]:
    """Each is a guess, to be kept only if it settles a doubt."""
    wording = wording_of(function.docstring)
    steps: list[Callable[[FunctionNode, Wording], None]] = [
        _drop_guards,
        _move_limits,
        _normalise_text,
        _word_error,
        _let_errors_out,
    ]
    for step in steps:
        node = copied(function.node)
        step(node, wording)
        yield node
    node = copied(function.node)
    for call in list(swapped_calls(node, others)):
        call.args.reverse()
    yield node
    for template in _result_templates(wording):
        node = copied(function.node)
        if template.startswith(("round", "math.ceil")):
            _Unrounding().visit(node)
        for result in ast.walk(node):
            if isinstance(result, ast.Return) and result.value and not isinstance(result.value, ast.Constant):
                result.value = wrapped(_unrounded(result.value, template), template)
        yield node


def wrapped(value: ast.expr, template: str) -> ast.expr:
    """The value alone where the template cannot hold it, as with a slice or `*items`."""
    try:
        return ast.parse(template.replace("{}", f"({ast.unparse(value)})"), mode="eval").body
    except SyntaxError:
        return value


def _drop_guards(node: FunctionNode, wording: Wording) -> None:
    def is_needless(statement: ast.stmt) -> bool:
        match statement:
            case ast.If(body=[ast.Raise() as error], orelse=[]):
                return is_unrequested(error, wording)
        return False

    for block in ast.walk(node):
        if isinstance(block, FunctionNode | ast.For | ast.With):
            block.body = [statement for statement in block.body if not is_needless(statement)] or block.body
        elif isinstance(block, ast.comprehension) and wording.says("same keys"):
            block.ifs = []


def _word_error(node: FunctionNode, wording: Wording) -> None:
    fields = set(re.findall(r"\{(.*?)\}", wording.message))
    if (
        fields
        and fields <= variables_in(node)
        and not re.search(r"[\"'\\{}]", re.sub(r"\{\w+\}", "", wording.message))
    ):
        for error in (part.exc for part in ast.walk(node) if isinstance(part, ast.Raise)):
            if isinstance(error, ast.Call) and ast.unparse(error.func) in wording.exceptions[:1]:
                error.args = [ast.parse(f'f"{wording.message}"', mode="eval").body]


def _let_errors_out(node: FunctionNode, wording: Wording) -> None:
    for attempt in (attempt for attempt in swallowing(node, wording) if attempt in node.body):
        index = node.body.index(attempt)
        node.body[index : index + 1] = attempt.body + attempt.orelse


def _move_limits(node: FunctionNode, wording: Wording) -> None:
    for compare, index, _ in list(misplaced_limits(node, wording)):
        compare.ops[index] = OTHER_SIDE[type(compare.ops[index])]()


def _normalise_text(node: FunctionNode, wording: Wording) -> None:
    """Only where one sentence says how a parameter is to be cleaned."""
    for name in parameter_names(node):
        for sentence in (s for s in wording.sentences if re.search(rf"\b{name}s?\b", s)):
            methods = ".strip()" * bool(re.search(r"(strip|trim)\w* .*space", sentence))
            methods += ".lower()" * bool(re.search(r"lower-?\s?case[sd]? (it|them)\b", sentence))
            if methods:
                node.body.insert(1, ast.parse(f"{name} = {name}{methods}").body[0])


def _result_templates(wording: Wording) -> Iterator[str]:
    if wording.decimals is not None and wording.says("round") and not wording.says("string|dict|list|tuple"):
        yield f"round({{}}, {wording.decimals})"
    if wording.says(r"round(ed|s)? up") and not wording.says("multiple|next|nearest"):
        yield "math.ceil({})"
    if wording.says(r"nearest (whole|integer)") and not wording.says("string|dict|list|tuple"):
        yield "round({})"
    if floor := wording.says(rf"never (?:be |goes )?(?:below|less than) ({NUMBER})"):
        yield f"max({{}}, {floor[1]})"
    if ceiling := wording.says(rf"(?:never (?:be |goes )?(?:above|more than)|capped at) ({NUMBER})"):
        yield f"min({{}}, {ceiling[1]})"
    if wording.says(r"sorted by name|alphabetical"):
        yield "sorted({})"


def _unrounded(value: ast.expr, template: str) -> ast.expr:
    match value:
        case ast.Call(args=[ast.Starred()]):
            return value
        case ast.Call(ast.Name("int"), [inner]) if template.startswith(("round", "math.ceil")):
            return inner
    return value


class _Unrounding(ast.NodeTransformer):
    """Rounding twice gives another result than rounding once."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        is_rounding = ast.unparse(node.func) == "round" and node.args
        return node.args[0] if is_rounding and not isinstance(node.args[0], ast.Starred) else node
