"""Recognises code that has been seen before, whatever its layout, comments, docstrings and function names."""

import ast
import asyncio
import re
from collections.abc import Iterable, Iterator, Set
from pathlib import Path

from pydantic import RootModel

from reposketch.project.readme_file import is_readme
from reposketch.project.workspace import DiskWorkspace
from reposketch_shared.code.functions import functions, parse, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import digest
from reposketch_shared.errors import BadInput
from reposketch_training.datasets.json_lines import read_rows
from reposketch_training.datasets.repository import text_of
from reposketch_training.datasets.sources import repositories_in

SHORTEST_BODY = 100
"""Characters. Shorter bodies are written alike by chance."""
SHORTEST_FILE = 400

Prints = frozenset[str]


def code_prints(source: str) -> Prints:
    """One for each function that is long enough, or else one for a long file."""
    if not parses(source):
        return frozenset()
    bodies = (ast.unparse(ast.Module(function.statements, [])) for function in functions(source).values())
    try:
        if prints := frozenset(digest(body) for body in bodies if len(body) >= SHORTEST_BODY):
            return prints
        whole = ast.unparse(parse(source))
    except ValueError:  # Python will not write out a huge integer.
        whole = source
    return frozenset([digest(whole)] if len(whole) >= SHORTEST_FILE else [])


def readme_print(readme: str) -> str:
    return digest(*re.findall(r"\w+", readme.lower()))


def share_known(prints: Set[str], known: Set[str]) -> float:
    return len(prints & known) / len(prints) if prints else 0


def benchmark_prints(paths: Iterable[Path]) -> Prints:
    """Each path is a repository, a folder of them, or a JSON Lines file of tasks."""
    prints: set[str] = set()
    for path in paths:
        if path.is_dir():
            for folder in repositories_in(path):
                prints |= asyncio.run(_repository_prints(DiskWorkspace(folder)))
        else:
            for task in read_rows(path, RootModel[dict[str, object]]):
                prints.update(*map(code_prints, _programs(task.root)))
        if not prints:
            raise BadInput(f"{path} holds no README and no Python function to exclude: check the path.")
    return frozenset(prints)


async def _repository_prints(workspace: DiskWorkspace) -> set[str]:
    prints: set[str] = set()
    for path in await workspace.paths():
        if (is_python(path) or is_readme(path)) and (text := await text_of(workspace, path)):
            prints |= code_prints(text) if is_python(path) else {readme_print(text)}
    return prints


def _programs(task: dict[str, object]) -> Iterator[str]:
    """In some benchmarks a solution is only the continuation of the prompt."""
    for text in (value for value in task.values() if isinstance(value, str)):
        yield f"{task.get('prompt', '')}{text}" if text[:1].isspace() and not parses(text) else text
