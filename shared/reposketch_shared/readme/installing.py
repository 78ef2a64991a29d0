"""What a README says to install or clone, and the names that are never the project's."""

import re
import sys
from itertools import pairwise

from reposketch_shared.readme.blocks import Block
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
USED_MODULE = re.compile(r"(?m)(?:^(?:>>> )?(?:from(?= \S+ import)|import)|\bpython[\d.]* -m) (\w+)")
INSTALLING = re.compile(r"\b(?:(?:pip[3x]?|uv tool) install|(?:uv|poetry|pdm) add) ([^\n`#&|]+)")
EXTRAS = re.compile(r"""\[[\w,-]+\]|["']""")
FLAGS = ("-U", "--upgrade", "--user", "-q", "--pre")
"""Options of pip that take no value."""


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


def starts_a_script(readme: Readme) -> bool:
    return any(STARTS_A_PROGRAM.search(block.text) for block in readme.blocks)


def cloned_repositories(readme: Readme) -> set[str]:
    return {name for block in readme.blocks for name in CLONED.findall(block.text)}


def is_akin(one: str, other: str) -> bool:
    shorter, longer = sorted([squeezed(one), squeezed(other)], key=len)
    return shorter in longer


def is_distribution_of(distribution: str, module: str) -> bool:
    """`shop` may be published as python-shop or shop-cli."""
    parts = re.split(r"[-_]", distribution)
    forms = (distribution, "".join(parts[1:]), "".join(parts[:-1]))
    is_plug_in = len(parts) > 1 and module.lower() in OTHER_PEOPLES
    return bool(module) and squeezed(module) in map(squeezed, forms) and not is_plug_in


def offered_package(readme: Readme) -> str:
    """What is installed alone under "Installation" is the project, if the README uses nothing else."""
    texts = [block.text for block in readme.blocks]
    if cloned_repositories(readme) or starts_a_script(readme):
        return ""
    block = next(filter(_installed_by, readme.blocks), None)
    if not block or not block.section or not INSTALLATION.fullmatch(block.section[-1]):
        return ""
    names = {name for name in _installed_by(block) if name.lower() not in TOOLS}
    used = {root for text in texts for root in USED_MODULE.findall(text)} - OTHER_PEOPLES
    match [*names]:
        case [name] if name.lower() not in OTHER_PEOPLES and all(is_akin(name, root) for root in used):
            return name
    return ""


def squeezed(name: str) -> str:
    return re.sub(r"[-_]", "", name.lower())
