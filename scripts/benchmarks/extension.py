"""Times the packaged extension in real VS Code: code-server, in Chromium. The model is the replay model."""

import argparse
import json
import statistics
import subprocess
from pathlib import Path
from typing import Any

from support import projects
from support.timing import print_head, print_row, run, scratch_folder

from reposketch_shared.code.functions import functions
from reposketch_shared.code.modules import is_python
from reposketch_shared.tree import TREE_PATH

EXTENSION = Path(__file__).resolve().parents[2] / "extension"
PROJECTS = ("5", "500", "rich")
OPENED_FILES = 3
MISSING_FILES = 20
IN_EDITOR, BY_COMMAND = "A build, from the click to its end", "The same build by the command"
FEATURE = """

## Fees

`fees.py` has `fee(cents)`, which gives 2 percent of the cents, rounded down.

```pycon
>>> from fees import fee
>>> fee(100)
2
```
"""
FEES = 'def fee(cents):\n    """A share of the cents."""\n    return cents * 2 // 100\n'


def in_vscode(script: str, *arguments: str | Path) -> Any:
    command = ["node", "--enable-source-maps", f"dist/test/{script}.js", *map(str, arguments)]
    ended = subprocess.run(command, cwd=EXTENSION, stdout=subprocess.PIPE, text=True, check=False)
    if ended.returncode:
        raise SystemExit(f"{script}.js failed: see the error above. It had measured {ended.stdout}")
    return json.loads(ended.stdout)


def prepare(root: Path, files: projects.Files, missing: list[str]) -> Path:
    """An adopted project, in which a build has these files and a new feature to write."""
    run("adopt", projects.write(root, files))
    for path in missing:
        (root / path).unlink()
    tree = (root / TREE_PATH).read_text("utf-8")
    return projects.write(root, {"README.md": files["README.md"] + FEATURE, TREE_PATH: f"{tree}fees.py\n"})


def measure(name: str, scratch: Path) -> dict[str, float]:
    files = projects.named(name)
    model = f"replay:{projects.write(scratch / 'reference', files | {'fees.py': FEES})}"
    found = {path: [*functions(text).values()] for path, text in files.items() if is_python(path)}
    with_code = sorted(filter(found.__getitem__, found), key=lambda path: len(files[path]))
    missing, largest = with_code[:-OPENED_FILES][:MISSING_FILES], with_code[-OPENED_FILES:]
    places = [f"{path}:{found[path][-1].first_line}" for path in largest]
    twin, root = (prepare(scratch / folder / name, files, missing) for folder in ("command", "editor"))
    by_command = run("build", twin, "--json", "--model", model)
    figures = {}
    for figure, times in in_vscode("benchmark", root, model, *places).items():
        figures[figure] = statistics.median(times)
        if figure == IN_EDITOR:
            figures[BY_COMMAND] = 1000 * by_command.wall
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    projects.add_option(parser, PROJECTS)
    options, columns = parser.parse_args(), []
    for name in options.projects:
        with scratch_folder() as scratch:
            columns.append(measure(name, scratch))
    print_head("Milliseconds", *map(projects.title, options.projects))
    for figure in max(columns, key=len):
        print_row(figure, *(f"{column[figure]:,.0f}" if figure in column else "" for column in columns))
    costs = in_vscode("studyBenchmark")
    median, high = statistics.median(costs), statistics.quantiles(costs, n=20)[-1]
    print(
        f"\nOver {len(costs)} keystrokes, the study tracker takes {median:.3f} ms of the extension host"
        f" at the median, and {high:.3f} ms at the 95th percentile."
    )


if __name__ == "__main__":
    main()
