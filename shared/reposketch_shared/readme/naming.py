"""Which of the names that a README imports, installs and runs is the project's own."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile

from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import Readme

# Names that READMEs import or run without being the project.
OTHER_PEOPLES = sys.stdlib_module_names | set(
    re.findall(
        r"\w+",
        "pip pipx pytest build twine flask django fastapi uvicorn gunicorn streamlit numpy np pandas pd "
        "scipy matplotlib plt torch sklearn requests httpx yaml PIL cv2 pygame sqlalchemy pydantic click "
        "typer rich self mypy ruff black tox coverage virtualenv setup PyInstaller torchrun nox pylint "
        "flake8 python python3 git docker make uv poetry conda npm curl easy_install",
    )
)
INSTALLING = re.compile(r"\bpip3? install ([^\n`#&|]+)")
FLAGS = ("-U", "--upgrade", "--user", "-q", "--pre")
"""Options of pip that take no value."""
INTRODUCTION = re.compile(r"\W*(\w+)`? is (?:an?|the) ")
SHORTEST_PART = 4


@dataclass(frozen=True)
class Names:
    module: str
    """What the project is imported as. It may be a title that nothing imports."""
    commands: tuple[str, ...]
    """What it may be started as, once installed, with `_` for `-`."""


def find_names(readme: Readme, imported: Iterable[str], started: set[str]) -> Names:
    """`imported` are the examples' top-level modules, and `started` the first words of commands."""
    title = re.sub(r"\W+", "_", re.split(r":| [-–—] ", readme.title)[0].lower()).strip("_")
    roots = list(dict.fromkeys(imported))
    same = [root for root in roots if _squeezed(root) == _squeezed(title)]
    akin = [root for root in roots if root not in OTHER_PEOPLES and _is_part_of(root, title)]
    akin = sorted(akin, key=len, reverse=True) or [root for root in roots if root.lower() == _subject(readme)]
    module = next(iter(same or akin), title)
    commands = [name for name in (title, module) if name in started]
    # "Docker helper" does not make `docker` its own, so a shortened name needs a published package.
    published = {_squeezed(name) for name in installed_packages(readme)}
    short = (name for name in sorted(started - OTHER_PEOPLES) if _is_part_of(name, title))
    commands = commands or [name for name in short if published & {_squeezed(name), _squeezed(title)}]
    return Names(module if same or akin or not commands else commands[0], tuple(commands))


def installed_packages(readme: Readme) -> list[str]:
    """What the README says to install with pip."""
    words = [
        word for block in readme.blocks for line in INSTALLING.findall(block.text) for word in line.split()
    ]
    return [
        word
        for before, word in pairwise(["", *words])
        if re.fullmatch(r"[A-Za-z][\w-]*", word) and (before[:1] != "-" or before in FLAGS)
    ]


def is_akin(one: str, other: str) -> bool:
    shorter, longer = sorted([_squeezed(one), _squeezed(other)], key=len)
    return shorter in longer


def _subject(readme: Readme) -> str:
    """Where the title is a logo or a slogan, the opening says "Shop is a ..."."""
    opening = takewhile(lambda block: block.kind is not Kind.CODE, readme.blocks)
    return next((said[1].lower() for block in opening if (said := INTRODUCTION.match(block.text))), "")


def _is_part_of(name: str, title: str) -> bool:
    """As `kanban` is of "kanban-python", and `records` of "The Records project"."""
    name = name.lower()
    is_start = _squeezed(title).startswith(_squeezed(name))
    return len(name) >= SHORTEST_PART and (is_start or f"_{name}_" in f"_{title}_")


def _squeezed(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
