"""Times SketchBLEU, in the library and through the real command, on modules of the standard library."""

import argparse
import shutil
import sysconfig
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from support.timing import measure, print_head, print_row, scratch_folder

from reposketch_training.metrics.definitions import parsed_functions
from reposketch_training.metrics.sketchbleu import read_repository, sketchbleu


def fill(folder: Path, modules: Iterator[Path], functions: int) -> Path:
    folder.mkdir()
    while functions > 0:
        module = next(modules)
        with suppress(SyntaxError):  # The metric reads no syntax that is newer than its paper.
            functions -= len(parsed_functions(module.read_text(encoding="utf-8")))
            shutil.copy(module, folder)
    return folder


def report(title: str, folders: list[Path], repeats: int) -> None:
    whole, start = measure(repeats, "score", *folders), time.process_time()
    sides = [read_repository(folder) for folder in folders]
    sketchbleu(*sides)
    bare, counts = time.process_time() - start, " and ".join(f"{len(side.graphs):,}" for side in sides)
    print_row(title, counts, f"{bare:.2f} s", f"{whole.cpu:.1f} s", f"{whole.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs=2, metavar="FOLDER", help="a pair to score instead")
    parser.add_argument("--functions", type=int, default=2000, help="on each side, about")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    modules = iter(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    print_head("Pair", "Functions", "Without imports", "Whole command", "Peak memory")
    with scratch_folder() as scratch:
        folders = options.data or [fill(scratch / side, modules, options.functions) for side in ("a", "b")]
        title = (
            " and ".join(folder.name for folder in folders) if options.data else "Standard-library modules"
        )
        report(title, folders, options.repeats)


if __name__ == "__main__":
    main()
