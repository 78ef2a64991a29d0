"""Installs RepoSketch as a stranger would, outside this checkout, and builds a README with a real model.

It installs the last commit, into an environment of the Python that runs it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
README = """# twice

`twice.double(number)` returns the number times two.

```pycon
>>> from twice import double
>>> double(4)
8
```
"""
BUILD = ("build", "--model=smollm2-135m", "--repair-tokens=300", "--allow-unconfined", "--json")
NEEDING_EXTRAS = {
    "eval": ("score", ".", "."),
    "curate": ("curate", "pairs.jsonl", "--out=curated"),
    "train": ("dataset", ".", "--out=data", "--licence=any"),
    "transformers": ("redo", "double", "--engine=transformers", *BUILD[1:2], "--no-run"),
}
PAIR = {"intent": "Double a number.", "code": "def double(number):\n    return 2 * number\n"}


def install(folder: Path, installer: str, source: str, extras: list[str]) -> Path:
    """Gives the command."""
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    venv.create(programs.parent, with_pip=True, symlinks=os.name != "nt")
    pip = [str(programs / "python"), "-m", "pip", "--quiet"]
    place = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", place], cwd=folder, check=True)
        place = next(folder.glob("*.whl")).as_uri()
    command = [*pip, "install"] if installer == "pip" else ["uv", "pip", "install", "-q", "--python", pip[0]]
    wanted = f"reposketch[{','.join(extras)}] @ {place}" if extras else place
    subprocess.run([*command, wanted], cwd=folder, check=True)
    return programs / "reposketch"


def faults(command: Path, project: Path, extras: list[str]) -> list[str]:
    def run(arguments: tuple[str, ...]) -> subprocess.CompletedProcess[str]:
        return subprocess.run([command, *arguments], cwd=project, capture_output=True, encoding="utf-8")

    project.mkdir()
    (project / "README.md").write_text(README, encoding="utf-8")
    built = run(BUILD)
    report = json.loads(built.stdout or "{}")
    # So small a model may get the answer wrong, but the example must have been run on its code.
    if built.returncode not in (0, 1) or not report.get("examples") or report["not_run"]:
        return [f"The build failed: {built.stdout}{built.stderr}"]
    print(f"Built a README: {report['examples_passed']} of {report['examples']} examples pass.")
    (project / "pairs.jsonl").write_text(json.dumps(PAIR), encoding="utf-8")
    found = []
    for extra, arguments in NEEDING_EXTRAS.items():
        done = run(arguments)
        # Extras overlap, so one can bring all that another's command needs.
        names_extra = f'".[{extra}]"' in done.stderr and extra not in extras
        if not (names_extra or (extras and not done.returncode)):
            found.append(f"{arguments[0]} ended with status {done.returncode}: {done.stderr}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--installer", choices=["pip", "uv"], default="pip")
    parser.add_argument("--source", choices=["wheel", "git"], default="wheel")
    parser.add_argument("--extra", choices=NEEDING_EXTRAS, action="append", default=[])
    given = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="reposketch-", ignore_cleanup_errors=True) as name:
        command = install(Path(name), given.installer, given.source, given.extra)
        sys.exit("\n".join(faults(command, Path(name, "twice"), given.extra)) or 0)


if __name__ == "__main__":
    main()
