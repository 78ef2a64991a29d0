"""Times SketchBLEU through the real command, on modules of the standard library."""

import argparse
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from support.timing import measure, print_head, print_row, scratch_folder

from reposketch_training.metrics.definitions import parsed_functions


def fill(folder: Path, modules: Iterator[Path], functions: int) -> Path:
    folder.mkdir()
    while functions > 0:
        module = next(modules)
        functions -= len(parsed_functions(module.read_text(encoding="utf-8")))
        shutil.copy(module, folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, nargs="+", default=[50, 2000], help="on each side, about")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_head("`score`", "Wall", "CPU", "Memory")
    for functions in options.functions:
        modules = iter(sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
        with scratch_folder() as scratch:
            sides = [fill(scratch / side, modules, functions) for side in ("a", "b")]
            print_row(
                f"About {functions:,} functions a side", *measure(options.repeats, "score", *sides).cells
            )


if __name__ == "__main__":
    main()
