"""Observes one step: what it prints, calls, opens and raises, and whether it would ever end."""

import inspect
import io
import os
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FrameType
from typing import IO, Any

from .messages import Observation, Stop

# Processor time, so that a busy machine does not turn a slow step into an endless one.
LOOP_SECONDS = 1.5
IDLE_SECONDS = 8.0
IDLE_AGAIN_SECONDS = 0.5
# Left to end the process, for loops in C code and loops that swallow `Stopped`.
STUCK_SIGNAL = getattr(signal, "SIGVTALRM", signal.SIGTERM)
MAX_TEXT = 20_000
OUTWARD_EVENTS = ("open", "os.", "subprocess.", "socket.", "sqlite3.", "ctypes.")
IMPORT_SYSTEM = ("importlib._bootstrap", "importlib._bootstrap_external")
WINDOW_TOOLKITS = (
    "tkinter",
    "pygame",
    "pyglet",
    "curses",
    "PyQt5",
    "PyQt6",
    "PySide6",
    "wx",
    "kivy",
    "textual",
)


class Stopped(BaseException):
    """Not an Exception, so that the project's own handlers let it through."""


class Watcher:
    """One for each worker process, because an audit hook cannot be removed."""

    def __init__(self) -> None:
        self.root = os.getcwd() + os.sep  # noqa: PTH109
        self.allows_servers = False
        self.listener: Callable[[str, tuple[Any, ...], FrameType | None], None] | None = None
        """Hears of each event that reaches outside the process, with the frame that caused it."""
        self._seen = Observation("")
        self._patience = 0.0
        self._idle_seconds = IDLE_SECONDS
        self._loaded: set[str] = set()
        """The modules that were there when the timers were set."""
        self.called: dict[int, CodeType] = {}
        self._streams = [_capture(descriptor) for descriptor in (1, 2)]
        sys.stdin = io.TextIOWrapper(io.BufferedReader(_Keyboard(self)))
        sys.addaudithook(self._audit)

    @contextmanager
    def watching(
        self, job: str, part: str = "", patience: float = 1, *, has_waited: bool = False
    ) -> Iterator[Observation]:
        """Whatever the block raises is recorded, not passed on."""
        seen = self._seen = Observation(job, part)
        self.called, self._idle_seconds = {}, IDLE_AGAIN_SECONDS if has_waited else IDLE_SECONDS
        try:
            self._set_timers(patience)
            threading.settrace(self._trace)
            sys.settrace(self._trace)
            yield seen
        except BaseException as error:
            self.record(error)
        finally:
            sys.settrace(None)
            self._set_timers(0)
            self._seen = Observation("")
        seen.stdout, seen.stderr = map(_drain, self._streams)
        seen.entered = [
            (path, code.co_firstlineno)
            for code in list(self.called.values())
            if (path := self.project_path(code.co_filename)) and _is_function(code)
        ]

    def record(self, error: BaseException) -> None:
        sys.settrace(None)
        seen = self._seen
        frames = [
            (frame.f_code.co_filename, line, _is_being_imported(frame))
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError):
            frames.append((error.filename or "", error.lineno or 1, True))
        seen.error_at = seen.import_at = None
        for filename, line, is_import in frames:
            if path := self.project_path(filename):
                seen.error_at = path, line or 1
                seen.import_at = seen.error_at if is_import else seen.import_at
        if isinstance(error, NameError) and frames[-1][0] == "README":
            seen.error_at = None  # The project has called a function that the example gave it.
        if isinstance(error, PermissionError) and frames[-1][0].endswith("multiprocessing/synchronize.py"):
            seen.lacks = "bubblewrap, as this sandbox allows no lock between processes"
        if isinstance(error, Stopped):
            return
        while type(error) is ImportError and not error.name and isinstance(error.__context__, ImportError):
            error = error.__context__  # "Please install X" stands for the import that failed.
        seen.errors = [base.__name__ for base in type(error).__mro__]
        with suppress(Exception):
            seen.message = str(error).replace(self.root, "")[:MAX_TEXT]
        missing = getattr(error, "filename" if isinstance(error, OSError) else "name", None)
        seen.missing = str(missing or "").removeprefix(self.root)

    def stop(self, reason: Stop) -> None:
        self._seen.stop = self._seen.stop or reason
        if threading.current_thread() is threading.main_thread():
            raise Stopped

    def _trace(self, frame: FrameType, event: str, argument: object) -> None:
        # Reading `f_code` and calling `id` each cost a call of the audit hook.
        if frame.f_globals.get("__name__") not in IMPORT_SYSTEM:
            code = frame.f_code
            self.called[object.__hash__(code)] = code

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not event.startswith(OUTWARD_EVENTS):
            return
        if self.listener:
            self.listener(event, arguments, sys._getframe().f_back)
        if event in ("open", "sqlite3.connect") and isinstance(arguments[0], str | os.PathLike):
            name = str(arguments[0]).removeprefix(self.root)
            is_data = ".py" not in name and not name.startswith((sys.prefix, sys.base_prefix, "/dev/"))
            if is_data and name not in self._seen.opened and len(self._seen.opened) < 100:
                self._seen.opened.append(name)
            is_writing = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_writing and name in self._seen.opened and name not in self._seen.written:
                self._seen.written.append(name)
        elif event == "socket.bind" and isinstance(arguments[1], tuple):
            # Libraries bind port 0 to test for IPv6.
            if arguments[1][1] and not self.allows_servers:
                self.stop("server")
        elif event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
            if "pymp-" not in str(arguments[-1]):  # the sockets of `multiprocessing`
                self._seen.lacks = "the network"
        elif event == "subprocess.Popen":
            program = arguments[0] or sys.executable  # Windows passes None
            if not shutil.which(program):
                self._seen.lacks = f"the program {os.fsdecode(program)}"

    def _set_timers(self, patience: float) -> None:
        self._patience, self._loaded = patience, set(sys.modules)
        if sys.platform != "win32":
            signal.signal(signal.SIGPROF, self._time_is_up)
            signal.signal(signal.SIGALRM, self._time_is_up)
            signal.setitimer(signal.ITIMER_PROF, LOOP_SECONDS * patience)
            signal.setitimer(signal.ITIMER_VIRTUAL, LOOP_SECONDS * patience * 1.5)
            signal.setitimer(signal.ITIMER_REAL, self._idle_seconds * patience)

    def _time_is_up(self, number: int, frame: FrameType | None) -> None:
        if any(map(self._is_library, sys.modules.keys() - self._loaded)):
            self._set_timers(self._patience)  # Importing pandas alone can take all of a step's time.
            return
        if any(toolkit in sys.modules for toolkit in WINDOW_TOOLKITS):
            self.stop("window")
        # On a starved machine the clock can run out first for a loop too.
        computes = signal.getitimer(signal.ITIMER_PROF)[0] < LOOP_SECONDS * self._patience / 2
        self.stop("loop" if number == signal.SIGPROF or computes else "idle")

    def _is_library(self, module: str) -> bool:
        # Not `getattr`, which would make a lazy module load.
        file = inspect.getattr_static(sys.modules.get(module), "__file__", None)
        is_standard = module.partition(".")[0] in sys.stdlib_module_names
        return isinstance(file, str) and not is_standard and not self.project_path(file)

    def project_path(self, filename: str) -> str:
        return filename[len(self.root) :].replace(os.sep, "/") if filename.startswith(self.root) else ""


class _Keyboard(io.RawIOBase):
    """A terminal at which nobody types."""

    def __init__(self, watcher: Watcher) -> None:
        self._watcher = watcher

    def readable(self) -> bool:
        return True

    def isatty(self) -> bool:
        return True

    def readinto(self, buffer: object) -> int:
        self._watcher.stop("stdin")
        return 0


def _is_function(code: CodeType) -> bool:
    # Reading a function's annotations runs `__annotate__`, which starts on that function's line.
    return bool(code.co_flags & inspect.CO_OPTIMIZED) and not code.co_name.startswith(("<", "__annotate__"))


def _is_being_imported(frame: FrameType) -> bool:
    return frame.f_code.co_name == "<module>" and frame.f_globals.get("__name__") != "__main__"


def _capture(descriptor: int) -> IO[bytes]:
    """At the descriptor, which also catches child processes and handlers that kept `sys.stdout`."""
    file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
    os.dup2(file.fileno(), descriptor)
    return file


def _drain(file: IO[bytes]) -> str:
    file.seek(0)
    data = file.read(MAX_TEXT)
    file.seek(0)
    file.truncate()
    return data.decode(errors="replace").replace("\r\n", "\n")
