"""The size and the pylint score of a project, as in the paper's Table VII."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from pathlib import PurePosixPath

from reposketch.project.workspace import Workspace
from reposketch.tracker.recording import Statistics
from reposketch.verify.lint_score import pylint_score
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.functions import FunctionNode
from reposketch_shared.code.modules import is_python
from reposketch_shared.errors import BadInput
from reposketch_shared.paths import PACKAGING_FILES
from reposketch_shared.tree import TREE_PATH

CODE_SUFFIXES = (".py", ".html", ".jinja", ".j2", ".sql")
"""Not JavaScript or CSS, where one copied library would outweigh the whole project."""


def is_code(path: str) -> bool:
    """Prose and data are not, nor what a build computes and a control group would not write."""
    return path.endswith(CODE_SUFFIXES) and path not in PACKAGING_FILES


def is_followed(path: str) -> bool:
    return is_code(path) or path == TREE_PATH


async def followed_files(workspace: Workspace) -> dict[str, str]:
    files = {}
    for path in filter(is_followed, [*await workspace.paths(), TREE_PATH]):
        with suppress(BadInput):  # One unreadable file must not cost a participant their recording.
            if document := await workspace.read(path):
                files[path] = document.text
    return files


def project_statistics(files: Mapping[str, str]) -> Statistics:
    """Of the Python files."""
    code = {path: text for path, text in files.items() if is_code(path) and is_python(path)}
    nodes = [node for tree in Snapshot(code).trees.values() for node in ast.walk(tree)]
    return Statistics(
        directories=len({folder for path in code for folder in PurePosixPath(path).parents[:-1]}),
        files=len(code),
        lines=sum(len(text.splitlines()) for text in code.values()),
        classes=sum(isinstance(node, ast.ClassDef) for node in nodes),
        functions=sum(isinstance(node, FunctionNode) for node in nodes),
        pylint=pylint_score(code),
    )
