"""What tracing and ownership need to know of a file. It can be stored, so that a file is parsed once."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from reposketch_shared.code.calls import file_imports
from reposketch_shared.code.functions import Function, FunctionId, functions, parses
from reposketch_shared.code.modules import Import, imported_path, is_python, module_paths
from reposketch_shared.code.units import Reading, readings, unit_hashes


class FunctionSummary(NamedTuple):
    is_placeholder: bool
    words: str
    """Its docstring and decorators."""
    signature: str
    called_as: str
    uses: list[str]


class Summary(NamedTuple):
    is_code: bool
    """Whether it is Python that parses."""
    hashes: dict[str, str]
    functions: dict[str, FunctionSummary]
    imports: list[tuple[str, str]]


Summarise = Callable[[str, str], Summary]
"""From a path and a text."""


def summarise(path: str, text: str) -> Summary:
    hashes = dict(unit_hashes(path, text))
    if not is_python(path) or not parses(text):
        return Summary(False, hashes, {}, [])
    read = readings(text)
    found = {name: _summary_of(function, read[name]) for name, function in functions(text).items()}
    return Summary(True, hashes, found, [(i.module, i.name) for i in file_imports(text, path)])


def _summary_of(function: Function, read: Reading) -> FunctionSummary:
    return FunctionSummary(function.is_placeholder, read.words, read.signature, function.called_as, read.uses)


class CallGraph:
    """By name alone, so a method may be taken for its namesake."""

    def __init__(self, files: Mapping[str, str], summarise: Summarise) -> None:
        self._files = files
        self._summarise = summarise
        self._modules = module_paths(files)
        self._visible: dict[str, dict[str, dict[FunctionId, str]]] = {}

    def callees(self, caller: FunctionId) -> dict[FunctionId, str]:
        """Each with its signature."""
        if caller.path not in self._visible:
            self._visible[caller.path] = self._visible_from(caller.path)
        visible, uses = self._visible[caller.path], self._summary(caller.path).functions[caller.name].uses
        called = (pair for name in uses if name in visible for pair in visible[name].items())
        return {callee: signature for callee, signature in called if callee != caller}

    def _visible_from(self, path: str) -> dict[str, dict[FunctionId, str]]:
        """By the name that calls them."""
        taken: dict[str, set[str]] = {path: {"*"}}
        for module, name in self._summary(path).imports:
            if other := imported_path(Import(module, name), self._modules):
                is_whole = not name or other != self._modules.get(module)
                taken.setdefault(other, set()).add("*" if is_whole else name)
        visible: dict[str, dict[FunctionId, str]] = {}
        for other, names in taken.items():
            for name, function in self._summary(other).functions.items():
                if "*" in names or name.partition(".")[0] in names:
                    visible.setdefault(function.called_as, {})[FunctionId(other, name)] = function.signature
        return visible

    def _summary(self, path: str) -> Summary:
        return self._summarise(path, self._files[path])
