"""Installs what a checkout needs into .venv, .tools and node_modules, with the standard library alone."""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
VENV_PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
TOOLS = ROOT / ".tools"
CONSTRAINTS = ROOT / "constraints.txt"
REQUIREMENTS = ("pyproject.toml", "constraints.txt", "package-lock.json")

PIP_INSTALL = ("-m", "pip", "install", "--quiet", "--no-compile", "--constraint", CONSTRAINTS)
EXTRAS = "curate,eval,train,transformers"
LLAMA_SERVER = "llama.cpp ==9222 cpu*"
BUBBLEWRAP = "bubblewrap 0.11.*"
OLLAMA = "ollama 0.24.* cpu*"
CODE_SERVER = "code-server 4.114.*"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OWN_PROGRAMS = (VENV_PROGRAMS, TOOLS / "bin", TOOLS / "ollama" / "bin")
SEARCH_PATH = os.pathsep.join([*map(str, OWN_PROGRAMS), os.environ.get("PATH", os.defpath)])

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


def install_test_programs() -> None:
    install_programs(LLAMA_SERVER, *([BUBBLEWRAP] if sys.platform == "linux" else []))
    install_programs(OLLAMA, folder=TOOLS / "ollama")  # apart, or it loads llama.cpp's libraries and crashes


def install_node_packages() -> None:
    set_up("the npm packages", "ci", "--loglevel=error", program="npm", stamp=ROOT / "node_modules" / "stamp")


def install_chromium() -> None:
    if any(shutil.which(name, path=SEARCH_PATH) for name in BROWSERS):
        return
    if not shutil.which("apt-get"):
        raise SetUpFailed(
            "The tests in VS Code need `chromium` on the PATH: install it, then run this again."
        )
    folder = TOOLS / "chromium"
    set_up("Chromium", ROOT / "scripts" / "unpack_chromium.py", folder, TOOLS / "bin", stamp=folder / "stamp")


def install_code_server() -> None:
    install_programs(CODE_SERVER, folder=TOOLS / "editor")  # apart, as it brings a Node.js of its own


EDITOR_SET_UP = (install_code_server, install_chromium, install_node_packages)
