"""Starts a command, watches what it uses, and ends it at the first limit that it passes."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from threading import Thread
from typing import IO

from reposketch.verify.sandbox.access import Access
from reposketch.verify.sandbox.limits import Finished, Limit, Limits
from reposketch.verify.sandbox.processes import RUN_VARIABLE, ProcessTree

POLL_SECONDS = 0.05
BYTES_A_POLL = 512 * 1024
MOST_SKIPPED_POLLS = 4
DRAIN_SECONDS = 2
SMALLEST_FILE_BYTES = 4096  # so that a flood of empty files counts too
KERNEL_HEADROOM = 2  # the kernel's limits lie above ours, so that the watch can name the cause


def supervise(
    command: list[str], access: Access, environment: dict[str, str], limits: Limits, *, find_detached: bool
) -> Finished:
    writable = [access.folder, access.private]
    at_the_start = _disk_bytes(writable)
    disk_ceiling = at_the_start + limits.disk_bytes
    # Counting a large project's files at every look would take a fifth of a core.
    counts = cycle([False] * min(at_the_start // BYTES_A_POLL, MOST_SKIPPED_POLLS) + [True])
    deadline = time.monotonic() + limits.seconds
    process = subprocess.Popen(
        _with_kernel_limits(command, limits),
        cwd=access.folder,
        env={**environment, RUN_VARIABLE: access.private.name},
        bufsize=0,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    assert process.stdout and process.stderr
    tree = ProcessTree(process, access.private.name if find_detached else None)
    stdout, stderr = (_Capture(stream, limits.output_bytes) for stream in (process.stdout, process.stderr))

    def written_too_much(*, counts_files: bool = True) -> Limit | None:
        if stdout.overflowed or stderr.overflowed:
            return "output"
        return "disk" if counts_files and _disk_bytes(writable) > disk_ceiling else None

    exceeded: Limit | None = None
    try:
        while not exceeded and not tree.root_ends_within(POLL_SECONDS):
            late: Limit | None = "time" if time.monotonic() > deadline else None
            exceeded = tree.exceeded(limits) or written_too_much(counts_files=next(counts)) or late
    finally:
        tree.end()
    status = process.wait()
    output = stdout.text(), stderr.text()
    return Finished(128 - status if status < 0 else status, *output, exceeded or written_too_much())


def _with_kernel_limits(command: list[str], limits: Limits) -> list[str]:
    """Bound what one process can take between two polls, and how long it can spin if we are killed."""
    if sys.platform == "win32":
        return command
    # The shell sets them because `preexec_fn` can deadlock in a program with threads.
    settings = {
        "-c": 0,
        "-d": KERNEL_HEADROOM * limits.memory_bytes // 1024,
        "-f": KERNEL_HEADROOM * limits.disk_bytes // 512,
        "-t": KERNEL_HEADROOM * int(limits.seconds + 1) * (os.cpu_count() or 1),
    }
    script = "".join(f"ulimit {option} {value} 2>/dev/null; " for option, value in settings.items())
    return ["/bin/sh", "-c", script + 'exec "$@"', "sh", *command]


def _disk_bytes(folders: Iterable[Path]) -> int:
    total = 0
    pending = [str(folder) for folder in folders]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:  # files come and go while we count
            for entry in entries:
                total += max(entry.stat(follow_symlinks=False).st_size, SMALLEST_FILE_BYTES)
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
    return total


class _Capture:
    """Reads a pipe in the background, up to a limit."""

    def __init__(self, stream: IO[bytes], limit: int) -> None:
        self._data = bytearray()
        self._limit = limit
        self._reader = Thread(target=self._read, args=[stream], daemon=True)
        self._reader.start()

    @property
    def overflowed(self) -> bool:
        return len(self._data) > self._limit

    def text(self) -> str:
        self._reader.join(DRAIN_SECONDS)
        return self._data[: self._limit].decode(errors="replace").replace(os.linesep, "\n")

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while not self.overflowed and (chunk := stream.read(65536)):
                self._data += chunk
