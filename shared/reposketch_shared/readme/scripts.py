"""The steps of a Python code block: a `>>>` session, or a script with its results in comments."""

import ast
import builtins
import doctest
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, takewhile

from reposketch_shared.code.functions import Function, FunctionNode, parse, parses
from reposketch_shared.code.lines import comments_at, first_line, segment, whole_lines
from reposketch_shared.code.names import bound_by, variables_in
from reposketch_shared.readme.blocks import Block
from reposketch_shared.readme.example import RAISES, Example, ExampleKind
from reposketch_shared.readme.results import (
    MARKER,
    expression,
    is_value,
    printed_result,
    quoted_words,
    stated_result,
)
from reposketch_shared.readme.sessions import IPYTHON, session_parts

NOTEBOOK_COMMAND = re.compile(r"(?m)^(?:!|%%?)(?:pip|time\w*|matplotlib|load_ext)\b.*")
PLAIN_DECORATORS = re.compile(r"property|\w+method|overload|\w+\.setter")
# The last line of a traceback whose other lines are left out.
QUALIFIED_ERROR = re.compile(r"(?:\w+\.)+[A-Z]\w*[a-z]\w*: .+")
REMARKS = re.compile(r"(?m)^#.*")
CATCHES = re.compile(r"(?m)^except\b")
SHORTENED_TRACEBACK = re.compile(r"\A<?\.\.\.>?\n(?=[\w.]+(?:Error|Exception)\b.*\Z)")


def python_steps(block: Block) -> list[Example]:
    """A script's docstrings may hold sessions of their own."""
    code = NOTEBOOK_COMMAND.sub("", textwrap.dedent(block.text))
    is_script = block.is_python and parses(code) and not IPYTHON.match(code)
    script = _script_steps(code, block) if is_script else []
    return [*script, *_session_steps(block)]


def add_output(steps: list[Example], output: str) -> None:
    """Join the last steps, which print `output` between them, into one."""
    unchecked = len(list(takewhile(lambda step: step.expected is None, reversed(steps))))
    if not unchecked:
        return
    candidates = range(len(steps) - unchecked, len(steps))
    first = next((index for index in candidates if _prints(steps[index].source)), len(steps) - 1)
    source = "\n".join(step.source for step in steps[first:])
    steps[first:] = [replace(steps[first], source=source, expected=output)]


def bound_names(source: str) -> set[str]:
    """The names that a step leaves behind for later ones."""
    return set(bound_by(parse(source)))


def outer_names(source: str) -> set[str]:
    """The names that a step uses and binds in none of its scopes."""
    local = set[str]()
    for node in ast.walk(parse(source)):
        match node:
            case ast.arg(name) | ast.ExceptHandler(name=str(name)):
                local.add(name)
            case ast.stmt():
                local.update(bound_by(node))
    return variables_in(parse(source)) - local


def free_names(source: str) -> set[str]:
    """The names that the project, a library or an earlier step must provide."""
    return {name for name in outer_names(source) if not hasattr(builtins, name)}


def _session_steps(block: Block) -> Iterator[Example]:
    for part in session_parts(block.text):
        source = part.source.rstrip()
        if not parses(source) or not parse(source).body or part.options.get(doctest.SKIP):
            continue
        shown = re.sub(r"(?m)^<BLANKLINE>$|^#.*\n|^>>>\s*$", "", part.want).rstrip()
        shown = SHORTENED_TRACEBACK.sub("", shown)
        if part.exc_msg or shown.startswith("Traceback ("):
            expected: str | None = RAISES + REMARKS.sub("", part.exc_msg or shown.splitlines()[-1]).strip()
        elif QUALIFIED_ERROR.fullmatch(shown) and not _prints(source):
            expected = RAISES + shown
        elif shown:
            stated = stated_result(shown)
            is_error = stated and stated.startswith(RAISES) and not CATCHES.search(source)
            expected = stated if is_error or (stated and "#" in shown) else shown
        else:
            expected = _result_beside(parse(source).body[-1], _comments(source), quoted_words(source))
        yield Example(ExampleKind.PYTHON, source, expected, block.id, block.line + part.lineno)


def _script_steps(code: str, block: Block) -> list[Example]:
    lines, whole, comments = code.split("\n"), whole_lines(code), _comments(code)
    quoted = quoted_words(code)
    steps: list[Example] = []
    for statement in parse(code).body:
        if _is_listing(statement):
            continue
        first = first_line(statement)
        source = "".join(whole[first - 1 : statement.lineno - 1]) + segment(statement, whole)
        step = Example(ExampleKind.PYTHON, source, None, block.id, block.line + first - 1)
        beside = _result_beside(statement, comments, quoted)
        below = _result_below(statement, comments, lines, quoted)
        if beside is None and below and "\n" in below:
            steps.append(step)
            add_output(steps, below)
        elif beside is None and _may_sum_up(steps, step, comments.get((statement.end_lineno or 0) + 1, "")):
            steps.append(step)
        else:
            steps.append(_printed_or_shown(replace(step, expected=beside or below), statement))
        if isinstance(statement, ast.FunctionDef) and re.match(r"def test\w*\(\)", source):
            steps.append(replace(step, source=f"{statement.name}()"))
    return steps


def _printed_or_shown(step: Example, statement: ast.stmt) -> Example:
    """`print(price)  # Money(12)` may show the repr. A bare `price` is compared with its repr and its str."""
    match statement, expression(step.expected or ""):
        case ast.Expr(ast.Call(ast.Name("print"), [value], [])), ast.Call():
            return step if isinstance(value, ast.Starred) else replace(step, source=ast.unparse(value))
    return step


def _may_sum_up(earlier: list[Example], step: Example, below: str) -> bool:
    """One line of "Output:" under a run of prints may stand for the last, or for them all."""
    before = earlier[-1] if earlier else step
    is_run = before.line == step.line - 1 and before.expected is None
    return is_run and all(s.source.startswith("print(") for s in (before, step)) and "output" in below.lower()


def _is_listing(statement: ast.stmt) -> bool:
    """A signature without a body, which would hide the project's own definition."""
    match statement:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            # A decorator that registers the function, as a hook or a route, makes it real code.
            is_plain = all(PLAIN_DECORATORS.fullmatch(ast.unparse(mark)) for mark in statement.decorator_list)
            return is_plain and Function(statement.name, statement, None).is_stub
        case ast.ClassDef():
            methods = [node for node in statement.body if isinstance(node, FunctionNode)]
            return bool(methods) and all(map(_is_listing, methods))
        case ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
            return True
    return False


def _result_beside(statement: ast.stmt, comments: dict[int, str], quoted: set[str]) -> str | None:
    comment = comments.get(statement.end_lineno or 0, "")
    stated = stated_result(comment)
    match statement:
        case ast.Expr(value) if _prints(ast.unparse(value)):
            return printed_result(comment, quoted)
        case ast.Expr() | ast.Assign(targets=[ast.Name()], value=ast.Call() | ast.Await()):
            return stated
        case ast.Assign() | ast.AugAssign() | ast.Delete() if stated and stated.startswith(RAISES):
            return stated
    return None


def _result_below(
    statement: ast.stmt, comments: dict[int, str], lines: list[str], quoted: set[str]
) -> str | None:
    start = (statement.end_lineno or 0) + 1
    if not "".join(lines[start - 1 : start]).strip() and re.fullmatch(
        r"(?i)(expected )?output:", comments.get(start + 1, "")
    ):
        start += 1
    numbers = list(takewhile(lambda n: n in comments and lines[n - 1].startswith("#"), count(start)))
    prints = _prints(ast.unparse(statement)) and not isinstance(statement, FunctionNode | ast.ClassDef)
    texts = [re.sub(r"^# ?", "", lines[number - 1]).rstrip() for number in numbers]
    match statement:
        case ast.Assign([ast.Name(variable)], ast.Call()) if texts and not prints:
            marked = texts[0].removeprefix(f"{variable} ")
            value = stated_result(marked) if MARKER.match(marked) else None
            return value if value and is_value(value) else None
    if not texts or not (prints or isinstance(statement, ast.Expr)):
        return None
    if MARKER.fullmatch(texts[0]):
        return "\n".join(texts[1:]) or None
    # Comments directly above the next statement are more likely to be about that one.
    introduces_next = bool("".join(lines[numbers[-1] : numbers[-1] + 1]).strip())
    if prints and not introduces_next and (first := printed_result(texts[0], quoted)):
        return "\n".join([first, *texts[1:]])
    return stated_result(" ".join(texts)) if not introduces_next else stated_result(texts[0])


def _prints(source: str) -> bool:
    return bool(re.search(r"\bp?print\(", source))


def _comments(source: str) -> dict[int, str]:
    return {line: comment[1:].strip() for line, comment in comments_at(source).items()}
