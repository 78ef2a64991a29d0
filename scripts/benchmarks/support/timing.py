"""Runs the real command, and times it."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

MAXRSS_UNITS_A_MEGABYTE = 1_000_000 if sys.platform == "darwin" else 1_000_000 / 1024
CHECKS_FAILED, CHECKS_NOT_RUN = 1, 4


class Timed(NamedTuple):
    wall: float
    cpu: float
    """Seconds, with those of its child processes."""
    megabytes: float
    """The peak of its largest process."""
    output: str

    @property
    def cells(self) -> list[str]:
        return [f"{self.wall:.2f} s", f"{self.cpu:.2f} s", f"{self.megabytes:.0f} MB"]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """With a cache folder of its own, so that nothing is known from earlier runs."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["XDG_CACHE_HOME"] = f"{name}/cache"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its byte code.
        yield Path(name)


def run_python(*arguments: str | Path) -> Timed:
    """A project's checks may fail, but the command itself must not."""
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *arguments], stdin=subprocess.DEVNULL, stdout=output, stderr=errors
        )
        _, status, used = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        text = output.read()
        has_reported = process.returncode in (CHECKS_FAILED, CHECKS_NOT_RUN) and text
        if (process.returncode and not has_reported) or '"error": ' in text:
            sys.exit(f"{' '.join(map(str, arguments))} failed:\n{errors.read()[-2000:]}")
    return Timed(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / MAXRSS_UNITS_A_MEGABYTE, text)


def run(*arguments: str | Path) -> Timed:
    return run_python("-m", "reposketch", *arguments)


def measure(repeats: int, *arguments: str | Path, before: Callable[[], object] = int) -> Timed:
    """The medians, and the last output."""
    runs = []
    for _ in range(repeats):
        before()
        runs.append(run(*arguments))
    walls, cpus, sizes, outputs = zip(*runs, strict=True)
    return Timed(statistics.median(walls), statistics.median(cpus), statistics.median(sizes), outputs[-1])


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def print_head(*titles: str) -> None:
    print_row(*titles)
    print(f"|---|{'--:|' * (len(titles) - 1)}", flush=True)
