"""Sets up this checkout, then builds the example, packages the extension, tests, lints or benchmarks.

    python3 scripts/run.py example [options of `reposketch build`]
    python3 scripts/run.py package      writes extension/dist/reposketch.vsix
    python3 scripts/run.py test [arguments of pytest, which leave out the tests in VS Code]
    python3 scripts/run.py test-editor  only the tests in VS Code
    python3 scripts/run.py lint
    python3 scripts/run.py benchmark [NAME...] [options of those benchmarks]    all, if none is named

It needs the standard library, and Node.js 26 for the extension. What it installs goes into .venv, .tools and
node_modules. The tests and the benchmark in VS Code also need Chromium, which on Debian it
unpacks by itself.
"""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile

from setting_up import (
    BUBBLEWRAP,
    CONSTRAINTS,
    EDITOR_SET_UP,
    ROOT,
    SEARCH_PATH,
    SetUpFailed,
    install_node_packages,
    install_packages,
    install_programs,
    install_test_programs,
    run,
)

EXTENSION = ROOT / "extension"
BENCHMARKS = ROOT / "scripts" / "benchmarks"
EXAMPLE = "temperatures"
OLDEST_PYTHON = (3, 14)
INTERRUPTED = 130
LINTERS = (("ruff", "check", "."), ("ruff", "format", "--check", "."), ("mypy",), ("lint-imports",))


def npm(script: str) -> int:
    return run("npm", "run", "--silent", script, folder=EXTENSION)


def package() -> int:
    """The extension carries our wheel, and the versions that it was tested with."""
    install_packages()
    install_node_packages()
    bundled = EXTENSION / "bundled"
    shutil.rmtree(bundled, ignore_errors=True)
    if status := run("python", "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", bundled, "."):
        return status
    for file in (CONSTRAINTS, ROOT / "LICENSE"):
        shutil.copy(file, bundled)
    return npm("package")


def example(arguments: list[str]) -> int:
    install_packages()
    if sys.platform == "linux" and not shutil.which("bwrap", path=SEARCH_PATH):
        with suppress(SetUpFailed):  # without a sandbox, the build asks before it runs anything
            install_programs(BUBBLEWRAP)
    project = ROOT / "build" / EXAMPLE
    if not project.exists():  # a second run goes on from the first, with the user's edits
        shutil.copytree(ROOT / "examples" / EXAMPLE, project)
    print(f"Building in {project}", file=sys.stderr, flush=True)
    return run("reposketch", "build", *arguments, folder=project)


def test(arguments: list[str]) -> int:
    install_packages()
    install_test_programs()
    with ThreadPoolExecutor() as meanwhile:
        downloads = [meanwhile.submit(step) for step in ([] if arguments else EDITOR_SET_UP)]
        install_packages(for_development=True)
        status = run("pytest", *(arguments or ["--numprocesses=2", "--dist=loadfile"]))
        for download in downloads:
            download.result()
    return status if arguments else max(test_editor(), status, key=bool)


def set_up_editor() -> int:
    install_packages(for_development=True)
    for step in EDITOR_SET_UP:
        step()
    return package()


def test_editor() -> int:
    return set_up_editor() or npm("test")


def lint() -> int:
    install_packages(for_development=True)
    install_node_packages()
    statuses = [*(run(*command) for command in LINTERS), npm("lint")]
    return 1 if any(statuses) else 0


def benchmark(arguments: list[str]) -> int:
    known = sorted(script.stem for script in BENCHMARKS.glob("*.py"))
    names = list(takewhile(lambda argument: not argument.startswith("-"), arguments))
    options = arguments[len(names) :]
    if not set(names) <= set(known) or (options and not names):
        print(
            f"Name benchmarks first, and then their options. They are: {', '.join(known)}.", file=sys.stderr
        )
        return 2
    install_packages(for_development=True)
    install_test_programs()
    statuses = []
    for name in names or known:
        print(f"\n## {name}\n", flush=True)
        status = (set_up_editor() or npm("pretest")) if name == "extension" else 0
        statuses.append(status or run("python", BENCHMARKS / f"{name}.py", *options))
    return 1 if any(statuses) else 0


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("RepoSketch needs Python 3.14 or later: run this script with one.")
    command, arguments = sys.argv[1:2], sys.argv[2:]
    if command == ["example"]:
        return example(arguments)
    if command == ["test"]:
        return test(arguments)
    if command == ["benchmark"]:
        return benchmark(arguments)
    plain = {"package": package, "test-editor": test_editor, "lint": lint}
    if command and command[0] in plain and not arguments:
        return plain[command[0]]()
    print(__doc__, file=sys.stderr)
    return 2


if __name__ == "__main__":
    try:
        sys.exit(main())
    except SetUpFailed as failure:
        sys.exit(str(failure))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
