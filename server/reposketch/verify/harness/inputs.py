"""What an import depends on, so that a later round can tell whether it would go the same way."""

import os
import re
import sys
from typing import Any

from .messages import Observation
from .watch import Watcher

OUTWARD_EVENTS = ("open", "os.", "subprocess.", "socket.", "sqlite3.", "ctypes.")
# Python reports no event for these, so any code that names one is taken to call it.
UNREPORTED = {"stat", "lstat", "access", "readlink", "time_ns", "now", "today", "utcnow", "urandom"}
IMPORT_SYSTEM = "<frozen importlib._bootstrap"
BYTECODE = re.compile(r"__pycache__/([^/.]+)\.[^/]+\.pyc$")


class Inputs:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher
        self._read: set[str] = set()
        self._has_reached_out = self._is_over = False
        sys.addaudithook(self._audit)

    def note(self, seen: Observation, path: str) -> None:
        self._is_over = True
        own = (BYTECODE.sub(r"\1.py", self._watcher.project_path(name)) for name in self._read)
        seen.loaded = sorted({path, *own} - {""})
        seen.looks_around = self._has_reached_out or any(
            not UNREPORTED.isdisjoint(code.co_names) and not code.co_filename.startswith(IMPORT_SYSTEM)
            for code in list(self._watcher.called.values())
        )

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not event.startswith(OUTWARD_EVENTS) or self._is_over:
            return
        caller = sys._getframe().f_back
        is_loading = bool(caller and caller.f_code.co_filename.startswith(IMPORT_SYSTEM))
        self._has_reached_out |= not is_loading
        if event == "open" and arguments[1] == "r" and isinstance(arguments[0], str | os.PathLike):
            name = os.fsdecode(arguments[0])
            if is_loading or name.endswith(".py"):
                self._read.add(os.path.abspath(name))  # noqa: PTH100
