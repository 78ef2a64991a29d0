"""Reads a repository's Python files in the order that SketchBLEU joins them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from reposketch_shared.errors import BadInput

MOST_MEGABYTES = 10
MOST_LEVELS = 100


@dataclass(frozen=True)
class File:
    path: Path
    text: str
    """With U+FFFD for bytes that are not UTF-8."""


@dataclass(frozen=True)
class Folder:
    files: list[File]
    subfolders: list[Folder]

    def all_files(self) -> Iterator[File]:
        yield from self.files
        for subfolder in self.subfolders:
            yield from subfolder.all_files()


def read_folder(root: Path) -> Folder:
    """Nothing is left out, but links to folders are not followed."""
    bytes_left = MOST_MEGABYTES * 1_000_000

    def read(folder: Path, level: int) -> Folder:
        nonlocal bytes_left
        entries = sorted(folder.iterdir(), key=lambda entry: entry.name)
        files = [entry for entry in entries if entry.name.endswith(".py") and entry.is_file()]
        bytes_left -= sum(file.stat().st_size for file in files)
        if bytes_left < 0 or level > MOST_LEVELS:
            raise BadInput(
                f"{root} has over {MOST_MEGABYTES} MB of Python or {MOST_LEVELS} levels of folders, "
                f"reached in {folder}: score a copy without virtual environments and build output."
            )
        return Folder(
            [File(file, file.read_text(encoding="utf-8", errors="replace")) for file in files],
            [
                Folder([], []) if entry.is_symlink() else read(entry, level + 1)
                for entry in entries
                if entry.is_dir()
            ],
        )

    try:
        return read(root, 0)
    except OSError as error:
        raise BadInput(
            f"{error.filename} cannot be read ({error.strerror}): give a repository's folder."
        ) from error
