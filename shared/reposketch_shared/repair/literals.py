"""A requirement in which only a number or a quoted text has changed needs no model."""

import ast
import re

from reposketch_shared.code.functions import Function, FunctionNode
from reposketch_shared.code.syntax import copied
from reposketch_shared.readme.changes import differences, means_the_same
from reposketch_shared.repair.wording import NUMBER, wording_of


def with_new_literals(function: Function, old_docstring: str) -> FunctionNode | None:
    """None unless each changed value stands exactly once in the old wording and in the body."""
    old, new = wording_of(old_docstring).rules, wording_of(function.docstring).rules
    node, changed = copied(function.node), {}
    constants = [n for statement in node.body[1:] for n in ast.walk(statement) if isinstance(n, ast.Constant)]
    for before, after in differences(old, new):
        was, now = _value(before), _value(after)
        holders = [
            constant
            for constant in constants
            if constant.value == was and not isinstance(constant.value, bool)
        ]
        if was is not None and now is not None and len(holders) == 1 and before[0] not in new.split():
            changed[id(holders[0])] = now
        elif not means_the_same(" ".join(before), " ".join(after)):
            return None
    for constant in constants:
        constant.value = changed.get(id(constant), constant.value)
    return node if changed else None


def _value(words: list[str]) -> str | int | float | None:
    text = "".join(words).strip("`")
    if len(words) == 1 and re.fullmatch(NUMBER, text):
        return float(text) if "." in text else int(text)
    return text[1:-1] if re.fullmatch(r"([\"'])[^\"']*\1", text) else None
