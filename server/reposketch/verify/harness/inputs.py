"""What an import depends on, so that a later round can tell whether it would go the same way."""

import os
import re
import sys
from types import FrameType
from typing import Any

from .messages import Observation
from .watch import IMPORT_SYSTEM, Watcher

# Python reports no event for these, so any code that names one is taken to call it.
UNREPORTED = {"stat", "lstat", "access", "readlink", "time", "time_ns", "now", "today", "utcnow", "urandom"}
BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]+\.pyc$")


class Inputs:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._read: set[str] = set()
        self._sought: set[str] = set()
        self._has_reached_out = False
        watcher.listener = self._hear
        sys.meta_path.insert(0, self)

    def note(self, seen: Observation, path: str) -> None:
        self._watcher.listener = None
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
        own = (BYTECODE.sub(r"\1.py", self._watcher.project_path(name)) for name in self._read)
        seen.loaded, seen.sought = sorted({path, *own} - {""}), sorted(self._sought)
        called = list(self._watcher.called.values())
        seen.looks_around = self._has_reached_out or any(UNREPORTED.intersection(c.co_names) for c in called)

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        """As the first finder, it hears of every search, and leaves it to the others."""
        self._sought.add(name.rpartition(".")[2])

    def _hear(self, event: str, arguments: tuple[Any, ...], caller: FrameType | None) -> None:
        is_loading = bool(caller and caller.f_globals.get("__name__") in IMPORT_SYSTEM)
        self._has_reached_out |= not is_loading
        if event == "open" and arguments[1] == "r" and isinstance(arguments[0], str | os.PathLike):
            name = os.fsdecode(arguments[0])
            if is_loading or name.endswith(".py"):
                self._read.add(os.path.abspath(name))  # noqa: PTH100
