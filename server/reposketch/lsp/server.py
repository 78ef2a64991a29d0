"""The connection to the editor, with our own messages typed, and the documents that are open in it."""

import inspect
from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import unquote
from uuid import uuid4

from lsprotocol import converters, types
from pydantic import ValidationError
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from reposketch.lsp.buffer import Buffer
from reposketch.lsp.observer import Observer
from reposketch_shared.protocol.base import Message, Notification, Request
from reposketch_shared.protocol.models import Settings
from reposketch_shared.validation import explained


class Server(LanguageServer):
    def __init__(self) -> None:
        # The plain converter leaves our own messages as dictionaries, for pydantic to read.
        super().__init__("reposketch", version("reposketch"), converter_factory=converters.get_converter)
        self.settings = Settings()
        self.is_extension = False
        self.observer = Observer()
        self.buffers: dict[Path, Buffer] = {}

    def open(self, item: types.TextDocumentItem) -> None:
        buffer = Buffer(item.uri, item.text, item.version, position_codec=self.workspace.position_codec)
        self.workspace.text_documents[unquote(item.uri)] = buffer
        if file := file_of(item.uri):
            self.buffers[file] = buffer

    def tell[Params: Message](self, method: Notification[Params], message: Params) -> None:
        if self.is_extension:
            self.protocol.notify(method.name, message.model_dump(mode="json"))

    async def ask[Params: Message, Result: Message](
        self, method: Request[Params, Result], message: Params
    ) -> Result:
        """Cancelling the call cancels the request."""
        number = str(uuid4())
        asking = self.protocol.send_request_async(method.name, message.model_dump(mode="json"), number)
        try:
            return method.result.model_validate(await asking)
        finally:
            if asking.cancelled():
                self.protocol.notify(types.CANCEL_REQUEST, types.CancelParams(number))

    def on_notification[Params: Message](
        self, method: Notification[Params], handler: Callable[[Params], object]
    ) -> None:
        @self.feature(method.name)
        def handle(params: Any) -> None:
            handler(read(method.params, params))

    def on_request[Params: Message, Result: Message](
        self, method: Request[Params, Result], handler: Callable[[Params], Result | Awaitable[Result]]
    ) -> None:
        @self.feature(method.name)
        async def handle(params: Any) -> Any:
            result = handler(read(method.params, params))
            return (await result if inspect.isawaitable(result) else result).model_dump(mode="json")


def read[Params: Message](kind: type[Params], data: object) -> Params:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise JsonRpcInvalidParams(explained(error)) from None


def file_of(uri: str) -> Path | None:
    path = to_fs_path(uri)
    return Path(path) if path else None
