"""A task is a folder with a README, which the generator sees, and hidden tests, which it does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from reposketch_shared.errors import BadInput

README = "README.md"
HIDDEN_TESTS = "test_acceptance.py"


@dataclass(frozen=True)
class Task:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def readme(self) -> Path:
        return self.folder / README

    @property
    def tests(self) -> Path:
        return self.folder / HIDDEN_TESTS


def find_tasks(folder: Path, only: Sequence[str] = ()) -> list[Task]:
    tasks = [Task(tests.parent) for tests in sorted(folder.resolve().glob(f"*/{HIDDEN_TESTS}"))]
    if not tasks:
        raise BadInput(f"{folder} holds no task: give each a sub-folder with {README} and {HIDDEN_TESTS}.")
    names = chosen_names([task.name for task in tasks], only, "task")
    chosen = [task for task in tasks if task.name in names]
    for task in chosen:
        if not task.readme.is_file():
            raise BadInput(f"{task.folder} has hidden tests but no {README}: add one.")
    return chosen


def chosen_names(names: Sequence[str], only: Sequence[str], kind: str) -> list[str]:
    for pattern in only:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise BadInput(f"No {kind} matches {pattern!r}: choose from {', '.join(names)}.")
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in only or ["*"])]
