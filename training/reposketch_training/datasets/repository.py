"""Reads a source's text. Nothing in it is ever imported, built or run."""

import os
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory

from reposketch.project.readme_file import readme_among
from reposketch.project.workspace import DiskWorkspace
from reposketch_shared.errors import BadInput
from reposketch_training.datasets.licences import LICENCE_FILE, licence_of_distribution, licence_of_files
from reposketch_training.datasets.samples import Unusable
from reposketch_training.datasets.sources import DISTRIBUTION, GIT_URL, Source

CLONE_SECONDS = 600
CLONE = (
    *("git", "-c", f"core.hooksPath={os.devnull}", "-c", "core.symlinks=false"),
    *("clone", "--quiet", "--depth=1", "--template=", "--"),
)
CLONE_ENVIRONMENT = {"GIT_TERMINAL_PROMPT": "0", "GIT_LFS_SKIP_SMUDGE": "1"}


@dataclass(frozen=True)
class Repository:
    readme: str
    readme_path: str
    licence: str
    paths: list[str]
    workspace: DiskWorkspace


@asynccontextmanager
async def open_repository(source: Source) -> AsyncIterator[Repository]:
    """Raises Unusable."""
    if source.source.startswith(DISTRIBUTION):
        yield _installed(source.name)
    elif GIT_URL.match(source.source):
        with TemporaryDirectory() as scratch:
            yield await _in_folder(_cloned(source, Path(scratch)))
    else:
        yield await _in_folder(Path(source.source))


async def text_of(workspace: DiskWorkspace, path: str) -> str | None:
    """With plain line ends, or None if it is not text."""
    try:
        document = await workspace.read(path)
    except BadInput:
        return None
    return document.text.replace("\r\n", "\n").replace("\r", "\n") if document else None


async def _in_folder(folder: Path) -> Repository:
    workspace = DiskWorkspace(folder)
    try:
        paths = await workspace.paths()
    except BadInput:
        raise Unusable("too many files") from None
    readme = readme_among(paths)
    if readme is None:
        raise Unusable("no README")
    if (text := await text_of(workspace, readme)) is None:
        raise Unusable("README that is not UTF-8 text, or is too large")
    stating = [path for path in paths if LICENCE_FILE.fullmatch(path) or path == "pyproject.toml"]
    licence = licence_of_files({path: await text_of(workspace, path) or "" for path in stating})
    return Repository(text, readme, licence, paths, workspace)


def _installed(name: str) -> Repository:
    found = distribution(name)
    readme = found.metadata.json.get("description", "")
    if not isinstance(readme, str) or not readme.strip():
        raise Unusable("no README")
    tops = (".dist-info", ".egg-info", "..")
    paths = sorted(file.as_posix() for file in found.files or () if not file.parts[0].endswith(tops))
    workspace = DiskWorkspace(Path(str(found.locate_file(""))))
    is_rst = "x-rst" in found.metadata.json.get("description_content_type", "")
    return Repository(
        readme, "README.rst" if is_rst else "README.md", licence_of_distribution(found), paths, workspace
    )


def _cloned(source: Source, folder: Path) -> Path:
    try:
        cloning = subprocess.run(
            [*CLONE, source.source, folder],
            env=os.environ | CLONE_ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=CLONE_SECONDS,
        )
    except FileNotFoundError:
        raise BadInput("git is not installed: install it, or pass folders.") from None
    except subprocess.TimeoutExpired:
        raise Unusable("clone that failed", f"It took over {CLONE_SECONDS} seconds.") from None
    if cloning.returncode:  # What git says may repeat a password in the URL.
        raise Unusable("clone that failed", f"git ended with status {cloning.returncode}: try it by hand.")
    return folder
