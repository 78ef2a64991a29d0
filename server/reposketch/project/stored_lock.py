"""The lock on disk: lock.json, and a journal of what has changed since it was written.

Writing the whole lock after every function would make a build's time grow with the square of its size.
"""

import os
import time
from collections.abc import Collection
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reposketch.project.lock import LOCK_PATH, Lock, Unit, format_lock, parse_lock
from reposketch.project.workspace import OWN_FOLDER, NotText, Workspace, store
from reposketch_shared.code.units import digest
from reposketch_shared.errors import BadInput

JOURNALS = f"{OWN_FOLDER}journals"
"""Each is named after the lock file that it adds to, so that another branch leaves it alone."""
LARGEST_SHARE_OF_TIME = 0.02
"""For writing the whole lock. At a real model's pace, that is after nearly every reply."""


class Entry(BaseModel):
    """A line of the journal."""

    follows: str
    """The version of the lock that it changes."""
    files: dict[str, dict[str, Unit] | None]
    rest: Lock | None = None
    """The other fields, if any has changed."""


class StoredLock:
    def __init__(self, workspace: Workspace) -> None:
        self.version = digest("")
        """Of the lock file with its journal, as last read or written."""
        self.text = ""
        """Of the lock file alone."""
        self._workspace = workspace
        self._journal = workspace.root / JOURNALS / self.version
        self._rest = Lock()
        self._next_whole = 0.0
        """A command's first write is whole, so it never adds to the journal of one that was killed."""
        self._is_synced = True

    @property
    def is_whole(self) -> bool:
        """Whether the lock file needs no journal."""
        return self.version == digest(self.text)

    async def read(self) -> Lock | None:
        try:
            stored = await self._workspace.read(LOCK_PATH)
        except NotText:
            raise BadInput(
                f"{LOCK_PATH} is damaged: restore it from version control, or delete it."
            ) from None
        if not stored:
            return None
        self.text = stored.text.replace("\r\n", "\n")
        self.version, lock = digest(self.text), parse_lock(self.text)
        self._journal = self._journal_of(self.version)
        for line in self._journal_lines():
            try:
                entry = Entry.model_validate_json(line)
            except ValidationError:
                break  # A kill has cut it short, and the history has its write.
            if entry.follows != self.version:
                break
            lock, self.version = _after(entry, lock), digest(line)
        return lock

    async def write(self, lock: Lock) -> None:
        start, text = time.monotonic(), format_lock(lock)
        if text != self.text:
            await store(self._workspace, LOCK_PATH, text)
            self._next_whole = start + (time.monotonic() - start) / LARGEST_SHARE_OF_TIME
        self._journal_of(digest(self.text)).unlink(missing_ok=True)
        self.text, self.version, self._rest = text, digest(text), _rest_of(lock)
        self._journal = self._journal_of(self.version)
        self._journal.unlink(missing_ok=True)
        self._is_synced = True

    async def write_part(self, lock: Lock, paths: Collection[str]) -> None:
        """For when no other file's records have changed."""
        if time.monotonic() >= self._next_whole:
            await self.write(lock)
            return
        files = {path: lock.files.get(path) for path in paths}
        rest = None if _is_same_rest(lock, self._rest) else _rest_of(lock)
        line = Entry(follows=self.version, files=files, rest=rest).model_dump_json(exclude_defaults=True)
        due, self._next_whole = self._next_whole, 0  # Nothing may follow a line that fails half-way.
        self._journal.parent.mkdir(exist_ok=True)
        with self._journal.open("ab") as journal:
            journal.write(f"{line}\n".encode())
        self.version, self._rest = digest(line), rest or self._rest
        self._next_whole, self._is_synced = due, False

    def sync(self) -> None:
        """Before the next write, as the history can make up for the last one only."""
        if not self._is_synced:
            with self._journal.open("ab") as journal:
                os.fsync(journal.fileno())
            self._is_synced = True

    def _journal_of(self, version: str) -> Path:
        if reason := self._workspace.refusal(f"{JOURNALS}/{version}"):
            raise BadInput(f"{reason}: move it away.")
        return self._workspace.root / JOURNALS / version

    def _journal_lines(self) -> list[str]:
        try:
            return self._journal.read_bytes().decode(errors="replace").split("\n")
        except FileNotFoundError:
            return []


def _after(entry: Entry, lock: Lock) -> Lock:
    for path, units in entry.files.items():
        if units is None:
            lock.files.pop(path, None)
        else:
            lock.files[path] = units
    return entry.rest.model_copy(update={"files": lock.files}) if entry.rest else lock


def _rest_of(lock: Lock) -> Lock:
    return lock.model_copy(update={"files": {}}).model_copy(deep=True)


def _is_same_rest(lock: Lock, rest: Lock) -> bool:
    return vars(lock) | {"files": {}} == vars(rest)
