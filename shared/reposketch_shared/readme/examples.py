"""Finding the examples in a README."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from reposketch_shared import limits
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.claims import Claims
from reposketch_shared.readme.commands import RUN_BY_PYTHON, script_of
from reposketch_shared.readme.console import NEARBY, console_steps, is_inside
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.error_rules import ErrorRules
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.outsiders import readers_scripts
from reposketch_shared.readme.relevance import Relevance, steps_in
from reposketch_shared.readme.scripts import add_output

OUTPUT_INTRODUCTION = re.compile(
    r"(?i)(?:[\w']+,? ){0,4}(?:outputs?|prints?|results?|gives|produces|shows|salida|imprime|输出)"
    r"(?: is| this| the following)?[:：]?"
)
AFTERWARDS = re.compile(r"(?i)\b(?:now|then|after|result|out|creat|generat|produc|writ|sav|will)")
PROMPTS = ("$ ", ">>> ", "> python")
FILE_NAME = re.compile(r"[\w./-]*\w\.[a-z]{2,6}\b")
# A README's Python runs only where it calls the project, so no other code is taken as an input.
CODE_SUFFIXES = (".py", ".pyc", ".pth", ".sh", ".bat", ".ps1")
NOT_INPUTS = (*CODE_SUFFIXES, "pyproject.toml", "requirements.txt", "README.md", "README.rst")
INSTALLED_FILE = re.compile(r"'?/\S*/site-packages/\S*")
IMPORTED = re.compile(r"(?m)^(?:from|import) (\w+)")
HELP = re.compile(r" (?:-h|--help)$")
MOMENT = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[.,]\d{3}")


def find_examples(readme: Readme, programs: Collection[str], names: Collection[str] = ()) -> list[Example]:
    """`programs` are the project's top-level modules and commands, and `names` its functions and classes."""
    rules = ErrorRules(block.text for block in readme.blocks if block.kind is not Kind.CODE)
    claims, scripts = Claims(), Relevance(programs, names)
    shown = [(name, block) for name, block in readers_scripts(readme, programs) if name not in programs]
    startable = {*programs, *(name.removesuffix(".py") for name, _ in shown)}
    examples: list[Example] = []
    for index, block in enumerate(readme.blocks):
        _check_count(examples)
        if block.kind is not Kind.CODE:
            examples += claims.steps(block, scripts.variables)
            continue
        commands = console_steps(block, startable, rules)
        steps = commands or scripts.calling_the_project(steps_in(block))
        output = _output_after(readme.blocks[index + 1 : index + 3])
        if output and steps and steps[-1].kind is ExampleKind.PYTHON:
            add_output(steps, output)
        elif output and steps and steps[-1].expected is None:
            steps[-1] = rules.applied(replace(steps[-1], expected=output))
        if commands:
            examples += _scripts_started(commands, shown)
        else:
            steps += scripts.mistyped(block, steps, has_output=bool(output))
        introduction = readme.blocks[index - 1]
        files = [] if steps else _named_file(introduction, block, programs)
        examples += steps or [_in_time(file, introduction, examples) for file in files]
    _check_count(examples)
    if all(step.kind is ExampleKind.FILE for step in examples):
        return []
    return sorted(_repeatable(examples), key=lambda step: (step.line, step.kind is not ExampleKind.FILE))


def _repeatable(examples: list[Example]) -> Iterator[Example]:
    """Without the results that a right program need not repeat, and with no script started twice."""
    files = "\n".join(step.expected or "" for step in examples if step.kind is ExampleKind.FILE)
    given = any(map(MOMENT.search, [files, *(step.source for step in examples)]))
    for step in examples:
        shown, is_command = step.expected or "", step.kind is ExampleKind.COMMAND
        # The wording and width of a help screen are those of a library's version.
        is_usage = is_command and HELP.search(step.source) and re.match(r"(?i)\s*usage:", shown)
        is_help = is_usage or (step.source.startswith("help(") and shown.startswith("Help on "))
        is_logged = is_command and not given and MOMENT.search(shown)
        is_installed = INSTALLED_FILE.fullmatch(shown) and "site-packages" not in step.source
        if step.kind is not ExampleKind.FILE and (is_help or is_logged or is_installed):
            yield replace(step, expected=None, exit_status=0 if is_help else step.exit_status)
        elif not (step.source.startswith("if __name__") and step.source in files):
            yield step


def _check_count(examples: list[Example]) -> None:
    if len(examples) > limits.EXAMPLE_STEPS:
        raise BadInput(f"The README's examples have over {limits.EXAMPLE_STEPS:,} steps: move some to tests.")


def _scripts_started(commands: list[Example], shown: list[tuple[str, Block]]) -> list[Example]:
    """The reader's own scripts that the commands need, as last shown before them, or else first after."""
    first = commands[0]
    started = {script_of(call) for step in commands for call in RUN_BY_PYTHON.finditer(step.source)}
    started.update(word for step in commands for word in step.source.split())
    texts: dict[str, str] = {}
    for name, block in shown:
        if block.line < first.line or name not in texts:
            texts[name] = block.text + "\n"
    used = [text for name, text in texts.items() if name in started]
    started.update(f"{module}.py" for text in used for module in IMPORTED.findall(text))
    saved = (name for name in texts if name in started)
    return [Example(ExampleKind.FILE, name, texts[name], first.block, first.line) for name in saved]


def _in_time(file: Example, introduction: Block, earlier: list[Example]) -> Example:
    """The input of a command may be shown right after it, as "where `a.csv` holds"."""
    last = earlier[-1] if earlier else None
    is_input = last and last.kind is ExampleKind.COMMAND and file.source in last.source.split()
    is_new = not any(
        step.kind is ExampleKind.FILE and step.source == file.source for step in earlier[-NEARBY:]
    )
    if last and is_input and is_new and not AFTERWARDS.search(introduction.text) and ">" not in last.source:
        return replace(file, line=last.line)
    return file


def _output_after(following: tuple[Block, ...]) -> str | None:
    match following:
        case (Block(kind=Kind.CODE, language="output") as output, *_):
            return output.text
        case (Block(kind=Kind.PARAGRAPH) as introduction, Block(kind=Kind.CODE) as output):
            is_code = output.language in ("python", "py") and not output.text.startswith(("[", "{"))
            is_example = is_code or output.text.startswith(PROMPTS)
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
