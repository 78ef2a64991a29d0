"""A model that the editor provides. It has no grammar, no token limit and no finish reason."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from reposketch.engines.dialects import estimate_tokens
from reposketch.engines.model import Abilities, Listener, Reply, Usage
from reposketch.engines.window import prompt_text
from reposketch_shared.conversation import Request
from reposketch_shared.errors import ModelUnusable

CONCURRENCY = 2
"""Editors limit the rate of an extension's requests."""
PATIENCE_SECONDS = 300
LONGEST_TOKEN = 6
"""In characters, on average. A reply past its limit by this measure is stopped."""

Converse = Callable[[Request, Callable[[str], None]], Awaitable[bool]]
"""Hands over each piece of the reply, and then says whether it was cut off."""


@dataclass
class EditorModel:
    name: str
    abilities: Abilities
    converse: Converse

    async def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        pieces = asyncio.Queue[str | None]()
        asking = asyncio.ensure_future(self.converse(request, pieces.put_nowait))
        asking.add_done_callback(lambda _: pieces.put_nowait(None))
        text = ""
        try:
            while (piece := await self._next(pieces)) is not None:
                text += piece
                if listener and listener(piece):
                    return _reply(request, text, complete=True)
                if len(text) > request.max_tokens * LONGEST_TOKEN:
                    return _reply(request, text, complete=False)
            return _reply(request, text, complete=not await asking and not _ends_in_fence(text))
        finally:
            asking.cancel()

    async def _next(self, pieces: asyncio.Queue[str | None]) -> str | None:
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                return await pieces.get()
        except TimeoutError:
            raise ModelUnusable(f"{self.name} stalled: try again, or choose another model.") from None


def _reply(request: Request, text: str, *, complete: bool) -> Reply:
    return Reply(text, complete, Usage(1, estimate_tokens(prompt_text(request)), 0, estimate_tokens(text)))


def _ends_in_fence(text: str) -> bool:
    """The one sign of a reply that was cut off without a word."""
    return len(re.findall(r"^ {0,3}```", text, re.MULTILINE)) % 2 == 1
