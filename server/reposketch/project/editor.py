"""A project in an editor. Open documents are the truth, and the editor makes the changes to them."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

from reposketch.project.workspace import OWN_FOLDER, DiskWorkspace, Document
from reposketch_shared.code.units import digest
from reposketch_shared.errors import BadInput
from reposketch_shared.tree import TREE_PATH

RELOAD_SECONDS = 2

EditBuffer = Callable[[Path, str, str], Awaitable[bool]]
"""Takes a file, its old text and its new one. False if the buffer no longer holds the old."""


class OpenBuffers:
    """The text of each open file, as the editor last reported it."""

    def __init__(self) -> None:
        self._texts: dict[Path, str] = {}
        self._written: dict[Path, str] = {}
        self._changed = asyncio.Event()

    def update(self, file: Path, text: str | None) -> None:
        """None closes it."""
        if text is None:
            self._texts.pop(file, None)
        else:
            self._texts[file] = text
        if self._written.get(file) == text:
            self._written.pop(file, None)
        self._changed.set()

    def expect(self, file: Path, text: str) -> None:
        """An editor that opened a file just before it was written on disk needs a moment to reload it."""
        self._written[file] = text

    def forget_expected(self) -> None:
        self._written.clear()

    async def text(self, file: Path) -> str | None:
        if file in self._texts and file in self._written:
            expected = self._written.pop(file)
            with suppress(TimeoutError):
                async with asyncio.timeout(RELOAD_SECONDS):
                    while self._texts.get(file, expected) != expected:
                        self._changed.clear()
                        await self._changed.wait()
        return self._texts.get(file)


class EditorWorkspace(DiskWorkspace):
    def __init__(self, root: Path, buffers: OpenBuffers, edit: EditBuffer) -> None:
        super().__init__(root)
        self._shown_root = root  # The editor does not resolve links.
        self._buffers = buffers
        self._edit = edit

    async def read(self, path: str) -> Document | None:
        """The tab of a deleted file does not bring it back."""
        stored = await super().read(path)
        text = await self._buffer(path) if stored else None
        return stored if text is None else Document(text, digest(text))

    async def apply(self, path: str, text: str | None, version: str | None) -> bool:
        file, stored = self._shown_root / path, await super().read(path)
        old = await self._buffer(path) if stored else None
        if not stored or old is None:
            is_written = await super().apply(path, text, version)
            if is_written and text is not None and not is_record(path):
                self._buffers.expect(file, text)
            return is_written
        if digest(old) != version:
            return False
        if text is not None:
            return await self._edit(file, old, text)
        await self._require_saved(path)
        return await super().apply(path, None, stored.version)

    async def move(self, old_path: str, new_path: str) -> bool:
        await self._require_saved(old_path)
        return await super().move(old_path, new_path)

    async def _buffer(self, path: str) -> str | None:
        """Our own records always go to the disk, even while someone is looking at them."""
        return None if is_record(path) else await self._buffers.text(self._shown_root / path)

    async def _require_saved(self, path: str) -> None:
        text = await self._buffer(path)
        stored = None if text is None else await super().read(path)
        if text is not None and stored and text.splitlines() != stored.text.splitlines():
            raise BadInput(f"{path} is to be moved or removed, and has unsaved changes: save it first.")


def is_record(path: str) -> bool:
    return path.startswith(OWN_FOLDER) and path != TREE_PATH
