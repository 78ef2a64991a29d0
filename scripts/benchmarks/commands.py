"""Times the commands that must feel instant, through the real command, in a temporary folder.

.venv/bin/python scripts/benchmark_rebuild.py [--files 500] [--repeats 5]
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

FUNCTIONS_A_FILE = 10
FUNCTION = '''

def {name}(records: list[dict[str, int]], limit: int = {number}) -> dict[str, int]:
    """Sums the {name} records that are within the limit, by their owner."""
    totals: dict[str, int] = {{}}
    for record in sorted(records, key=len):
        # Oversized records belong to the next period.
        if record.get("size", 0) > limit:
            continue
        owner = str(record.get("owner", "nobody")).strip().lower()
        totals[owner] = totals.get(owner, 0) + math.ceil(record["size"] / 2)
    return {{**totals, **{callee}([])}}
'''


def module_path(number: int) -> str:
    return f"ledger/part{number // 25}/book{number}.py"


def module(number: int) -> str:
    """It calls into the module before it."""
    callee = f"sum_{number - 1}_0" if number else "dict"
    previous = module_path(number - 1).removesuffix(".py").replace("/", ".")
    head = f'"""Book {number}."""\n\nimport math\n' + (
        f"\nfrom {previous} import {callee}\n" if number else ""
    )
    names = (f"sum_{number}_{index}" for index in range(FUNCTIONS_A_FILE))
    return head + "".join(FUNCTION.format(name=name, number=number, callee=callee) for name in names)


def readme(files: int) -> str:
    sections = (
        f"## Book {number}\n\n"
        f"`{module_path(number)}` has `sum_{number}_0(records, limit)`, which sums records.\n\n"
        f"An owner of book {number} is written in lower case.\n"
        for number in range(0, files, 5)
    )
    return "# ledger\n\nSums records.\n\n" + "\n".join(sections)


def write_project(root: Path, files: int, *, with_code: bool = True) -> Path:
    texts = {module_path(number): module(number) for number in range(files if with_code else 0)}
    texts |= {f"{folder}/__init__.py": "" for path in texts for folder in Path(path).parents[:-1]}
    for path, text in {"README.md": readme(files), **texts}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, "utf-8")
    return root


def run(*arguments: str | Path) -> str:
    command = [sys.executable, "-m", "reposketch", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def measure(title: str, repeats: int, *arguments: str | Path, before: Callable[[], object] = int) -> str:
    walls, cpus = [], []
    for _ in range(repeats):
        before()
        start, used = time.perf_counter(), os.times()
        output = run(*arguments)
        now = os.times()
        walls.append(time.perf_counter() - start)
        cpus.append(now.children_user + now.children_system - used.children_user - used.children_system)
    print(f"| {title} | {statistics.median(walls):.2f} s | {statistics.median(cpus):.2f} s |", flush=True)
    return output


def benchmark(scratch: Path, files: int, repeats: int) -> None:
    os.environ["XDG_CACHE_HOME"] = str(scratch / "cache")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its byte code.
    print("| Command | Wall | CPU |\n|---|---|---|")
    measure("`--help`", repeats, "--help")
    small = write_project(scratch / "small", 5, with_code=False)
    build = ("build", small, "--json", "--model", f"replay:{write_project(scratch / 'reference', 5)}")
    run(*build)
    if json.loads(measure("`build`, unchanged, 5 files", repeats, *build))["model_calls"]:
        sys.exit("An unchanged project asked the model.")
    large = write_project(scratch / "large", files)
    measure(f"`adopt`, {files} files", 1, "adopt", large)
    measure("`status` straight after it", 1, "status", large)

    def edit() -> None:
        for path, text in (
            (module_path(1), "# Edited.\n"),
            ("README.md", f"\nAt most {time.time()} records.\n"),
        ):
            with (large / path).open("a", encoding="utf-8") as file:
                file.write(text)

    measure("`status` after an edit to a file and the README", repeats, "status", large, before=edit)
    measure(
        "`status` with an empty cache",
        1,
        "status",
        large,
        before=lambda: shutil.rmtree(scratch / "cache", True),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=500)
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        benchmark(Path(folder), options.files, options.repeats)
