"""How paths, module names and import statements relate."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

BLOCK_FIELDS = ("body", "handlers", "cases", "orelse", "finalbody")
"""The fields in which a syntax tree holds statements."""
BLOCKS_OF = {
    kind: [field for field in BLOCK_FIELDS if field in getattr(kind, "_fields", ())]
    for kind in (ast.Module, ast.ExceptHandler, ast.match_case, *ast.stmt.__subclasses__())
}


@dataclass(frozen=True, order=True)
class Import:
    """`from module import name`, or `import module` when there is no name. The module is absolute."""

    module: str
    name: str = ""

    def __str__(self) -> str:
        return f"from {self.module} import {self.name}" if self.name else f"import {self.module}"


def is_python(path: str) -> bool:
    return path.endswith(".py")


def module_name(path: str) -> str:
    return path.removeprefix("src/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def module_paths(paths: Iterable[str]) -> dict[str, str]:
    """The path of each module, by name. It is shared between callers, so never change it."""
    return _module_paths(tuple(paths))


@lru_cache(maxsize=8)
def _module_paths(paths: tuple[str, ...]) -> dict[str, str]:
    return {module_name(path): path for path in paths if is_python(path)}


def imports_in(tree: ast.AST, path: str) -> Iterator[Import]:
    """Every import under `tree`, which is part of the file at `path`."""
    for node in _statements_in(tree):
        if type(node) is ast.Import:
            yield from (Import(alias.name) for alias in node.names)
        elif type(node) is ast.ImportFrom:
            package = path.removeprefix("src/").split("/")[: -node.level] if node.level else []
            module = ".".join(filter(None, [*package, node.module]))
            yield from (Import(module, alias.name) for alias in node.names if module)


def inner_statements(node: ast.AST) -> list[ast.AST]:
    """Those directly inside it. A handler and a case count as statements."""
    return [child for block in _blocks(node) for child in block]


def blocks_in(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    """Every row of statements under `tree`."""
    blocks = (block for node in _statements_in(tree) for block in _blocks(node))
    return (block for block in blocks if block and isinstance(block[0], ast.stmt))


def _statements_in(tree: ast.AST) -> list[ast.AST]:
    """As `ast.walk`, which spends nearly all its time in expressions."""
    found = [tree]
    for node in found:
        for field in BLOCKS_OF.get(type(node), ()):
            found += getattr(node, field)
    return found


def _blocks(node: ast.AST) -> list[Any]:
    return [getattr(node, field) for field in BLOCKS_OF.get(type(node), ())]


def imported_path(imported: Import, modules: dict[str, str]) -> str | None:
    """The project's file that an import reads, given `module_paths`."""
    return modules.get(f"{imported.module}.{imported.name}") or modules.get(imported.module)
