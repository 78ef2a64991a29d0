"""Follows a project's files, on disk and in the editor, and says whose each change is."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from reposketch.project.history import History
from reposketch.project.lock import Owner
from reposketch.project.workspace import DiskWorkspace
from reposketch.tracker.authorship import OTHER_BUILD, PERSON
from reposketch.tracker.statistics import followed_files, is_followed
from reposketch_shared.errors import BadInput

Report = Callable[[Mapping[str, str | None], int], None]
"""Takes the new texts of files that changed together, and their author."""


class Follower:
    def __init__(self, root: Path, buffers: Mapping[Path, str]) -> None:
        self.root = root
        self.report: Report = lambda texts, author: None
        self.is_building = False
        """The disk is not read meanwhile, as it may show a write before we are told of it."""
        self._workspace = DiskWorkspace(root)
        self._disk = asyncio.run(followed_files(self._workspace))
        self._is_disk_stale = False
        self._buffers = {path: text for file, text in buffers.items() if (path := self._path(file))}
        self._expected: dict[str, tuple[str | None, int]] = {}
        self.files = self._current()
        """As last reported."""

    def touched(self, file: Path, buffer: str | None) -> None:
        """With the file's text if it is open. It may also be a folder."""
        if path := self._path(file):
            # The same text again means a save, or news from the disk.
            self._is_disk_stale |= buffer is None or self._buffers.get(path, buffer) == buffer
            if buffer is None:
                self._buffers.pop(path, None)
            else:
                self._buffers[path] = buffer
                self._confirm(path, buffer)  # At once, as the next keystroke would hide it.
        elif file.is_relative_to(self.root) and not file.suffix:
            self._is_disk_stale = True

    def will_write(self, file: Path, old: str | None, new: str | None, author: int) -> None:
        """The write may yet be refused, so it is the author's only once its text is seen."""
        if path := self._path(file):
            self._confirm(path, old)
            self._on_disk(path, old)
            self.settle()
            self._expected[path], self._is_disk_stale = (new, author), True

    def settle(self, *, rereading: bool = False) -> None:
        if (self._is_disk_stale or rereading) and not self.is_building:
            with suppress(BadInput):  # Too many files, for now: the last reading stands.
                self._disk, self._is_disk_stale = asyncio.run(followed_files(self._workspace)), False
        current, by_author = self._current(), defaultdict[int, dict[str, str | None]](dict)
        last_build = cache(self._last_build)
        for path in sorted(current.keys() | self.files.keys()):
            if (text := current.get(path)) == self.files.get(path):
                continue
            if self._is_expected(path, text):
                _, author = self._expected.pop(path)
            else:
                is_built = text and text == self._disk[path] and (path, _plain(text)) in last_build()
                author = OTHER_BUILD if is_built else PERSON
            by_author[author][path] = text
        for author, texts in by_author.items():
            self.report(texts, author)
        self.files = current

    def _confirm(self, path: str, text: str | None) -> None:
        if self._is_expected(path, text):
            self._on_disk(path, text)
            self.settle()

    def _is_expected(self, path: str, text: str | None) -> bool:
        return path in self._expected and _plain(self._expected[path][0]) == _plain(text)

    def _on_disk(self, path: str, text: str | None) -> None:
        if text is None:
            self._disk.pop(path, None)
        else:
            self._disk[path] = text

    def _current(self) -> dict[str, str]:
        """The tab of a deleted file does not bring it back."""
        return {path: self._buffers.get(path, text) for path, text in self._disk.items()}

    def _path(self, file: Path) -> str | None:
        path = file.relative_to(self.root).as_posix() if file.is_relative_to(self.root) else ""
        return path if is_followed(path) else None

    def _last_build(self) -> set[tuple[str, str | None]]:
        """What it wrote, which is how a build in a terminal is known."""
        with suppress(BadInput):
            for build in builds_in(self.root)[-1:]:
                steps = History(self._workspace).steps(build)
                return {(step.path, _plain(step.new)) for step in steps if step.owner is Owner.GENERATED}
        return set()


def builds_in(root: Path) -> list[str]:
    try:
        return History(DiskWorkspace(root)).builds()
    except BadInput:
        return []


def _plain(text: str | None) -> str | None:
    return text and text.replace("\r\n", "\n")
