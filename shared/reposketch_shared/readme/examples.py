"""Finding the examples in a README."""

import ast
import re
from collections.abc import Collection
from dataclasses import replace

from reposketch_shared import limits
from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.modules import imports_in
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import STRAIGHT_QUOTES, Block, Kind
from reposketch_shared.readme.claims import Claims
from reposketch_shared.readme.console import console_steps, is_inside
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.error_rules import ErrorRules
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.scripts import add_output, bound_names, free_names, python_steps

OUTPUT_INTRODUCTION = re.compile(
    r"(?i)(?:[\w']+,? ){0,4}(?:outputs?|prints?|results?|gives|produces|shows|salida|imprime|输出)"
    r"(?: is| this| the following)?[:：]?"
)
PROMPTS = ("$ ", ">>> ", "> python")
FILE_NAME = re.compile(r"[\w./-]*\w\.[a-z]{2,6}\b")
# An input is never code: a README's Python runs only as an example that calls the project.
NOT_INPUTS = (".py", ".pyc", ".pth", "pyproject.toml", "requirements.txt", "README.md", "README.rst")


def find_examples(readme: Readme, programs: Collection[str]) -> list[Example]:
    """`programs` are the project's top-level module and command names."""
    rules = ErrorRules(block.text for block in readme.blocks if block.kind is not Kind.CODE)
    claims, scripts = Claims(), _Scripts(programs)
    examples: list[Example] = []
    for index, block in enumerate(readme.blocks):
        _check_count(examples)
        if block.kind is not Kind.CODE:
            examples += claims.steps(block, scripts.variables)
            continue
        steps = console_steps(block, programs, rules) or scripts.calling_the_project(_steps_in(block))
        output = _output_after(readme.blocks[index + 1 : index + 3])
        if output and steps and steps[-1].kind is ExampleKind.PYTHON:
            add_output(steps, output)
        elif output and steps and steps[-1].expected is None:
            steps[-1] = rules.applied(replace(steps[-1], expected=output))
        examples += steps or _named_file(readme.blocks[index - 1], block, programs)
    _check_count(examples)
    if all(step.kind is ExampleKind.FILE for step in examples):
        return []
    return sorted(examples, key=lambda step: step.line)


def _check_count(examples: list[Example]) -> None:
    if len(examples) > limits.EXAMPLE_STEPS:
        raise BadInput(f"The README's examples have over {limits.EXAMPLE_STEPS:,} steps: move some to tests.")


class _Scripts:
    """Keeps the Python blocks that call the project, and the data that those blocks rely on."""

    def __init__(self, programs: Collection[str]) -> None:
        self._programs = programs
        self._unused: dict[str, Example] = {}
        """Data that no example has needed yet, by variable."""
        self.variables: set[str] = set()

    def calling_the_project(self, steps: list[Example]) -> list[Example]:
        known = _bound_by(steps)
        steps = [step for step in steps if not self._is_signature(step, known)]
        source = "\n".join(step.source for step in steps)
        if not steps or not parses(source):
            return []
        if not self._calls_the_project(source, steps):
            self._unused |= {name: s for s in steps if _is_data(s.source) for name in bound_names(s.source)}
            return []
        wanted = sorted(free_names(source) - self.variables)
        data = list(dict.fromkeys(self._unused[name] for name in wanted if name in self._unused))
        self.variables |= _bound_by(data + steps)
        return data + steps

    def _is_signature(self, step: Example, known: set[str]) -> bool:
        """`add(name, quantity=1)`, where nothing is called `name`."""
        match parse(step.source).body:
            case [ast.Expr(ast.Call(args=arguments))] if step.expected is None:
                names = {part.id for part in arguments if isinstance(part, ast.Name) and part.id.islower()}
                unknown = (name for name in names - known - self.variables if name not in self._unused)
                return any(map(free_names, unknown))
        return False

    def _calls_the_project(self, source: str, steps: list[Example]) -> bool:
        tree, free = parse(source), free_names(source)
        if any(imported.module.partition(".")[0] in self._programs for imported in imports_in(tree, "")):
            return True
        if all(
            isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom)
            for node in tree.body
        ):
            return False
        if free & self.variables or not free.isdisjoint(self._programs):
            return True
        states_a_result = "assert " in source or any(step.expected for step in steps)
        return any(name not in self._unused for name in free) and (states_a_result or _constructs(tree, free))


def _steps_in(block: Block) -> list[Example]:
    """Curly quotes are straightened only where they keep code from parsing: in a string they are data."""
    straight = block.text.translate(STRAIGHT_QUOTES)
    straightened = python_steps(replace(block, text=straight)) if straight != block.text else []
    return max(python_steps(block), [replace(step, block=block.id) for step in straightened], key=len)


def _bound_by(steps: list[Example]) -> set[str]:
    return {name for step in steps for name in bound_names(step.source)}


def _constructs(tree: ast.Module, free: set[str]) -> bool:
    """Whether the block starts like `cart = Cart()`, leaving out the import."""
    match tree.body[0]:
        case ast.Assign(value=ast.Call(ast.Name(name))):
            return name in free
    return False


def _is_data(source: str) -> bool:
    tree = parse(source)
    has_call = any(isinstance(node, ast.Call) for node in ast.walk(tree))
    return isinstance(tree.body[0], ast.Assign) and not has_call and not free_names(source)


def _output_after(following: tuple[Block, ...]) -> str | None:
    match following:
        case (Block(kind=Kind.CODE, language="output") as output, *_):
            return output.text
        case (Block(kind=Kind.PARAGRAPH) as introduction, Block(kind=Kind.CODE) as output):
            is_example = output.language in ("python", "py") or output.text.startswith(PROMPTS)
            if OUTPUT_INTRODUCTION.fullmatch(introduction.text) and not is_example:
                return output.text
    return None


def _named_file(introduction: Block, block: Block, programs: Collection[str]) -> list[Example]:
    """A block named by its first-line comment or by the sentence before it."""
    first_line, _, rest = block.text.partition("\n")
    if comment := re.fullmatch(rf"(?:#|//|--) (?i:file: |contents? of )?({FILE_NAME.pattern})", first_line):
        names, text = [comment[1]], rest
    else:
        sentence = "" if introduction.kind is Kind.CODE else re.split(r"(?<=\.) ", introduction.text)[-1]
        spans = re.findall(r"`([^`]+)`", sentence) or sentence.rstrip(":").split()
        names, text = [span for span in spans if FILE_NAME.fullmatch(span)], block.text
    if len(set(names)) != 1 or block.language in ("python", "py", "console", "bash", "sh", "shell"):
        return []
    name = names[0]
    is_packaged = re.split(r"[./]", name.removeprefix("src/"))[0] in programs and not re.fullmatch(
        r"\w+\.\w+", name
    )
    if is_packaged or name.endswith(NOT_INPUTS) or not is_inside(name) or text.startswith(PROMPTS):
        return []
    return [Example(ExampleKind.FILE, name, text + "\n", block.id, block.line)]
