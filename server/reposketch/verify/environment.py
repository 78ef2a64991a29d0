"""The interpreter for a project's code: the standard library, pytest, and what was installed for it."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import venv
from collections.abc import Iterable
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path

import platformdirs
from filelock import FileLock
from packaging.requirements import Requirement
from packaging.utils import InvalidName, canonicalize_name

from reposketch_shared.errors import BadInput, RepoSketchError

PYTEST_LINK = "reposketch-pytest.pth"
INSTALL_SECONDS = 1800


class Environment:
    """A virtual environment in the user's cache folder. Nothing in the project's folder affects it."""

    def __init__(self, root: Path) -> None:
        cache_folder = platformdirs.user_cache_path("reposketch") / "environments"
        interpreter = f"{sys.base_prefix} {sys.version}"
        self._folder = cache_folder / _digest(f"{root.resolve()} {interpreter}")
        self._pytest_folder = cache_folder / f"pytest-{_digest(f'{_pytest_versions()} {interpreter}')}"
        paths = sysconfig.get_paths("venv", vars={"base": str(self._folder), "platbase": str(self._folder)})
        self.packages = Path(paths["purelib"])
        self._python = Path(paths["scripts"], "python.exe" if os.name == "nt" else "python")

    @cached_property
    def python(self) -> Path:
        """Made on first use."""
        self._create()
        return self._python

    @property
    def readable(self) -> list[Path]:
        """What the sandbox must let `python` read."""
        return [self._folder, self._pytest_folder]

    def installed(self) -> dict[str, str]:
        """The version of each distribution that `python` sees, by normalised name."""
        return {**_pytest_versions(), **self._own_versions()}

    def install(self, distributions: Iterable[str]) -> None:
        """Install wheels by name. Call this only after the user has agreed to these names."""
        missing = {_checked_name(name) for name in distributions} - self.installed().keys()
        if not missing:
            return
        self._create()
        with _lock(self._folder), tempfile.TemporaryDirectory(dir=self._folder) as staging:
            # A fresh folder keeps a failed install harmless. It also spares pip from starting this
            # environment's interpreter, which would run the packages' .pth files outside the sandbox.
            fresh = Path(staging, "fresh")
            _pip_install(sorted(missing | self._own_versions().keys()), fresh)
            shutil.copy(self.packages / PYTEST_LINK, fresh)
            self.packages.rename(Path(staging, "old"))
            fresh.rename(self.packages)

    def _own_versions(self) -> dict[str, str]:
        found = metadata.distributions(path=[str(self.packages)])
        return {canonicalize_name(distribution.name): distribution.version for distribution in found}

    def _create(self) -> None:
        with _lock(self._pytest_folder):
            if not self._pytest_folder.exists():
                _copy_pytest(self._pytest_folder)
        link, target = self.packages / PYTEST_LINK, f"{self._pytest_folder}\n"
        with _lock(self._folder):
            if not (self._python.exists() and link.exists() and link.read_text(encoding="utf-8") == target):
                venv.create(self._folder, symlinks=os.name != "nt")
                link.write_text(target, encoding="utf-8")


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"))


def _checked_name(name: str) -> str:
    # Normalising also turns "x.whl" into a name that pip cannot take for a file.
    try:
        return canonicalize_name(name, validate=True)
    except InvalidName:
        raise BadInput(
            f"{name!r} is not a package name; give one such as 'flask', with no version."
        ) from None


@cache
def _pytest_versions() -> dict[str, str]:
    """RepoSketch's own pytest and all that it requires."""
    versions: dict[str, str] = {}
    pending = ["pytest"]
    while pending:
        distribution = metadata.distribution(pending.pop())
        versions[canonicalize_name(distribution.name)] = distribution.version
        for requirement in map(Requirement, distribution.requires or []):
            if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
                pending.append(requirement.name)
    return versions


def _copy_pytest(folder: Path) -> None:
    """One copy serves every project; it needs no network and shows none of RepoSketch's other packages."""
    with tempfile.TemporaryDirectory(dir=folder.parent) as staging:
        copy = Path(staging, "copy")
        for name in _pytest_versions():
            for file in metadata.files(name) or []:
                if ".." not in file.parts and file.suffix != ".pyc":
                    (copy / file).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(file.locate(), copy / file)
        # The sandbox cannot write bytecode here, so compile now what a run of pytest loads.
        warm_up = "import sys; sys.path.insert(0, '.'); import pytest; pytest.main(['--version'] * 2)"
        subprocess.run([sys.executable, "-I", "-S", "-c", warm_up], cwd=copy, capture_output=True)
        copy.rename(folder)


def _pip_install(names: list[str], target: Path) -> None:
    options = ["--only-binary=:all:", "--no-input", "--disable-pip-version-check", f"--target={target}"]
    try:
        pip = subprocess.run(
            [sys.executable, "-m", "pip", "install", *options, *names],
            cwd=target.parent,  # never the project, where a pip.py would be run instead
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise RepoSketchError(f"Installing {', '.join(names)} took too long; check the network.") from None
    if pip.returncode == 0:
        return
    if unknown := re.search(r"No matching distribution found for (\S+)", pip.stderr):
        raise RepoSketchError(
            f"The package index offers no wheel of {unknown[1]} for this Python; "
            "check the name, which a model may have invented, and that the index can be reached."
        )
    reason = pip.stderr.strip().rpartition("\n")[2]
    raise RepoSketchError(f"pip could not install {', '.join(names)} ({reason}); fix that and try again.")
