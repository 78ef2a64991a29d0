"""Finds out how many requests a server takes at once, as few servers say so."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from http import HTTPStatus

from reposketch.engines.connection import Json, Refused

MOST_UNANSWERED = 4
"""At first. A server with few slots queues the rest, and a request in a long queue would pass for a stall."""
REPLIES_FOR_ONE_MORE = 4
BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)

Chunks = AsyncGenerator[Json]


class Pace:
    def __init__(self, most: int, *, is_known: bool, announce: Callable[[str], None] = print) -> None:
        """Unless `most` is known to suit the server, more requests follow only as it starts to answer."""
        self._ceiling = most
        self._most: float = most
        self._cuts = 0
        self._announce = announce
        self._most_unanswered = most if is_known else MOST_UNANSWERED
        self._running = 0
        self._unanswered: set[Chunks] = set()
        self._changed = asyncio.Event()

    async def run(self, send: Callable[[], Chunks], read: Callable[[Chunks], Awaitable[None]]) -> None:
        """A request that the server is too busy for is sent again among half as many, and at last alone."""
        while True:
            while self._running + 1 > self._most or len(self._unanswered) >= self._most_unanswered:
                self._changed.clear()
                await self._changed.wait()
            chunks, had_company, cuts = send(), self._running > 0, self._cuts
            self._running += 1
            self._unanswered.add(chunks)
            try:
                await read(self._watched(chunks))
                self._most = min(self._ceiling, self._most + 1 / REPLIES_FOR_ONE_MORE)
                return
            except Refused as refusal:
                if refusal.status not in BUSY or not (had_company or self._running > 1):
                    raise
                if cuts == self._cuts:  # Those that were sent before a cut say nothing new.
                    self._halve()
            finally:
                self._running -= 1
                self._note_answer(chunks)

    def _halve(self) -> None:
        if not self._cuts:
            self._announce("The server is busy, so it gets fewer requests at once for a while.")
        self._most, self._cuts = max(1, min(self._most, self._running) // 2), self._cuts + 1

    async def _watched(self, chunks: Chunks) -> Chunks:
        async with aclosing(chunks):
            async for chunk in chunks:
                if chunks in self._unanswered:
                    self._note_answer(chunks)
                    # It has shown that it has this many slots.
                    self._most_unanswered = max(self._most_unanswered, self._running - len(self._unanswered))
                yield chunk

    def _note_answer(self, chunks: Chunks) -> None:
        self._unanswered.discard(chunks)
        self._changed.set()
