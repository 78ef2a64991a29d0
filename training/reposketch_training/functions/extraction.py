"""Finds the answer in a chat reply."""

import ast
import re
import textwrap

from reposketch_shared.code.functions import parse, parses
from reposketch_shared.replies import fenced_texts, python_blocks
from reposketch_training.functions.problems import Problem

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
SETTING_UP = (ast.Import, ast.ImportFrom, ast.Assign, ast.AnnAssign, ast.AugAssign, ast.For)
TOP_LEVEL_LINE = re.compile(r"^\S", re.MULTILINE)


def code_in(reply: str, problem: Problem) -> str:
    text = fenced_texts(reply)[0].strip().strip("`")
    blocks = (python_blocks(reply) or _before_the_break(text)) if problem.is_run else []
    if not blocks:  # A snippet need not parse, and broken code fails with its own syntax error.
        return text
    if problem.start and _is_body(blocks[0]):
        return problem.start + textwrap.indent(blocks[0], "    ")
    return "\n".join(map(without_demonstration, blocks[: _last_needed(blocks, problem) + 1]))


def _last_needed(blocks: list[str], problem: Problem) -> int:
    """A later block of the model's own tests has definitions too, but nothing before it names them."""
    last, known = 0, problem.question + problem.start
    for index, block in enumerate(blocks):
        if any(re.search(rf"\b{name} ?\(", known) for name in _definitions(block).values()):
            last = index
        known += block
    return last


def _before_the_break(code: str) -> list[str]:
    """Small models often write on after the answer, until they are cut off."""
    starts = [code[: line.start()] for line in TOP_LEVEL_LINE.finditer(code)]
    longest = next(filter(parses, reversed(starts)), "")
    return [longest] if _definitions(longest) else []


def _definitions(code: str) -> dict[int, str]:
    return {index: node.name for index, node in enumerate(parse(code).body) if isinstance(node, DEFINITIONS)}


def _is_body(code: str) -> bool:
    outside = (statement for statement in parse(code).body if not isinstance(statement, DEFINITIONS))
    return any(isinstance(node, ast.Return) for statement in outside for node in ast.walk(statement))


def without_demonstration(code: str) -> str:
    """A model's own calls and assertions after its code are no part of the answer."""
    definitions = _definitions(code)
    for statement in parse(code).body[max(definitions, default=-1) + 1 :]:
        called = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
        names = {function.id for function in called if isinstance(function, ast.Name)}
        if not isinstance(statement, SETTING_UP) or names & {"input", *definitions.values()}:
            return "\n".join(code.split("\n")[: statement.lineno - 1]).rstrip()
    return code.rstrip()
