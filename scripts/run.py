"""Sets up this checkout, then builds the example, packages the extension, tests, lints or benchmarks.

    python3 scripts/run.py example [options of `reposketch build`]
    python3 scripts/run.py package      writes extension/dist/reposketch.vsix
    python3 scripts/run.py test [arguments of pytest, which leave out the tests in VS Code]
    python3 scripts/run.py test-editor  only the tests in VS Code
    python3 scripts/run.py lint
    python3 scripts/run.py benchmark [NAME...] [options of those benchmarks]    all, if none is named

It needs the standard library, and Node.js 20 for the extension. What it installs goes into .venv, .tools and
node_modules. The tests in VS Code also need Chromium, which root gets from Debian's packages.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
VENV_PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
TOOLS = ROOT / ".tools"
CONSTRAINTS = ROOT / "constraints.txt"
REQUIREMENTS = ("pyproject.toml", "constraints.txt", "package-lock.json")
EXTENSION = ROOT / "extension"
BENCHMARKS = ROOT / "scripts" / "benchmarks"
EXAMPLE = "temperatures"
OLDEST_PYTHON = (3, 11)
INTERRUPTED = 130

PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--no-compile", "--constraint", CONSTRAINTS)
EXTRAS = "eval,train"
LLAMA_SERVER = "llama.cpp ==9222 cpu*"
BUBBLEWRAP = "bubblewrap 0.11.*"
TEST_PROGRAMS = (LLAMA_SERVER, *([BUBBLEWRAP] if sys.platform == "linux" else []))
CODE_SERVER = "code-server 4.114.*"
LINTERS = (("ruff", "check", "."), ("ruff", "format", "--check", "."), ("mypy",), ("lint-imports",))
SEARCH_PATH = os.pathsep.join([str(VENV_PROGRAMS), str(TOOLS / "bin"), os.environ.get("PATH", os.defpath)])

# Byte code is written when a module is first used, which is quicker than compiling all of torch.
ENVIRONMENT = os.environ | {"PATH": SEARCH_PATH, "PYTHONDONTWRITEBYTECODE": ""}


class SetUpFailed(Exception):
    pass


def run(program: str, *arguments: str | Path, folder: Path = ROOT) -> int:
    """This checkout's own programs come first."""
    if not (found := shutil.which(program, path=SEARCH_PATH)):
        raise SetUpFailed(f"This needs {program}: install it, then run this again.")
    command = [found, *arguments]
    with subprocess.Popen(command, cwd=folder, env=ENVIRONMENT) as process:
        try:
            return process.wait()
        except KeyboardInterrupt:
            process.wait()  # it got the same Ctrl-C, and is putting its work away
            raise


def set_up(what: str, *arguments: str | Path, stamp: Path, program: str = "python") -> None:
    """Runs the program, unless that was done with the same arguments and requirements."""
    requirements = b"".join((ROOT / name).read_bytes() for name in REQUIREMENTS)
    digest = hashlib.sha256(repr(arguments).encode() + requirements).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing {what}...", file=sys.stderr, flush=True)
    if run(program, *arguments) != 0:
        raise SetUpFailed(f"Installing {what} failed: see the error above, then run this again.")
    stamp.write_text(digest)


def install_packages(*, for_development: bool = False) -> None:
    if not shutil.which("pip", path=VENV_PROGRAMS):
        try:
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        except subprocess.CalledProcessError as error:
            raise SetUpFailed(
                "This Python cannot make a virtual environment: install python3-venv."
            ) from error
    set_up("a pip that knows dependency groups", *PIP_INSTALL, "pip>=25.1", stamp=VENV / "pip.stamp")
    set_up("RepoSketch", *PIP_INSTALL, "--editable", ".", stamp=VENV / "reposketch.stamp")
    if for_development:
        everything = ("--editable", f".[{EXTRAS}]", "--group", "dev")
        set_up("the extras and the tools", *PIP_INSTALL, *everything, stamp=VENV / "dev.stamp")


def install_programs(*programs: str, folder: Path = TOOLS) -> None:
    set_up("a conda-forge client", *PIP_INSTALL, "py-rattler", stamp=VENV / "rattler.stamp")
    installer = ROOT / "scripts" / "install_programs.py"
    set_up(
        " and ".join(program.split()[0] for program in programs),
        installer,
        folder,
        *programs,
        stamp=folder / "programs.stamp",
    )


def install_node_packages() -> None:
    set_up("the npm packages", "ci", "--loglevel=error", program="npm", stamp=ROOT / "node_modules" / "stamp")


def install_chromium() -> None:
    if shutil.which("chromium"):
        return
    is_root = sys.platform == "linux" and os.geteuid() == 0
    installing = ("install", "-qq", "-y", "--no-install-recommends", "chromium", "fonts-dejavu-core")
    if not is_root or run("apt-get", "update", "-qq") or run("apt-get", *installing):
        raise SetUpFailed(
            "The tests in VS Code need `chromium` on the PATH: install it, then run this again."
        )


def install_code_server() -> None:
    install_programs(CODE_SERVER, folder=TOOLS / "editor")  # apart, as it brings a Node.js of its own


EDITOR_SET_UP = (install_code_server, install_chromium, install_node_packages)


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
    install_programs(*TEST_PROGRAMS)
    with ThreadPoolExecutor() as meanwhile:
        downloads = [meanwhile.submit(step) for step in ([] if arguments else EDITOR_SET_UP)]
        install_packages(for_development=True)
        status = run("pytest", *(arguments or ["--numprocesses=2", "--dist=loadfile"]))
        for download in downloads:
            download.result()
    return status if arguments else max(test_editor(), status, key=bool)


def test_editor() -> int:
    install_packages(for_development=True)
    for step in EDITOR_SET_UP:
        step()
    return package() or npm("test")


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
    install_programs(*TEST_PROGRAMS)
    statuses = []
    for name in names or known:
        print(f"\n## {name}\n", flush=True)
        statuses.append(run("python", BENCHMARKS / f"{name}.py", *options))
    return 1 if any(statuses) else 0


def main() -> int:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("RepoSketch needs Python 3.11 or later: run this script with one.")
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
