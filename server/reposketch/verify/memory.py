"""What earlier rounds found out, in this command or the last. Each part says when it still holds."""

import os
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

import reposketch_shared
from reposketch.verify.environment import Environment
from reposketch.verify.sandbox.access import SYSTEM_PATHS
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import digest


class Diagnostic(NamedTuple):
    line: int
    rule: str
    message: str


class Read(NamedTuple):
    """A file as ty last saw it."""

    digest: str
    diagnostics: list[Diagnostic]


class Passed(NamedTuple):
    """An import."""

    digest: str
    """Of all that it depends on."""
    loaded: list[str]
    sought: list[str]
    looks_around: bool
    written: list[str]


class Waited(NamedTuple):
    """An example."""

    digest: str
    """Of the example, the files that it used, and the settings in the others."""
    paths: list[str]


class Known(BaseModel):
    tools: str = ""
    compiling: set[str] = set()
    """The digests of files without a syntax error."""
    read: dict[str, Read] = {}
    passed: dict[str, Passed] = {}
    waited: dict[str, Waited] = {}
    lint_scores: dict[str, float] = {}


class Memory:
    """All is forgotten when Python, a package, the system's libraries or RepoSketch itself changes."""

    def __init__(self, environment: Environment, stored: str = "") -> None:
        self._environment = environment
        self._installed: dict[str, str] | None = None
        self._lock = Lock()
        try:
            self._known = Known.model_validate_json(stored)
        except ValidationError:
            self._known = Known()

    def known(self) -> Known:
        """Threads may share it, so replace its parts whole."""
        with self._lock:
            if (installed := self._environment.installed()) != self._installed:
                tools = digest(sys.version, repr(sorted(installed.items())), *stamps(self._tool_files()))
                self._known = self._known if self._known.tools == tools else Known(tools=tools)
                self._installed = installed
            return self._known

    def lint_score(
        self, score: Callable[[Mapping[str, str]], float | None], files: Mapping[str, str]
    ) -> float | None:
        """What `score` gives, unless the code is as it last was."""
        known = self.known()
        code = digest(*(f"{path} {digest(files[path])}" for path in sorted(filter(is_python, files))))
        if code not in known.lint_scores and (new := score(files)) is not None:
            known.lint_scores = {code: new}
        return known.lint_scores.get(code)

    def to_store(self) -> str:
        """Empty if it was not used."""
        if self._installed is None:
            return ""
        lasting = {name: passed for name, passed in self._known.passed.items() if not passed.looks_around}
        return self._known.model_copy(update={"passed": lasting}).model_dump_json()

    def _tool_files(self) -> Iterator[str | Path]:
        # A folder's time changes when something is installed into it.
        yield from [*SYSTEM_PATHS, self._environment.python, Path(sysconfig.get_path("purelib"))]
        ours = [Path(file).parent for file in (__file__, reposketch_shared.__file__)]
        for folder in (*ours, self._environment.packages):
            for parent, _, names in sorted(os.walk(folder)):
                yield from (f"{parent}/{name}" for name in sorted(names) if not name.endswith(".pyc"))


def stamps(paths: Iterable[str | Path]) -> Iterator[str]:
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)  # noqa: PTH116  An environment can have 50,000 files.
            yield f"{path} {status.st_size} {status.st_mtime_ns}"
