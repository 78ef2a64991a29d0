"""Answers the server. The first work imports the pipeline, so a process that only looks stays small."""

import traceback
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING

from reposketch.lsp.channel import Channel
from reposketch.lsp.messages import BufferChanged, Do, EditBuffer, Look, Writes
from reposketch.lsp.worker.viewer import Viewer
from reposketch.project.editor import EditorWorkspace, OpenBuffers, is_record
from reposketch_shared.protocol.models import ChatText

if TYPE_CHECKING:
    from reposketch.lsp.worker.doer import Doer


class Host:
    def __init__(self, reader: IO[bytes], writer: IO[bytes]) -> None:
        self.channel = Channel(reader, writer, self._hear, self._answer)
        self._buffers = OpenBuffers()
        self._chats: dict[int, Callable[[str], None]] = {}
        self._viewer = Viewer()

    @cached_property
    def _doer(self) -> Doer:
        from reposketch.lsp.worker.doer import Doer
        from reposketch.lsp.worker.models import Models

        return Doer(self.channel, Models(self.channel, self._chats))

    def _hear(self, message: BufferChanged | ChatText) -> None:
        if isinstance(message, BufferChanged):
            self._buffers.update(message.file, message.text)
        elif listener := self._chats.get(message.id):
            listener(message.text)

    async def _answer(self, question: Look | Do) -> object:
        self._buffers.forget_expected()
        try:
            if isinstance(question, Look):
                return await self._viewer.view(question, self._workspace)
            return await self._doer.do(question, self._workspace)
        except Exception as error:
            traceback.print_exc()
            raise RuntimeError(f"{type(error).__name__}: {error}") from None

    def _workspace(self, root: Path) -> EditorWorkspace:
        return TellingWorkspace(root, self._buffers, self.channel)


class TellingWorkspace(EditorWorkspace):
    def __init__(self, root: Path, buffers: OpenBuffers, channel: Channel) -> None:
        super().__init__(root, buffers, lambda file, old, new: channel.ask(EditBuffer(file, old, new)))
        self._channel = channel

    async def apply(self, path: str, text: str | None, version: str | None) -> bool:
        if not is_record(path):
            current = await self.read(path)
            self._channel.tell(Writes(path, current.text if current else None, text))
        return await super().apply(path, text, version)

    async def move(self, old_path: str, new_path: str) -> bool:
        self._channel.tell(Writes(new_path, None, None, moved_from=old_path))
        return await super().move(old_path, new_path)
