"""Times SketchBLEU, in the library and through the real command.

.venv/bin/python scripts/benchmark_score.py [REFERENCE HYPOTHESIS] [--functions 2000] [--repeats 5]

Without folders, each side is modules of the standard library, with about `--functions` functions in all.
"""

import argparse
import resource
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from reposketch_training.metrics.definitions import parsed_functions
from reposketch_training.metrics.sketchbleu import read_repository, sketchbleu

MAXRSS_UNITS_A_MEGABYTE = 1_000_000 if sys.platform == "darwin" else 1_000_000 / 1024


def fill(folder: Path, modules: Iterator[Path], functions: int) -> Path:
    folder.mkdir()
    while functions > 0:
        module = next(modules)
        functions -= len(parsed_functions(module.read_text(encoding="utf-8")))
        shutil.copy(module, folder)
    return folder


def cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(name: str, work: Callable[[], object], repeats: int) -> None:
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.monotonic(), cpu_seconds()
        work()
        walls.append(time.monotonic() - wall)
        cpus.append(cpu_seconds() - cpu)
    print(f"{name}: {statistics.median(cpus):.2f} s of CPU, {statistics.median(walls):.2f} s of wall time")


def benchmark(folders: list[Path], repeats: int) -> None:
    command = [sys.executable, "-m", "reposketch", "score", *map(str, folders)]
    measure("The command", lambda: subprocess.run(command, check=True, capture_output=True), repeats)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / MAXRSS_UNITS_A_MEGABYTE
    print(f"Its peak memory: {peak:.0f} MB")
    measure("Without imports", lambda: sketchbleu(*map(read_repository, folders)), repeats)
    print("Functions:", *(len(read_repository(folder).graphs) for folder in folders))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--functions", type=int, default=2000)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    if len(arguments.folders) not in (0, 2):
        parser.error("give two folders, or none")
    modules = iter(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    with tempfile.TemporaryDirectory() as temporary:
        sides = (fill(Path(temporary, side), modules, arguments.functions) for side in ("a", "b"))
        benchmark(arguments.folders or list(sides), arguments.repeats)


if __name__ == "__main__":
    main()
