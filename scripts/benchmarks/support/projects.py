"""Projects to measure on: a made-up one of any size, and real packages as they are installed."""

import argparse
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

Files = dict[str, str]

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
        totals[owner] = totals.get(owner, 0) + math.ceil(record["size"] / {divisor})
    return {{**totals, **{callee}([])}}
'''


def module_path(number: int) -> str:
    return f"ledger/part{number // 25}/book{number}.py"


def module(number: int, imported: int | None = None, functions: int = FUNCTIONS_A_FILE) -> str:
    """It calls into the module `imported`. No two bodies are alike, so that no cache gains by chance."""
    head, callee = f'"""Book {number}."""\n\nimport math\n', "dict"
    if imported is not None:
        callee = f"sum_{imported}_0"
        head += f"\nfrom {module_path(imported).removesuffix('.py').replace('/', '.')} import {callee}\n"
    return head + "".join(
        FUNCTION.format(name=f"sum_{number}_{index}", number=number, callee=callee, divisor=index + 2)
        for index in range(functions)
    )


def ledger(modules: list[str]) -> Files:
    """With a section of the README for every fifth module."""
    sections = (
        f"## Book {number}\n\n"
        f"`{module_path(number)}` has `sum_{number}_0(records, limit)`, which sums records.\n\n"
        f"An owner of book {number} is written in lower case.\n"
        for number in range(0, len(modules), 5)
    )
    code = {module_path(number): text for number, text in enumerate(modules)}
    packages = {f"{folder.as_posix()}/__init__.py": "" for path in code for folder in Path(path).parents[:-1]}
    return {"README.md": "# ledger\n\nSums records.\n\n" + "\n".join(sections), **packages, **code}


def made_up(files: int) -> Files:
    """Each module imports the one before it, in chains of 25."""
    return ledger([module(number, number - 1 if number % 25 else None) for number in range(files)])


def installed(name: str) -> Files:
    """A package's Python files, with its own description as the README."""
    package = metadata.distribution(name)
    code = [file for file in package.files or () if file.suffix == ".py" and file.parts[0] != ".."]
    readme = package.metadata.json["description"]
    return {"README.md": str(readme), **{file.as_posix(): file.read_text("utf-8") for file in code}}


def add_option(parser: argparse.ArgumentParser, default: Sequence[str]) -> None:
    meaning = f"numbers of made-up files, or installed packages (default: {' '.join(default)})"
    parser.add_argument("--projects", nargs="+", default=default, metavar="NAME", help=meaning)


def named(name: str) -> Files:
    """A number of made-up modules, or an installed package."""
    return made_up(int(name)) if name.isdigit() else installed(name)


def title(name: str) -> str:
    return f"{name} made-up files" if name.isdigit() else f"{name} {metadata.version(name)}"


def write(root: Path, files: Files) -> Path:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, "utf-8")
    return root
