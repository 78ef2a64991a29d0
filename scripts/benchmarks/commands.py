"""Times the real command through a project's life. The model is the replay model, which takes no time."""

import argparse
import json
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from support import projects
from support.timing import Timed, measure, print_head, print_row, run, scratch_folder

from reposketch.pipeline.inspection import CHECKS
from reposketch.project.cache import cache_file
from reposketch_shared.tree import TREE_PATH

PROJECTS = ("5", "jinja2", "pylint", "500")
FEATURE = """

## Fees

`fees.py` has `fee(cents)`, which gives {percent} percent of the cents, rounded down.

```pycon
>>> from fees import fee
>>> fee(100)
{percent}
```
"""
CODE = 'def fee(cents):\n    """A share of the cents."""\n    return {result}\n'
TEST = "from fees import fee\n\n\ndef test_refund():\n    assert fee(-100) == 0\n"


def append(file: Path, text: str) -> None:
    with file.open("a", encoding="utf-8") as stream:
        stream.write(text)


def life(files: projects.Files, scratch: Path, repeats: int) -> Iterator[tuple[str, Timed]]:
    """The project is adopted, and then gains a small feature."""
    root, reference = (projects.write(scratch / name, files) for name in ("project", "reference"))
    model = ("--json", "--model", f"replay:{reference}")

    def build_feature(percent: int) -> Timed:
        projects.write(root, {"README.md": files["README.md"] + FEATURE.format(percent=percent)})
        projects.write(reference, {"fees.py": CODE.format(result=f"cents * {percent} // 100")})
        timed = run("build", root, *model)
        if f"* {percent} //" not in (root / "fees.py").read_text("utf-8"):
            raise SystemExit("The feature was not built.")
        return timed

    def edit_code() -> None:
        append(root / max(files, key=lambda path: len(files[path]) * path.endswith(".py")), "# Edited.\n")

    def edit() -> None:
        edit_code()
        append(root / "README.md", f"\nAt most {time.time()} records.\n")

    yield "`adopt`", run("adopt", root)
    yield "`status`", measure(repeats, "status", root)
    yield "`check --no-run`, the first", run("check", root, "--no-run")
    cache_file(CHECKS, root.resolve()).unlink()
    yield "`check`, the first", run("check", root)
    yield "`check` after an edit to the largest file", measure(repeats, "check", root, before=edit_code)
    append(root / TREE_PATH, "fees.py\n")
    yield "`build`, a new file", build_feature(2)
    yield "`build`, unchanged", (unchanged := measure(repeats, "build", root, *model))
    if json.loads(unchanged.output)["model_calls"]:
        raise SystemExit("An unchanged project asked the model.")
    yield "`build`, one requirement changed", build_feature(3)
    projects.write(root, {"tests/test_fees.py": TEST})
    projects.write(reference, {"fees.py": CODE.format(result="max(0, cents * 3 // 100)")})
    yield "`fix` of a failing test", run("fix", "test_refund", root, *model)
    yield "`undo`", run("undo", root)
    yield "`status` after an edit to code and README", measure(repeats, "status", root, before=edit)
    shutil.rmtree(scratch / "cache")
    yield "`status` in a fresh clone", run("status", root)


def cell(timed: Timed) -> str:
    return f"{timed.wall:.2f} ({timed.cpu:.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_option(parser, PROJECTS)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    columns = []
    for name in options.projects:
        with scratch_folder() as scratch:
            helped = measure(options.repeats, "--help")
            columns.append({"`--help`": helped, **dict(life(projects.named(name), scratch, options.repeats))})
    print_head("Seconds of wall time (and of CPU)", *map(projects.title, options.projects))
    for command in columns[0]:
        print_row(command, *(cell(column[command]) for column in columns))


if __name__ == "__main__":
    main()
