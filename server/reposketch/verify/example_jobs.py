"""Turns a README's examples into jobs for this project: finds its commands and supplies missing imports."""

import ast
import re
import sys
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from reposketch.verify.harness.messages import Job
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.functions import functions, parse, parses
from reposketch_shared.code.names import bound_in, defined_in
from reposketch_shared.readme.commands import Command, parse_command
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.scripts import bound_names, free_names, outer_names

WELL_KNOWN = {
    "Counter": "collections",
    "Decimal": "decimal",
    "Fraction": "fractions",
    "Path": "pathlib",
    "StringIO": "io",
    "date": "datetime",
    "pprint": "pprint",
    "timedelta": "datetime",
}


def example_jobs(examples: Sequence[Example], snapshot: Snapshot) -> Iterator[tuple[Example, Job]]:
    """Leaves out claims in prose that turn out not to be about a function of the project."""
    scope = Scope(snapshot)
    for example, name in zip(examples, _unique_names(examples), strict=True):
        match example.kind:
            case ExampleKind.PYTHON if not example.from_prose or scope.knows(example.source):
                imports = scope.enter(example.source)
                yield (
                    example,
                    Job("python", name, example.source, imports, shows_value=bool(example.expected)),
                )
            case ExampleKind.COMMAND if command := parse_command(example.source):
                yield example, _command_job(name, command, snapshot)
            case ExampleKind.BROKEN:  # It only holds its place among the steps.
                yield example, Job("python", name, "pass")
            case ExampleKind.FILE:
                yield example, Job("write", name, example.source, text=example.expected or "")
            case ExampleKind.WRITTEN_FILE:
                yield example, Job("read", name, example.source)


class Scope:
    """The names that the steps so far have bound, and where the others can be imported from."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._modules = snapshot.modules
        self._bound: set[str] = set()
        self._assigned: set[str] = set()
        """Those of them that no import has bound."""
        self._files = snapshot.files

    @cached_property
    def _homes(self) -> dict[str, str]:
        homes: dict[str, str] = {}
        for module, path in sorted(self._modules.items(), key=lambda item: "__main__" in item[0]):
            if parses(self._files[path]) and all(map(str.isidentifier, module.split("."))):
                for name in defined_in(self._files[path]):
                    homes.setdefault(name, module)
        return homes

    def knows(self, source: str) -> bool:
        """Whether the source uses the project, and no unknown name."""
        ours = {name for name in outer_names(source) if name in self._bound or self._project_import(name)}
        return bool(ours) and all(map(_library_import, free_names(source) - ours))

    def enter(self, source: str) -> list[str]:
        """The imports that must run first. Afterwards the source's own names count as bound."""
        imports = self.imports_for(source)
        self._bound |= (bound := bound_names(source))
        is_import = source.startswith(("import ", "from "))
        self._assigned = self._assigned - bound if is_import else self._assigned | bound
        return imports

    def imports_for(self, source: str) -> list[str]:
        # Examples may import `shop`, and also its function `shop`. Each step gets the one that it uses.
        twofold = {name for name in outer_names(source) - self._assigned if self._is_twofold(name)}
        unbound = sorted(outer_names(source) - (self._bound - twofold))
        modules = {name for name in twofold if self._is_used_as_a_module(name, source)}
        imports = [
            f"import {name}"
            if name in modules
            else self._project_import(name) or _library_import(name, source)
            for name in unbound
        ]
        dotted = {ast.unparse(node) for node in ast.walk(parse(source)) if isinstance(node, ast.Attribute)}
        submodules = sorted(
            name for name in dotted & self._modules.keys() if name.partition(".")[0] in unbound
        )
        return [*filter(None, imports), *(f"import {name}" for name in submodules)]

    def _is_twofold(self, name: str) -> bool:
        if name not in self._modules or name not in self._homes:
            return False
        return name in functions(self._files[self._modules[self._homes[name]]])

    def _is_used_as_a_module(self, name: str, source: str) -> bool:
        """A decorated function, such as a command, has attributes too."""
        members = re.findall(rf"(?<![\w.]){name}\.(\w+)", source)
        text = self._files[self._modules[name]]
        held = bound_in(text) if parses(text) else frozenset()
        return any(member in held or f"{name}.{member}" in self._modules for member in members)

    def _project_import(self, name: str) -> str:
        # A function named like its package is the likelier meaning of a bare name.
        if name in self._homes:
            return f"from {self._homes[name]} import {name}"
        if any(module.partition(".")[0] == name for module in self._modules):
            return f"import {name}"
        packages = [module.rpartition(".")[0] for module in self._modules if module.endswith(f".{name}")]
        return f"from {packages[0]} import {name}" if packages else ""


def _library_import(name: str, source: str = "") -> str:
    if name in WELL_KNOWN:
        return f"from {WELL_KNOWN[name]} import {name}"
    if name == "datetime" and "datetime.date" not in source and "datetime.time" not in source:
        return "from datetime import datetime"
    is_module = name == "pytest" or name in sys.stdlib_module_names
    return f"import {name}" if is_module and (not source or f"{name}." in source) else ""


def _unique_names(examples: Sequence[Example]) -> Iterator[str]:
    seen = Counter[str]()
    for example in examples:
        first_line = example.source.partition("\n")[0]
        name = f"README line {example.line}: {first_line}"
        seen[name] += 1
        yield name if seen[name] == 1 else f"{name} ({seen[name]})"


def _command_job(name: str, command: Command, snapshot: Snapshot) -> Job:
    target = _entry_point(command.program, snapshot) if command.style == "installed" else command.program
    return Job(
        "command",
        name,
        target,
        [command.program, *command.arguments],
        command.stdin,
        stdin_file=command.stdin_file,
        stdout_file=command.stdout_file,
        variables=dict(command.variables),
    )


def _entry_point(program: str, snapshot: Snapshot) -> str:
    with suppress(tomllib.TOMLDecodeError, KeyError, TypeError):
        return str(tomllib.loads(snapshot.files["pyproject.toml"])["project"]["scripts"][program])
    module = program.replace("-", "_")
    if module in snapshot.modules and f"{module}.__main__" not in snapshot.modules:
        for home in (f"{module}.cli", f"{module}.main", module):
            if home in snapshot.modules and "main" in defined_in(snapshot.files[snapshot.modules[home]]):
                return f"{home}:main"
    mains = [name.removesuffix(".__main__") for name in snapshot.modules if name.endswith(".__main__")]
    return mains[0] if module not in snapshot.modules and len(mains) == 1 else module
