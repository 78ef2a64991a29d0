"""Examples in sentences and tables: "`f(1)` gives `2`", "`f(-1)` raises `ValueError`"."""

import ast
import re
from collections.abc import Collection, Iterator

from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.example import RAISES, Example, ExampleKind
from reposketch_shared.readme.results import (
    EXCEPTION,
    RAISING_VERB,
    expression,
    is_constant,
    is_value,
    stated_result,
)
from reposketch_shared.readme.sentences import Signature, signature

GIVES = (
    r"(?:(?:should|will) )?(?:gives?|returns?|is|yields?|becomes?|equals|produces|evaluates to|results in"
    r"|[-=]+>|→|⇒|==?|devuelve|da|es|renvoie|donne|ergibt|liefert|返回|得到)"
)
UNQUOTED = r"(?P<bare>-?\d+(?:\.\d+)?|True|False|None|\"[^\"]*\")(?=[.,;)]?(?: and |$)|[.,;] )"
RESULT = rf"(?:`(?P<value>[^`]+)`|{UNQUOTED})"
CLAIM = re.compile(rf",? ?(?:{GIVES} ?{RESULT}|{RAISING_VERB} ?(?:an? )?`?(?P<error>{EXCEPTION})`?)")
CONDITION = re.compile(r",? (?:if|when|unless|after|once|until|or|for an?|si|cuando)\b")
CLAUSE_START = re.compile(r"(?:[:,;.(]|\bso|\band|\bexample|\bwhile) ?$")
INLINE_ARROW = re.compile(r"(.+\))\s*(?:[-=]+>|→|==|#)\s*(.+)")
INPUT_HEADINGS = {"input", "in", "argument", "entrada", "before", "输入"}
RESULT_HEADING = re.compile(r"(?i)result|return|output|gives|value|expected|after|salida|raises|输出|结果")


class Claims:
    """Reads prose blocks in order, since a bare "`1` gives `2`" is about the signature before it."""

    def __init__(self) -> None:
        self._signature: Signature | None = None
        self._headings: list[str] = []

    def steps(self, block: Block, variables: Collection[str]) -> list[Example]:
        """`variables` are the names that earlier examples have bound."""
        if block.kind is Kind.HEADING:
            self._signature = None
        if block.kind is Kind.TABLE_HEAD:
            self._headings = [cell.strip("` ").lower() for cell in block.text.split(" | ")]
        claims = list(self._in_sentences(block.text, variables))
        if block.kind is Kind.ROW and not claims:
            claims = list(self._in_row(block.text.split(" | "), variables))
        return [
            Example(ExampleKind.PYTHON, source, expected, block.id, block.line, from_prose=True)
            for source, expected in claims
        ]

    def _in_sentences(self, text: str, variables: Collection[str]) -> Iterator[tuple[str, str]]:
        subject = None
        for span in re.finditer(r"`([^`]+)`", text):
            if (stated := signature(span[1])) and stated.required and not stated.is_async:
                subject = self._signature = stated
            arrow = INLINE_ARROW.fullmatch(span[1])
            if arrow and _is_concrete_call(arrow[1], variables) and is_value(arrow[2]):
                yield arrow[1], arrow[2]
            claim = CLAIM.match(text, span.end())
            if not claim or CONDITION.match(text, claim.end()):
                continue
            result = claim["value"] or claim["bare"]
            if claim["bare"] and re.fullmatch(r"-?\d+", result):
                result += ".0"  # outside a code span, 10 names a number of either type
            expected = RAISES + claim["error"] if claim["error"] else result
            if _is_concrete_call(span[1], variables) and (claim["error"] or _is_result(result)):
                yield span[1], expected
            elif subject and len(subject.required) == 1 and _is_literal(span[1]):
                # "a `quantity` of `0` raises ..." is about some other argument.
                opens_clause = CLAUSE_START.search(text, max(span.start() - 8, 0), span.start())
                if opens_clause and (claim["error"] or is_value(result)):
                    yield f"{subject.name}({span[1]})", expected

    def _in_row(self, cells: list[str], variables: Collection[str]) -> Iterator[tuple[str, str]]:
        columns = [
            n for n, heading in enumerate(self._headings[: len(cells)]) if RESULT_HEADING.search(heading)
        ]
        if not columns or not columns[-1]:
            return
        *inputs, result = [cell.replace("`", "") for cell in cells[: columns[-1] + 1]]
        is_quoted = re.fullmatch(r"`[^`]+`", cells[columns[-1]]) and _is_result(result)
        expected = stated_result(result) or (result if is_quoted else None)
        if expected is None:
            return
        if _is_concrete_call(inputs[-1], variables):
            yield inputs[-1], expected
        elif (stated := self._signature) and all(map(_is_literal, inputs)):
            headings = tuple(self._headings[: len(inputs)])
            parameters = (stated.required + stated.optional)[: len(inputs)]
            fits = headings == parameters or (len(inputs) == 1 and headings[0] in INPUT_HEADINGS)
            if fits and len(stated.required) <= len(inputs):
                yield f"{stated.name}({', '.join(inputs)})", expected


def _is_literal(text: str) -> bool:
    node = expression(text)
    return node is not None and is_constant(node) and not isinstance(node, ast.Call)


def _is_result(text: str) -> bool:
    """A value or unquoted text, but neither a type nor a formula."""
    return is_value(text) or not re.fullmatch(r"[A-Za-z_][\w.]*(\[.*\]|\(.*\))?|.* [-+*/|] .*", text)


def _is_concrete_call(text: str, variables: Collection[str]) -> bool:
    """`f(1)`, as opposed to the signatures `f(x)`, `f(x=1)` and `total()`."""
    node = expression(text)
    if node is None or "..." in text:
        return False
    calls = [part for part in ast.walk(node) if isinstance(part, ast.Call)]
    callees = {part for call in calls for part in ast.walk(call.func)}
    names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
    if any(name not in callees and name.id not in variables for name in names):
        return False
    # An argument named like a variable of an earlier example is still most likely a parameter.
    return any(is_constant(argument) for call in calls for argument in call.args)
