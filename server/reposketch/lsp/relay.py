"""What the working process asks of the editor: edits, consent, keys and the editor's own models."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reposketch.lsp.messages import Agrees, Converse, DescribeModel, EditBuffer, KeyFor
from reposketch.lsp.server import Server
from reposketch_shared.errors import BadInput, ModelUnusable
from reposketch_shared.protocol import models

SYNC_SECONDS = 5
YES, NO = "Yes", "No"


class Relay:
    def __init__(self, server: Server, tell_worker: Callable[[object], None]) -> None:
        self.buffer_changed = asyncio.Event()
        self._server = server
        self._answers: dict[str, bool] = {}
        server.on_notification(models.CHAT_TEXT, tell_worker)

    async def answer(self, question: EditBuffer | Agrees | KeyFor | DescribeModel | Converse) -> object:
        match question:
            case EditBuffer():
                return await self._edit(question)
            case Agrees(text):
                return await self._agrees(text)
            case KeyFor(url) if self._server.is_extension:
                return (await self._server.ask(models.KEY, models.Endpoint(url=url))).key
            case KeyFor():
                return None
        try:
            return await self._ask_model(question)
        except JsonRpcException as refusal:
            raise ModelUnusable(refusal.message) from None

    async def _edit(self, edit: EditBuffer) -> bool:
        """The edit names its version, so the editor refuses it if the user has typed meanwhile."""
        buffer = self._server.buffers.get(edit.file)
        if not buffer or buffer.source != edit.old:
            return False
        version = buffer.version
        document = types.OptionalVersionedTextDocumentIdentifier(buffer.uri, version)
        change = types.WorkspaceEdit(
            document_changes=[types.TextDocumentEdit(document, list(buffer.edits_to(edit.new)))]
        )
        result = await self._server.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(change, "RepoSketch")
        )
        with suppress(TimeoutError):  # The answer can overtake the notice of the change.
            async with asyncio.timeout(SYNC_SECONDS):
                while self._server.buffers.get(edit.file) is buffer and buffer.version == version:
                    self.buffer_changed.clear()
                    await self.buffer_changed.wait()
            return result.applied
        raise BadInput(f"The editor would not change {edit.file.name}: make it writable, or close it.")

    async def _agrees(self, question: str) -> bool:
        """An answer stands until the editor closes. A dismissed question is a no, and comes again."""
        if question not in self._answers:
            choices = [types.MessageActionItem(YES), types.MessageActionItem(NO)]
            asking = types.ShowMessageRequestParams(types.MessageType.Warning, question, choices)
            if chosen := await self._server.window_show_message_request_async(asking):
                self._answers[question] = chosen.title == YES
        return self._answers.get(question, False)

    async def _ask_model(self, question: DescribeModel | Converse) -> object:
        if not self._server.is_extension:
            raise ModelUnusable("This editor provides no models: choose an embedded one, or an endpoint.")
        if isinstance(question, DescribeModel):
            return await self._server.ask(models.DESCRIBE_MODEL, models.ModelName(model=question.model))
        request = question.request
        chat = models.Chat(
            id=question.number,
            model=question.model,
            turns=[models.Turn(role=turn.role, content=turn.content) for turn in request.messages],
            temperature=request.sampling.temperature,
        )
        return (await self._server.ask(models.CHAT, chat)).was_cut_off
