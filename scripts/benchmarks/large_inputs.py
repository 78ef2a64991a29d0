"""How long the parsers take on input just under a limit, and to refuse input past one.

Each case runs in a process of its own, with 1 GiB of memory and 60 s of processor time at most.
"""

import argparse
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from support.timing import print_head, print_row

from reposketch.tracker.errors import ErrorReader
from reposketch_shared import limits
from reposketch_shared.code.functions import parses
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.replies import named_files, python_blocks
from reposketch_shared.requirements import read_requirements
from reposketch_shared.tree_editing import faults

MOST_BYTES, MOST_SECONDS = 2**30, 60
PARAGRAPH = limits.PARAGRAPH_CHARACTERS - 100
STEP = "shop.total(@)  # 1\n"
FUNCTION = (
    "## Part @\n\n`shop.part@.total@(net)` adds tax. " + "It rounds each price down to a cent. " * 9 + "\n\n"
    "```python\n>>> total@(10)\n12\n```\n\n"
)


def numbered(text: str, count: int) -> str:
    return "".join(text.replace("@", str(number)) for number in range(count))


def filled(piece: str, size: int) -> str:
    return piece * (size // len(piece))


def paragraphs(piece: str, size: int) -> str:
    return filled(f"x {filled(piece, PARAGRAPH)}\n\n", size - 100)


def readme(text: str, path: str = "README.md") -> object:
    return read_requirements(f"# shop\n\n{text}", path)


def sketch(text: str) -> object:
    for fault in faults(text, lambda path: False, []):
        if fault.stops_build:
            raise BadInput(fault.message)
    return None


def reply(text: str) -> object:
    return python_blocks(text), named_files(text)


rst = partial(readme, path="README.rst")
MARKDOWN, RST, REPLY = limits.README_CHARACTERS, limits.RST_CHARACTERS, limits.REPLY_CHARACTERS
CASES: dict[str, Callable[[], object]] = {
    "README of 2,000 functions, each with an example": lambda: readme(numbered(FUNCTION, 1999)),
    "README with 9,800 steps of examples": lambda: readme(2 * f"{fenced(numbered(STEP, 4900))}\n"),
    "README full of signatures": lambda: readme(paragraphs("`f(x)`, ", MARKDOWN)),
    "README full of `[`": lambda: readme(paragraphs("[", MARKDOWN)),
    "README full of one word": lambda: readme(paragraphs("a", MARKDOWN)),
    "README.rst of 700 functions": lambda: rst(numbered(FUNCTION.replace("```", ""), 700)),
    "README.rst full of `a-`": lambda: rst(paragraphs("a-" * 490 + " ", RST)),
    "Tree of 5,000 files with notes": lambda: sketch(numbered("part@/a.py  # import part0.a;\n", 5000)),
    "Reply full of fences": lambda: reply(filled('```python\n"""(\n```\n', REPLY)),
    "Reply of prose and broken code": lambda: reply(filled("x = (\nThe end\n", REPLY)),
    "10 MB of a program's output": lambda: ErrorReader().feed(filled("=== FAILURES ===\n_ _ _\n", 10**7)),
    "README of 100 MB": lambda: readme(filled("a", 10**8)),
    "README.rst full of unclosed `*`": lambda: rst(paragraphs("*a ", RST)),
    "README of 49,000 items": lambda: readme(filled("- a\n", 4 * 49_000)),
    "README of padded tables": lambda: readme(
        filled("|a" * 999 + "\n" + "|-" * 999 + "\na" * 60 + "\n\n", 10**5)
    ),
    "README of 900,000 `>`": lambda: readme(filled(">", 900_000)),
    "Tree of 1,000,000 lines": lambda: sketch(filled("a.py\n", 5_000_000)),
    "Python 100,000 levels deep": lambda: parses("-" * 100_000 + "1"),
}


def run_capped(name: str) -> tuple[str, float]:
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    start = time.process_time()
    try:
        is_read = CASES[name]() is not False
    except BadInput:
        is_read = False
    return "read" if is_read else "refused", time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="The cases whose names hold this text.")
    only = parser.parse_args().only
    print_head("Input", "Outcome", "CPU seconds")
    for name in (name for name in CASES if only in name):
        with ProcessPoolExecutor(1) as pool:
            outcome, seconds = pool.submit(run_capped, name).result()
        print_row(name, outcome, f"{seconds:.1f}")


if __name__ == "__main__":
    main()
