"""The ways to start the project that a README shows."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from reposketch_shared import limits
from reposketch_shared.code.modules import module_name
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import PYTHON_LANGUAGES, SHELL_LANGUAGES, Block, Kind
from reposketch_shared.readme.commands import RUN_BY_PYTHON, RUNNERS, script_of
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.installing import OTHER_PEOPLES, is_akin
from reposketch_shared.readme.naming import Names
from reposketch_shared.readme.outsiders import USUAL_PROGRAMS, Outsiders
from reposketch_shared.readme.sentences import SPAN

FIRST_WORD = re.compile(
    rf"^(?:\$ |(?![A-Z]))(?:{RUNNERS.pattern})?(\w[\w-]*)(?: +[^\s=(|]| +\| [a-z]|$)", re.MULTILINE
)
INTO_A_SUBFOLDER = re.compile(r"(?m)^(?:\$ )?cd \S*[/\\](?!src\b)(\w[\w-]*)/?$")
"""The scripts that are started there do not lie where their bare names say."""
NO_COMMAND_LANGUAGES = (PYTHON_LANGUAGES - SHELL_LANGUAGES) | {"yaml", "yml", "toml", "json", "ini"}


@dataclass(frozen=True)
class Command:
    """A way to start the project."""

    path: str
    blocks: tuple[Block, ...]
    script: str = ""
    """Its name once installed, if the README calls it so."""


def first_words(block: Block) -> list[str]:
    is_shell = block.kind is Kind.CODE and block.language in SHELL_LANGUAGES
    return FIRST_WORD.findall(block.text) if is_shell else []


def find_commands(
    readme: Readme, names: Names, known: Collection[str], outsiders: Outsiders
) -> tuple[Command, ...]:
    """`known` are the paths that the README names."""
    blocks: dict[str, list[Block]] = {}
    scripts = {}
    own = {names.module, *(module_name(path).partition(".")[0] for path in known)}
    source = "src/" if any(path.startswith(f"src/{names.module}/") for path in known) else ""
    for block in (block for block in readme.blocks if block.language not in NO_COMMAND_LANGUAGES):
        text = block.text if block.kind is Kind.CODE else "\n".join(SPAN.findall(block.text))
        paths = []
        moves = (cd.end() for cd in INTO_A_SUBFOLDER.finditer(text) if not is_akin(cd[1], names.module))
        elsewhere = next(moves, len(text))
        for call in RUN_BY_PYTHON.finditer(text):
            file, module = script_of(call), (call["module"] or "").rstrip(".")
            is_elsewhere = call["script"] and call.start() > elsewhere
            is_fed = call["script"] and text.endswith("| ", 0, call.start())
            is_readers = file in outsiders or (is_fed and names.is_imported and file not in USUAL_PROGRAMS)
            is_elsewhere = is_elsewhere or (call["script"] and outsiders.is_not_installed(file))
            if file == "setup.py" or is_elsewhere or (file not in known and is_readers):
                continue
            if call["script"]:
                paths.append(file)
            # The README of a library may show other people's modules being started.
            elif root := module.partition(".")[0]:
                is_ours = (
                    root in own if names.is_imported or names.is_published else root not in OTHER_PEOPLES
                )
                paths += [_main_of(module, source, known)] * is_ours
        words = first_words(block)
        if called := [word for word in words if word.replace("-", "_") in names.commands]:
            paths.append(_main_of(names.module, source, {*known, *blocks}))
            scripts[paths[-1]] = called[0]
        scripts |= {f"{word}.py": word for word in words if f"{word}.py" in blocks}
        for path in dict.fromkeys(paths):
            blocks.setdefault(path, []).append(block)
    if len(blocks) > limits.README_PROGRAMS:
        raise BadInput(f"The README starts over {limits.README_PROGRAMS} programs: split the project.")
    return tuple(Command(path, tuple(shown), scripts.get(path, "")) for path, shown in blocks.items())


def _main_of(module: str, source: str, known: Collection[str]) -> str:
    """The file that `python -m` runs."""
    stem = source + module.replace(".", "/")
    is_package = f"{stem}/__main__.py" in known or ("." not in module and f"{stem}.py" not in known)
    return f"{stem}/__main__.py" if is_package else f"{stem}.py"
