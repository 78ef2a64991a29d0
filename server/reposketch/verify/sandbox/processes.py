"""Finds, measures and ends the processes of one run."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from threading import Thread

import psutil

from reposketch.verify.sandbox.limits import Limit, Limits

RUN_VARIABLE = "REPOSKETCH_RUN"
KILL_ROUNDS = 50


class ProcessTree:
    def __init__(self, root: subprocess.Popen[bytes], run_name: str | None) -> None:
        """With `run_name`, a child that left the tree is known by the `RUN_VARIABLE` that it inherited."""
        self._pid = root.pid
        self._run_name = run_name
        self._root: psutil.Process | None = None
        self._started = 0.0
        self._seen: set[psutil.Process] = set()
        with suppress(psutil.Error):
            self._root = psutil.Process(root.pid)
            self._started = self._root.create_time()
        # A blocking wait notices the end at once; a wait with a timeout sleeps between looks.
        self._waiter = Thread(target=root.wait, daemon=True)
        self._waiter.start()

    def root_ends_within(self, seconds: float) -> bool:
        self._waiter.join(seconds)
        return not self._waiter.is_alive()

    def exceeded(self, limits: Limits) -> Limit | None:
        processes = [*self._descendants(), *filter(None, [self._root])]
        if len(processes) > limits.processes:
            return "processes"
        # The second measure is slow, and never the larger.
        is_over = all(sum(map(size, processes)) > limits.memory_bytes for size in (_memory_bytes, _own_share))
        return "memory" if is_over else None

    def end(self) -> None:
        # Frozen processes cannot fork, and the root goes last because orphans may be found through it.
        self._signal_group("SIGSTOP")
        for _ in range(KILL_ROUNDS):
            if not (descendants := self._descendants()):
                break
            for process in descendants:
                with suppress(psutil.Error):
                    process.kill()
        self._signal_group("SIGKILL")
        if self._root:
            with suppress(psutil.Error):
                self._root.kill()

    def _signal_group(self, name: str) -> None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._pid, signal.Signals[name])

    def _descendants(self) -> set[psutil.Process]:
        if self._root:
            with suppress(psutil.Error):
                self._seen.update(self._root.children(recursive=True))
        if self._run_name:
            self._seen.update(filter(self._carries_run_name, psutil.process_iter()))
        self._seen = set(filter(_is_alive, self._seen))
        return self._seen

    def _carries_run_name(self, process: psutil.Process) -> bool:
        try:
            is_newer = process.pid != self._pid and process.create_time() >= self._started
            return is_newer and process.environ().get(RUN_VARIABLE) == self._run_name
        except psutil.Error, OSError:
            return False


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


def _memory_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _own_share(process: psutil.Process) -> int:
    """Forks share most of their pages. Only Linux says what part falls to each."""
    with suppress(psutil.Error):
        if sys.platform == "linux":
            return process.memory_full_info().pss
    return _memory_bytes(process)
