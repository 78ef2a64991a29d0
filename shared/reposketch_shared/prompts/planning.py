"""A small model's tree. It lists the paths, and their names say which file builds on which."""

from collections.abc import Collection, Sequence

from reposketch_shared.code.modules import Import, is_python, module_name
from reposketch_shared.tree import Tree

PROGRAMS = ("__main__", "main", "run")
# Lowest first. A module with any other name stands at the empty rung.
RUNGS = (
    ("config", "constants", "settings", "errors", "exceptions"),
    ("db", "database", "extensions", "utils", "helpers"),
    ("model", "models", "schemas"),
    (),
    ("api", "gui", "routes", "ui", "views"),
    ("app", "cli", "server"),
    PROGRAMS,
)


def is_program(path: str, commands: Collection[str]) -> bool:
    return path in commands or _stem(path) in PROGRAMS


def layered(paths: Sequence[str], commands: Collection[str]) -> Tree:
    """A small model's import notes are noise, so each module imports all that stand below it."""
    modules = [path for path in paths if is_python(path) and not path.endswith("__init__.py")]
    rungs = {path: _rung("main" if path in commands else _stem(path)) for path in modules}
    return {
        path: tuple(Import(module_name(other)) for other in modules if rungs[other] < rungs.get(path, 0))
        for path in paths
    }


def _stem(path: str) -> str:
    return module_name(path).rpartition(".")[2]


def _rung(stem: str) -> int:
    return next((index for index, names in enumerate(RUNGS) if stem in names), RUNGS.index(()))
