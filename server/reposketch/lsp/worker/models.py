"""The model that the settings name. It stays open between actions, so its engine keeps its cache."""

import itertools
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import partial

from reposketch.engines.choice import ModelChoice
from reposketch.engines.editor import CONCURRENCY, EditorModel
from reposketch.engines.failures import KEY_VARIABLE
from reposketch.engines.model import Abilities, Listener, Model, ModelWrapper, Reply
from reposketch.lsp.channel import Channel
from reposketch.lsp.messages import Converse, DescribeModel, KeyFor, ReplyBegan, ReplyEnded, ReplyGrew
from reposketch.pipeline.opening import opened
from reposketch_shared.conversation import Request
from reposketch_shared.engine_names import EngineName
from reposketch_shared.protocol.models import EDITOR_PREFIX, Settings

NUMBERS = itertools.count()


class Models:
    def __init__(self, channel: Channel, chats: dict[int, Callable[[str], None]]) -> None:
        """`chats` says who gets the pieces of each reply of the editor's model."""
        self._channel, self._chats = channel, chats
        self._exits = AsyncExitStack()
        self._open: dict[tuple[ModelChoice, str | None], Model] = {}

    @asynccontextmanager
    async def lend(self, settings: Settings) -> AsyncIterator[Model]:
        choice = ModelChoice(
            settings.model or None, settings.endpoint or None, settings.context_tokens, settings.steer
        )
        if settings.engine and not settings.endpoint:  # The setting may stay while an endpoint is tried.
            choice = replace(
                choice, engine=EngineName(settings.engine), engine_args=settings.engine_args or None
            )
        key = await self._channel.ask(KeyFor(choice.endpoint)) if choice.endpoint else None
        if (choice, key) not in self._open:
            await self.close()
            self._open[choice, key] = await self._opened(choice, key)
        yield WatchedModel(self._open[choice, key], self._channel)

    async def close(self) -> None:
        self._open.clear()
        await self._exits.aclose()

    async def _opened(self, choice: ModelChoice, key: str | None) -> Model:
        if choice.model and choice.model.startswith(EDITOR_PREFIX) and not choice.endpoint:
            info = await self._channel.ask(DescribeModel(choice.model))
            abilities = Abilities(choice.context_tokens or info.context_tokens, concurrency=CONCURRENCY)
            return EditorModel(info.name, abilities, partial(self._converse, choice.model))
        with _key_in_environment(key):
            return await self._exits.enter_async_context(opened(choice, self._channel.tell))

    async def _converse(self, model: str, request: Request, listener: Callable[[str], None]) -> bool:
        number = next(NUMBERS)
        self._chats[number] = listener
        try:
            return await self._channel.ask(Converse(number, model, request))
        finally:
            del self._chats[number]


@contextmanager
def _key_in_environment(key: str | None) -> Iterator[None]:
    """Only while the connection is made, so that no installer inherits it."""
    before = os.environ.get(KEY_VARIABLE, "")
    os.environ[KEY_VARIABLE] = before if key is None else key
    try:
        yield
    finally:
        os.environ[KEY_VARIABLE] = before


@dataclass
class WatchedModel(ModelWrapper):
    """Tells the server of each reply as it is written."""

    channel: Channel

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        number, tell = next(NUMBERS), self.channel.tell
        ended = ReplyEnded(number)

        def listen(piece: str) -> bool:
            tell(ReplyGrew(number, piece))
            return bool(listener and listener(piece))

        what = request.task, request.path, request.names, request.prefix, request.sampling
        tell(ReplyBegan(number, self.name, *what))
        try:
            reply = await self.model.complete(request, listen)
            ended = ReplyEnded(number, reply.usage)
            return reply
        finally:
            tell(ended)
