"""A child process that runs jobs. The parent never loads the project, so every child starts clean."""

import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection, Listener
from types import ModuleType
from typing import Any

from . import steps
from .messages import Job, Observation
from .packages import Importer
from .watch import IDLE_SECONDS, STUCK_SIGNAL, Watcher

# For code that swallows the interruption and goes on waiting, and for systems without timers.
KILL_SECONDS = IDLE_SECONDS * 3 + 1
# Below the sandbox's limits, so that one greedy step does not end the whole round.
MEMORY_BYTES = 1024**3
FILE_BYTES = 32 * 1024**2


class Worker:
    def __init__(self) -> None:
        context: Any = multiprocessing.get_context("fork" if hasattr(os, "fork") else "spawn")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,))
        self._process.start()
        theirs.close()
        self.is_alive = True

    def run(self, job: Job | list[Job]) -> Iterator[Observation]:
        """A list holds imports. If the worker is lost over them, none is blamed."""
        was_silent = False
        with suppress(EOFError, OSError):
            self._connection.send(job)
            while self._connection.poll(KILL_SECONDS):
                if (seen := self._connection.recv()) is None:
                    return
                yield seen
            was_silent = True
        self.end()
        overran = was_silent or self._process.exitcode == -STUCK_SIGNAL
        if isinstance(job, Job):
            yield Observation(job.name, stop="loop" if overran else "crash")

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()
        self.is_alive = False


def run_alone(job: Job) -> Iterator[Observation]:
    worker = Worker()
    yield from worker.run(job)
    worker.end()


def _serve(connection: Connection) -> None:
    _limit_resources()
    _restore_start_method()
    for name in {"kill", "killpg"} & vars(os).keys():
        setattr(os, name, partial(_uninterrupted, getattr(os, name)))
    watcher = Watcher()
    # Pickle and type hints look for an example's classes in this module.
    main = sys.modules["__main__"] = ModuleType("__main__")
    while True:
        job: Job | list[Job] = connection.recv()
        match job:
            case list():
                Importer(watcher, connection.send).import_all(job)
            case Job("import"):
                connection.send(steps.run_import(job, watcher))
            case Job("command"):
                connection.send(steps.run_command(job, watcher))
            case Job("write" | "read"):
                connection.send(steps.run_file_step(job, watcher))
            case Job("python"):
                connection.send(steps.run_python(job, watcher, vars(main)))
            # These two are imported late because most rounds would pay for them in vain.
            case Job("pages"):
                from .pages import request_pages

                request_pages(job, watcher, connection.send)
            case Job("tests"):
                from .own_tests import run_tests

                run_tests(job, watcher, connection.send)
        connection.send(None)


def _uninterrupted(send: Callable[[int, int], None], target: int, number: int) -> None:
    """Where the sandbox's launcher judges each signal, the wait for it ends early when a handler runs."""
    while True:
        with suppress(InterruptedError):
            return send(target, number)


def _restore_start_method() -> None:
    """The project's processes would be forked as this one was, and see variables that they will not have."""
    try:
        Listener().close()
    except OSError:  # Landlock refuses the socket that a fork server needs. Spawning shares as little.
        multiprocessing.set_start_method("spawn", force=True)
    else:
        multiprocessing.set_start_method(None, force=True)


def _limit_resources() -> None:
    if sys.platform != "win32":
        import resource

        for limit, size in ((resource.RLIMIT_DATA, MEMORY_BYTES), (resource.RLIMIT_FSIZE, FILE_BYTES)):
            with suppress(OSError, ValueError):
                resource.setrlimit(limit, (size, size))
