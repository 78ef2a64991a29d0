"""What a file can see of the rest of the project."""

from collections.abc import Mapping
from functools import lru_cache

from reposketch_shared.code.functions import CACHED_FILES, Function, FunctionId, functions, parse, parses
from reposketch_shared.code.modules import Import, imported_path, imports_in, module_paths
from reposketch_shared.code.names import used_by
from reposketch_shared.code.sketches import outline

_outline = lru_cache(maxsize=CACHED_FILES)(outline)


@lru_cache(maxsize=CACHED_FILES)
def file_imports(source: str, path: str) -> tuple[Import, ...]:
    return tuple(imports_in(parse(source), path)) if parses(source) else ()


class Neighbours:
    def __init__(self, files: Mapping[str, str]) -> None:
        self._files = files
        self._modules = module_paths(files)
        self._visible: dict[str, dict[FunctionId, Function]] = {}

    def imported(self, path: str, noted: tuple[Import, ...] = ()) -> dict[str, set[str] | None]:
        """For each file that this one imports, the names taken from it, or None for all."""
        source = self._files.get(path, "")
        found: dict[str, set[str] | None] = {}
        for imported in [*noted, *file_imports(source, path)]:
            other = imported_path(imported, self._modules)
            if other and other != path and parses(self._files[other]):
                names = found.get(other, set())
                is_whole = imported.name in ("", "*") or other != self._modules.get(imported.module)
                found[other] = None if is_whole or names is None else names | {imported.name}
        return found

    def outlines(self, path: str, noted: tuple[Import, ...] = (), *, brief: bool = False) -> dict[str, str]:
        imported = self.imported(path, noted).items()
        return {
            other: _outline(self._files[other], only=None if names is None else frozenset(names), brief=brief)
            for other, names in imported
        }

    def visible(self, path: str) -> dict[FunctionId, Function]:
        """The functions and methods that the file defines or imports."""
        if path not in self._visible:
            self._visible[path] = {
                FunctionId(other, name): function
                for other, names in {**self.imported(path), path: None}.items()
                for name, function in functions(self._files[other]).items()
                if names is None or name.partition(".")[0] in names
            }
        return self._visible[path]

    def callees(self, caller: FunctionId) -> dict[FunctionId, Function]:
        """By name alone, so a method may be taken for its namesake."""
        visible = self.visible(caller.path)
        used = {name for statement in visible[caller].statements for name in used_by(statement)}
        return {other: f for other, f in visible.items() if other != caller and f.called_as in used}
