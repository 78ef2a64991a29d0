"""Times one round of checks after an edit to one file, as a repair makes them."""

import argparse
import itertools
import statistics
import time
from pathlib import Path

from support import projects
from support.timing import print_head, print_row, scratch_folder

from reposketch.verify.checker import Checker
from reposketch.verify.environment import Environment
from reposketch.verify.sandbox import find_sandbox
from reposketch_shared.requirements import read_requirements

PROJECTS = ("5", "100")
EXAMPLES = "\n## Share\n\n`share.py` has `half(n)`.\n\n```pycon\n>>> from share import half\n" + "".join(
    f">>> half({2 * number})\n{number}\n" for number in range(8)
)
ROUNDS: dict[str, dict[str, bool]] = {
    "Static checks, imports and examples": {},
    "Imports and examples": {"static": False},
    "Examples alone": {"static": False, "imports": False},
}


def medians(files: projects.Files, folder: Path, repeats: int) -> list[str]:
    if not (sandbox := find_sandbox(False)):
        raise SystemExit("This benchmark needs a sandbox: see `reposketch doctor`.")
    requirements, edits = read_requirements(f"{files['README.md']}{EXAMPLES}```\n"), itertools.count()
    if not requirements.examples:
        raise SystemExit("The README's examples were not found.")
    checker = Checker(requirements.readme, requirements.examples, sandbox, Environment(folder))

    def seconds(parts: dict[str, bool]) -> float:
        start = time.perf_counter()
        edited = files | {"share.py": f"def half(n):\n    return n // 2  # {next(edits)}\n"}
        checker.check(edited, {}, **parts)
        return time.perf_counter() - start

    seconds({})  # The first round also creates the project's environment.
    return [f"{statistics.median(seconds(parts) for _ in range(repeats)):.2f} s" for parts in ROUNDS.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_option(parser, PROJECTS)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    print_head("Project", *ROUNDS)
    for name in options.projects:
        with scratch_folder() as scratch:
            print_row(projects.title(name), *medians(projects.named(name), scratch, options.repeats))


if __name__ == "__main__":
    main()
