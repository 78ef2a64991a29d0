"""Finds the answer in a chat reply."""

import ast
import re
import textwrap
from itertools import takewhile

from reposketch_shared.code.functions import parse, parses
from reposketch_shared.replies import fenced_texts, python_blocks
from reposketch_training.functions.problems import Problem

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SETTING_UP = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign)
TOP_LEVEL_LINE = re.compile(r"^\S", re.MULTILINE)


def code_in(reply: str, problem: Problem) -> str:
    text = fenced_texts(reply)[0].strip().strip("`")
    blocks = (python_blocks(reply) or _before_the_break(text)) if problem.is_run else []
    if not blocks:  # A snippet need not parse, and broken code fails with its own syntax error.
        return text
    modules = [parse(block) for block in blocks]
    if problem.start and _returns(modules[0]):
        return problem.start + textwrap.indent(blocks[0], "    ")
    last = max((index for index, module in enumerate(modules) if _definitions(module)), default=0)
    return "\n".join(map(_without_demonstration, modules[: last + 1]))


def _before_the_break(code: str) -> list[str]:
    """Small models often write on after the answer, until they are cut off."""
    starts = [code[: line.start()] for line in TOP_LEVEL_LINE.finditer(code)]
    longest = next(filter(parses, reversed(starts)), "")
    return [longest] if _definitions(parse(longest)) else []


def _definitions(module: ast.Module) -> dict[int, str]:
    return {index: node.name for index, node in enumerate(module.body) if isinstance(node, DEFINITIONS)}


def _returns(node: ast.AST) -> bool:
    """Whether it is a function's body without the signature."""
    outside = (child for child in ast.iter_child_nodes(node) if not isinstance(child, DEFINITIONS))
    return isinstance(node, ast.Return) or any(map(_returns, outside))


def _without_demonstration(module: ast.Module) -> str:
    """A model's own calls and assertions after its code are no part of the answer."""
    definitions = _definitions(module)
    end = max(definitions, default=-1) + 1
    demonstrating = {"input", *definitions.values()}

    def sets_up(statement: ast.stmt) -> bool:
        called = {ast.unparse(node.func) for node in ast.walk(statement) if isinstance(node, ast.Call)}
        return isinstance(statement, SETTING_UP) and not called & demonstrating

    return ast.unparse(ast.Module([*module.body[:end], *takewhile(sets_up, module.body[end:])], []))
