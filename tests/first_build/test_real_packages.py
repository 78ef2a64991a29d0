"""Installed packages go through all three layers, and come out as they went in."""

import ast
import inspect
from importlib import resources
from pathlib import Path

import pytest

from building import SeededModel


def syntax_tree(source):
    """Formatting re-indents docstrings."""
    tree = ast.parse(source)
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str(docstring))):
                node.value = ast.Constant(inspect.cleandoc(docstring).strip())
    return ast.dump(tree)


# Overloads and protocols; async and properties; tables of data; a state machine; per-system code.
@pytest.mark.parametrize("package", ["itsdangerous", "blinker", "mdurl", "h11", "shellingham"])
async def test_a_package_is_replayed_with_the_same_syntax_trees(build, package):
    root = Path(str(resources.files(package)))
    files = {file.relative_to(root.parent).as_posix(): file.read_text("utf-8") for file in root.rglob("*.py")}
    built = await build(SeededModel(files), f"# {package}\n\nA library.\n", run=False)
    assert (built.result.failures, built.repairs, built.result.exit_status) == ([], [], 0)
    assert [path for path in files if syntax_tree(built.files[path]) != syntax_tree(files[path])] == []
