"""A folder of repositories, and the files of each that count."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path, PurePosixPath

from reposketch.project.readme_file import readme_among
from reposketch.project.workspace import DiskWorkspace
from reposketch.verify.snapshot import is_test_code
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import digest
from reposketch_shared.errors import BadInput
from reposketch_shared.paths import refusal
from reposketch_shared.tree import Tree, tree_of
from reposketch_training.evaluation.tasks import chosen_names

PYTHON = "Python"
SUFFIXES = {
    PYTHON: (".py",),
    "Java": (".java",),
    "C++": (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".h"),
    "Go": (".go",),
}
OTHER_TESTS = ("_test.go", "Test.java", "Tests.java", "_test.cc", "_test.cpp")

Files = dict[str, str]


class Difficulty(StrEnum):
    EASY = "easy"
    MEDIUM = "medium"
    HARD = "hard"


FILES_AND_LINES_ABOVE = {Difficulty.HARD: (10, 2500), Difficulty.MEDIUM: (5, 500)}


@dataclass(frozen=True)
class Reference:
    folder: Path
    readme: str
    readme_name: str
    """Its ending says how to read it."""
    language: str
    files: Files
    """Those that count."""
    tests: Files

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def writable(self) -> Files:
        """Without those that no build may write, such as setup.py."""
        return {path: text for path, text in self.files.items() if not refusal(path)}

    @cached_property
    def fingerprint(self) -> str:
        return digest(self.readme, *(part for item in (self.files | self.tests).items() for part in item))

    @cached_property
    def tree(self) -> Tree:
        return tree_of(self.files)


def find_folders(folder: Path, only: Sequence[str] = ()) -> list[Path]:
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder: pass the one that has a sub-folder for each repository.")
    found = {
        sub.name: sub for sub in sorted(folder.resolve().iterdir()) if sub.is_dir() and sub.name[0] != "."
    }
    if not any(map(_readme_in, found.values())):
        raise BadInput(f"{folder} holds no repository: give each a sub-folder with a README.md and its code.")
    return [found[name] for name in chosen_names(list(found), only, "repository")]


def read_reference(folder: Path) -> Reference:
    file = _readme_in(folder)
    if not file or not (readme := asyncio.run(DiskWorkspace(folder).read(file.name))):
        raise BadInput("It has no README.md: add one.")
    paths = listed_paths(folder)
    sizes = Counter({name: sum(path.endswith(ends) for path in paths) for name, ends in SUFFIXES.items()})
    language = sizes.most_common(1)[0][0]
    files = read_texts(folder, [path for path in paths if counts(path, language)])
    if not sources(files, language):
        raise BadInput(f"It has no code in any of {', '.join(SUFFIXES)}.")
    tests = read_texts(folder, [path for path in paths if is_python(path) and is_test_code(path)])
    return Reference(folder, readme.text.replace("\r\n", "\n"), file.name, language, files, tests)


def listed_paths(folder: Path) -> list[str]:
    """Without hidden and ignored files, virtual environments, and links that lead out of the folder."""
    return asyncio.run(DiskWorkspace(folder).paths()) if folder.is_dir() else []


def read_texts(folder: Path, paths: Sequence[str]) -> Files:
    return {path: (folder / path).read_text("utf-8-sig", "ignore") for path in paths}


def counts(path: str, language: str) -> bool:
    """As in the paper's trees: source files and shell scripts, but no tests."""
    is_test = is_test_code(path) or path.endswith(OTHER_TESTS) or "/src/test/" in f"/{path}"
    return PurePosixPath(path).suffix in (*SUFFIXES[language], ".sh") and not is_test


def sources(files: Mapping[str, str], language: str) -> Files:
    return {path: text for path, text in files.items() if path.endswith(SUFFIXES[language])}


def difficulty(files: int, lines: int) -> Difficulty:
    for level, (most_files, most_lines) in FILES_AND_LINES_ABOVE.items():
        if files > most_files or lines > most_lines:
            return level
    return Difficulty.EASY


def _readme_in(folder: Path) -> Path | None:
    name = readme_among(file.name for file in folder.iterdir() if file.is_file())
    return folder / name if name else None
