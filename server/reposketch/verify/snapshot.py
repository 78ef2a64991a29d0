"""The project's files as one round of checks sees them."""

import ast
import shutil
import sys
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path, PureWindowsPath

from reposketch_shared.code.distributions import canonical, distribution_of, own_names, third_party_modules
from reposketch_shared.code.functions import Function, FunctionId, function_at, hold_parsed, parse, parses
from reposketch_shared.code.modules import is_python, module_paths
from reposketch_shared.code.units import digest
from reposketch_shared.errors import BadInput

README_TESTS = "tests/test_readme.py"
MANY_MODULES = 25
"""With fewer, importing each from the start in every round takes well under a second."""


class Snapshot:
    def __init__(self, files: Mapping[str, str], assets: Mapping[str, Path] = {}) -> None:
        self.files = {path: text for path, text in files.items() if path != README_TESTS}
        self.assets = assets
        self.paths = {*self.files, *assets}

    def hold_trees(self) -> None:
        """The checks read every file several times."""
        hold_parsed(text for path, text in self.files.items() if is_python(path))

    @cached_property
    def digests(self) -> dict[str, str]:
        return {path: digest(text) for path, text in self.files.items()}

    @cached_property
    def trees(self) -> dict[str, ast.Module]:
        """The Python files that parse."""
        return {path: parse(text) for path, text in self.files.items() if is_python(path) and parses(text)}

    @cached_property
    def bindings(self) -> list[ast.AST]:
        """Every class, every function and every target of an assignment."""
        return [
            node
            for tree in self.trees.values()
            for node in ast.walk(tree)
            if isinstance(node, ast.ClassDef | ast.FunctionDef)
            or isinstance(getattr(node, "ctx", None), ast.Store)
        ]

    @cached_property
    def modules(self) -> dict[str, str]:
        """The path of each module that is not a test, by name."""
        return module_paths(path for path in self.files if not is_test_code(path))

    @property
    def is_large(self) -> bool:
        return len(self.modules) >= MANY_MODULES

    @cached_property
    def own_names(self) -> set[str]:
        return own_names(self.files)

    def missing_libraries(self, installed: Collection[str]) -> set[str]:
        """The third-party modules that the code imports and no installed distribution provides."""
        modules = third_party_modules(self.files)
        return {module for module in modules if canonical(distribution_of(module)) not in installed}

    @cached_property
    def libraries(self) -> set[str]:
        """The modules from outside the project that its files import at their top."""
        statements = [
            node for path in self.modules.values() if path in self.trees for node in self.trees[path].body
        ]
        names = {alias.name for node in statements if isinstance(node, ast.Import) for alias in node.names}
        names |= {
            node.module or "" for node in statements if isinstance(node, ast.ImportFrom) and not node.level
        }
        own = {module.partition(".")[0] for module in self.modules}
        return {name.partition(".")[0] for name in names} - own - set(sys.builtin_module_names)

    def function_at(self, path: str, line: int) -> Function | None:
        return function_at(self.files[path], line) if path in self.trees else None

    def functions_at(self, places: list[tuple[str, int]]) -> dict[FunctionId, Function]:
        found = ((path, self.function_at(path, line)) for path, line in places)
        return {FunctionId(path, function.name): function for path, function in found if function}

    def code_only(self) -> Snapshot:
        """For tools that run outside the sandbox, which the project's settings must not steer."""
        return Snapshot({path: text for path, text in self.files.items() if is_python(path)})

    def write(self, folder: Path) -> None:
        folder.mkdir()
        for path in self.paths:
            # The Windows reading of a path knows both kinds of separator and root.
            if PureWindowsPath(path).anchor or ".." in PureWindowsPath(path).parts:
                raise BadInput(f"{path} lies outside the project: remove it from the tree.")
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            if path in self.files:
                (folder / path).write_text(self.files[path], encoding="utf-8", errors="replace", newline="")
            else:
                shutil.copyfile(self.assets[path], folder / path)


def is_test_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return is_python(name) and (name.startswith("test_") or name.endswith("_test.py"))


def is_test_code(path: str) -> bool:
    return is_test_file(path) or not {"tests", "conftest.py"}.isdisjoint(path.split("/"))
