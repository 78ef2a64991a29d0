"""The one way to a project's files. On the command line that is the disk."""

import asyncio
import hashlib
import io
import json
import os
import re
import shutil
import stat
import tokenize
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from pathspec import GitIgnoreSpec

from reposketch_shared import limits
from reposketch_shared.code.modules import is_python
from reposketch_shared.errors import BadInput, RepoSketchError

MAX_TEXT_BYTES = 1_000_000
OWN_FOLDER = ".reposketch/"
PLAIN_PATH = re.compile(r"(\.?\w[\w.-]*/)*\.?\w[\w.-]*")
NEVER_SOURCE = ["__pycache__/", "node_modules/", "*.egg-info/", ".*", "!.gitignore"]


class NotText(BadInput):
    """The file is binary, too large, or in a legacy encoding."""


@dataclass(frozen=True)
class Document:
    text: str
    version: str


class Workspace(Protocol):
    @property
    def root(self) -> Path: ...

    async def paths(self) -> list[str]:
        """The project's files, without hidden and ignored ones."""

    async def read(self, path: str) -> Document | None:
        """None if there is no such file. Raises NotText."""

    async def apply(self, path: str, text: str | None, version: str | None) -> bool:
        """Write, or remove for None. Refuses with False if the file is no longer at that version."""

    async def move(self, old_path: str, new_path: str) -> bool:
        """With its bytes and its mode. Refuses with False if the new path is taken."""

    def refusal(self, path: str) -> str | None:
        """Why this path cannot be a file here."""


async def store(workspace: Workspace, path: str, text: str | None) -> None:
    """For RepoSketch's own records, which nobody else edits."""
    stored = await workspace.read(path)
    await workspace.apply(path, text, stored.version if stored else None)


class DiskWorkspace:
    def __init__(self, root: Path) -> None:
        if not root.is_dir():
            raise BadInput(f"{root} is not a folder: pass the folder that holds the README.")
        self.root = root.resolve()

    async def paths(self) -> list[str]:
        ignore_file = self.root / ".gitignore"
        patterns = ignore_file.read_text("utf-8-sig", "replace").splitlines() if ignore_file.is_file() else []
        ignored = GitIgnoreSpec.from_lines([*filter(_is_pattern, patterns), *NEVER_SOURCE])
        found: list[str] = []
        for folder, folders, files in os.walk(self.root):
            prefix = "".join(f"{part}/" for part in Path(folder).relative_to(self.root).parts)
            folders[:] = [
                name
                for name in folders
                if not ignored.match_file(f"{prefix}{name}/")
                and not Path(folder, name, "pyvenv.cfg").exists()
            ]
            names = (prefix + name for name in files if not ignored.match_file(prefix + name))
            found += filter(self._is_file, names)
            if len(found) > limits.TREE_FILES:
                raise BadInput(
                    f"{self.root} holds over {limits.TREE_FILES:,} files: list data folders in .gitignore."
                )
        return sorted(found)

    async def read(self, path: str) -> Document | None:
        data = _bytes(self._file(path), path)
        if data is None:
            return None
        try:
            text = data.decode(_encoding(path, data))
        except UnicodeError, SyntaxError:
            raise NotText(f"{path} is binary or in a legacy encoding: save it as UTF-8 text.") from None
        if "\0" in text:
            raise NotText(f"{path} holds binary data: save it as UTF-8 text.")
        return Document(text, _version(data))

    async def apply(self, path: str, text: str | None, version: str | None) -> bool:
        file = self._file(path)
        old = _bytes(file, path)
        if (old is None) != (version is None):
            return False
        draft = file.with_name(f".{file.name}.draft")
        try:
            if text is not None:
                if old is None:
                    file.parent.mkdir(parents=True, exist_ok=True)
                _write_through(draft, _encoded(path, text, old or b""))
            # Compared last, so that a save made while the draft was written is seen.
            current = _bytes(file, path)
            if (None if current is None else _version(current)) != version:
                return False
            if text is None:
                file.unlink(missing_ok=True)
                self._prune(file.parent)
                return True
            if current is not None:
                shutil.copymode(file, draft)
            await _replace(file, draft)
        except OSError as error:
            raise RepoSketchError(
                f"{path} cannot be written ({error.strerror}): fix that and try again."
            ) from None
        finally:
            if os.path.lexists(draft):
                draft.unlink()
        return True

    async def move(self, old_path: str, new_path: str) -> bool:
        old, new = self._file(old_path), self._file(new_path)
        if os.path.lexists(new) or not old.exists():
            return False
        new.parent.mkdir(parents=True, exist_ok=True)
        old.rename(new)
        self._prune(old.parent)
        return True

    def refusal(self, path: str) -> str | None:
        if self._is_plain(path):
            return None
        file = self.root / path
        if not self._is_reachable(path):
            return f"{path} goes through a link to a place that is not the project's"
        if file.is_dir() or any(parent.is_file() for parent in file.parents):
            return f"{path} clashes with a file or folder that is already there"
        return None

    def _is_plain(self, path: str) -> bool:
        """The usual case, quickly: real folders that lead to a real file, or to nothing yet."""
        if not PLAIN_PATH.fullmatch(path):
            return False
        place, names = str(self.root), path.split("/")
        for depth, name in enumerate(names, start=1):
            try:
                found = os.lstat(place := f"{place}/{name}")
            except OSError as error:
                return isinstance(error, FileNotFoundError)
            is_kind = stat.S_ISREG if depth == len(names) else stat.S_ISDIR
            is_junction = bool(getattr(found, "st_reparse_tag", False))  # on Windows
            if is_junction or not is_kind(found.st_mode):
                return False
        return True

    def _prune(self, folder: Path) -> None:
        while folder != self.root and not any(folder.iterdir()):
            folder.rmdir()
            folder = folder.parent

    def _is_file(self, path: str) -> bool:
        return self._is_plain(path) or ((self.root / path).is_file() and self._is_reachable(path))

    def _is_reachable(self, path: str) -> bool:
        """A link may lead elsewhere in the project, but not out of it or to something hidden."""
        target = Path(os.path.realpath(self.root / path))
        if target == self.root / path:
            return True
        is_inside = target.is_relative_to(self.root)
        return is_inside and not any(part.startswith(".") for part in target.relative_to(self.root).parts)

    def _file(self, path: str) -> Path:
        if self._is_plain(path):
            return self.root / path
        if reason := self.refusal(path):
            raise BadInput(f"{reason}: move it away.")
        return (self.root / path).resolve()


def _bytes(file: Path, path: str) -> bytes | None:
    try:
        if file.stat().st_size > MAX_TEXT_BYTES and not path.startswith(OWN_FOLDER):
            raise NotText(f"{path} is larger than {MAX_TEXT_BYTES:,} bytes: shorten or split it.")
        return file.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise BadInput(f"{path} cannot be read ({error.strerror}): fix that and try again.") from None


def _is_pattern(line: str) -> bool:
    """Git passes over a line of .gitignore that it cannot read."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError, re.error:
        return False
    return True


def _encoding(path: str, data: bytes) -> str:
    if is_python(path):
        return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    return json.detect_encoding(data)


def _encoded(path: str, text: str, old: bytes) -> bytes:
    """As the file was."""
    try:
        return text.encode(_encoding(path, old))
    except UnicodeError:
        raise BadInput(f"{path} is in an encoding that cannot hold the new text: save it as UTF-8.") from None


def _write_through(file: Path, data: bytes) -> None:
    file.unlink(missing_ok=True)
    with file.open("xb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


async def _replace(file: Path, draft: Path) -> None:
    """Windows refuses while another process, such as the editor's viewer, is reading the file."""
    for pause in (0.01, 0.05, 0.25) if os.name == "nt" else ():
        with suppress(PermissionError):
            draft.replace(file)
            return
        await asyncio.sleep(pause)
    draft.replace(file)


def _version(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
