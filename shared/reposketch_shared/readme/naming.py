"""Which of the names that a README imports, installs and runs is the project's own."""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, takewhile

from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.document import Readme

TOOLS = set(
    re.findall(
        r"\w+",
        "pip pipx pytest build twine mypy ruff black tox coverage virtualenv setup setuptools wheel nox "
        "PyInstaller pyinstaller torchrun pylint flake8 python python3 git docker make uv poetry pipenv pdm "
        "pyright basedpyright sphinx mkdocs hatch conda npm curl easy_install",
    )
)
"""What READMEs install and run to work on a project."""
LIBRARIES = re.findall(
    r"\w+",
    "flask django fastapi uvicorn gunicorn streamlit numpy np pandas pd scipy matplotlib plt torch sklearn "
    "requests httpx yaml PIL cv2 pygame sqlalchemy pydantic click typer rich self",
)
OTHER_PEOPLES = {*sys.stdlib_module_names, *TOOLS, *LIBRARIES}
"""Names that READMEs import or run without being the project."""
SYSTEM_PROGRAMS = set(
    re.findall(
        r"\w+",
        "apt awk bash brew cat cd chmod cmake cp cut date diff dnf du echo env export file find gcc grep "
        "head jq less ls man mkdir more mv mysql node printf ps psql pwd rm sed set sh sort source sqlite3 "
        "ssh sudo tail tar time touch tree type uniq unzip vim wc wget which xargs xxd yum",
    )
)
CLONED = re.compile(r"\bgit clone \S+/([\w.-]+?)(?:\.git)?(?![\w./-])")
INSTALLATION = re.compile(r"(?i)\W*(?:how to )?install(?:ation|ing)?\W*")
STARTS_A_PROGRAM = re.compile(r"\bpython[\d.]* +(?!setup\.py)\w+\.py\b")
STAND_IN = re.compile(r"(?i)(some|my|your)[-_]?(package|project|library|module|app)")
INSTALLING = re.compile(r"\b(?:(?:pip[3x]?|uv tool) install|(?:uv|poetry|pdm) add) ([^\n`#&|]+)")
EXTRAS = re.compile(r"""\[[\w,-]+\]|["']""")
FLAGS = ("-U", "--upgrade", "--user", "-q", "--pre")
"""Options of pip that take no value."""
INTRODUCTION = re.compile(r"\W*(\w+)`? is (?:an?|the) ")
VERSION = re.compile(r" v(?:ersion)? ?\d[\d.]*$")
ANNOUNCED = re.compile(
    r"(?im)^ *usage: +([\w-]+) |^([\w-]+) \[-h\]|`([\w-]+)` (?:command|utility|executable|CLI)\b"
)
ANSWERED = re.compile(r"(?m)^\$ ([\w-]+) .*\n[^$\n]")
SHORTEST_PART = 4


@dataclass(frozen=True)
class Names:
    module: str
    """What the project is imported as. It may be a title that nothing imports."""
    commands: tuple[str, ...]
    """What it may be started as, once installed, with `_` for `-`."""
    is_imported: bool
    is_published: bool
    """Whether the README says to install it by name. Its readers then get its packages, and nothing else."""


def find_names(readme: Readme, imported: Iterable[str], started: set[str]) -> Names:
    """`imported` are the examples' top-level modules, and `started` the first words of commands."""
    title, subject = _title(readme), _subject(readme)
    published = [_squeezed(name) for name in installed_packages(readme)]
    roots = list(dict.fromkeys(imported))
    same = [root for root in roots if _squeezed(root) == _squeezed(title)]
    akin = [root for root in roots if root not in OTHER_PEOPLES and _is_part_of(root, title)]
    # "Events for Starlette" is the `sse_starlette` that it installs.
    akin += [
        root for root in roots if [_squeezed(root)] == published[:1] and any(name in root for name in akin)
    ]
    akin = sorted(akin, key=len, reverse=True) or [root for root in roots if root.lower() == subject]
    # Under a title that is a slogan, it is what is published and then run, or both imported and run.
    akin = akin or [subject] * (subject in started and subject in published)
    akin = akin or [root for root in roots if root in started - OTHER_PEOPLES]
    akin = akin or [root for root in roots if _squeezed(root) == _squeezed(_offered(readme))]
    module = next(iter(same or akin), title)
    commands = [name for name in (title, module) if name in started]
    # "Docker helper" does not make `docker` its own, so a shortened name needs a published package.
    short = (name for name in sorted(started - OTHER_PEOPLES) if _is_part_of(name, title))
    commands = commands or [name for name in short if {_squeezed(name), _squeezed(title)} & {*published}]
    commands = commands or _unlike_the_title(readme, started, is_library=bool(roots))
    module = module if same or akin or not commands else commands[0]
    is_published = any(_is_distribution_of(name, module) for name in installed_packages(readme))
    return Names(module, tuple(commands), module in roots, is_published)


def installed_packages(readme: Readme) -> list[str]:
    """What the README says to install with pip."""
    return [name for block in readme.blocks for name in _installed_by(block)]


def _installed_by(block: Block) -> list[str]:
    words = [word for line in INSTALLING.findall(block.text) for word in EXTRAS.sub("", line).split()]
    return [
        word
        for before, word in pairwise(["", *words])
        if re.fullmatch(r"[A-Za-z][\w-]*", word) and (before[:1] != "-" or before in FLAGS)
    ]


def needed_packages(readme: Readme, programs: Iterable[str]) -> list[str]:
    """What it says to install, apart from tools and from the project itself under any of its names."""
    subject = {_subject(readme)} - {*LIBRARIES}
    own = set(map(_squeezed, [_title(readme), *programs, *subject, *cloned_repositories(readme)]))
    installed = [name for name in installed_packages(readme) if not STAND_IN.fullmatch(name)]
    if own.isdisjoint(map(_squeezed, installed)):
        installed = [name for name in installed if not any(_is_distribution_of(name, each) for each in own)]
        installed = [name for name in installed if name != _offered(readme)]
    return [name for name in installed if name.lower() not in TOOLS and _squeezed(name) not in own]


def cloned_repositories(readme: Readme) -> set[str]:
    return {name for block in readme.blocks for name in CLONED.findall(block.text)}


def is_akin(one: str, other: str) -> bool:
    shorter, longer = sorted([_squeezed(one), _squeezed(other)], key=len)
    return shorter in longer


def _is_distribution_of(distribution: str, module: str) -> bool:
    """`shop` may be published as python-shop or shop-cli."""
    parts = re.split(r"[-_]", distribution)
    forms = (distribution, "".join(parts[1:]), "".join(parts[:-1]))
    is_plug_in = len(parts) > 1 and module.lower() in OTHER_PEOPLES
    return bool(module) and _squeezed(module) in map(_squeezed, forms) and not is_plug_in


def _offered(readme: Readme) -> str:
    """What is installed alone under "Installation" is the project, unless that runs from a clone."""
    texts = [block.text for block in readme.blocks]
    if cloned_repositories(readme) or any(STARTS_A_PROGRAM.search(text) for text in texts):
        return ""
    block = next(filter(_installed_by, readme.blocks), None)
    if not block or not block.section or not INSTALLATION.fullmatch(block.section[-1]):
        return ""
    first, *others = dict.fromkeys(_installed_by(block))
    return "" if others or first.lower() in OTHER_PEOPLES else first


def _unlike_the_title(readme: Readme, started: set[str], *, is_library: bool) -> list[str]:
    """A command that the README presents as one, or else the only one whose answers it shows."""
    texts, unknown = [block.text for block in readme.blocks], started - OTHER_PEOPLES - SYSTEM_PROGRAMS
    if any(map(STARTS_A_PROGRAM.search, texts)) and not is_library:
        return []
    announced = ["".join(found) for text in texts for found in ANNOUNCED.findall(text)]
    answered = Counter(word for text in texts for word in ANSWERED.findall(text) if not is_library)
    words = [*announced, _offered(readme), *(word for word, count in answered.most_common() if count > 1)]
    return [name for word in words if (name := word.replace("-", "_")) in unknown][:1]


def _title(readme: Readme) -> str:
    name = VERSION.sub("", re.split(r":| [-–—] ", re.sub(r"^README\W+", "", readme.title))[0])
    return re.sub(r"\W+", "_", name.lower()).strip("_")


def _subject(readme: Readme) -> str:
    """Where the title is a logo or a slogan, the opening says "Shop is a ..."."""
    opening = takewhile(lambda block: block.kind is not Kind.CODE, readme.blocks)
    return next((said[1].lower() for block in opening if (said := INTRODUCTION.match(block.text))), "")


def _is_part_of(name: str, title: str) -> bool:
    """As `kanban` is of "kanban-python", and `records` of "The Records project"."""
    name = name.lower()
    is_start = _squeezed(title).startswith(_squeezed(name))
    is_word = f"_{name}_" in f"_{title}_"
    return len(name) >= SHORTEST_PART - is_word and (is_start or is_word)


def _squeezed(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
