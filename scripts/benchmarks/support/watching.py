"""A model that keeps a record of what it is asked."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from reposketch.engines.model import Abilities, Listener, Model, Reply, Usage
from reposketch_shared.conversation import Request


@dataclass(frozen=True)
class Exchange:
    request: Request
    reply: Reply
    ended: float


@dataclass
class Watched:
    model: Model
    clock: Callable[[], float] = time.perf_counter
    exchanges: list[Exchange] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def abilities(self) -> Abilities:
        return self.model.abilities

    @property
    def usage(self) -> Usage:
        return sum((exchange.reply.usage for exchange in self.exchanges), Usage())

    async def count_tokens(self, text: str) -> int:
        return await self.model.count_tokens(text)

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        reply = await self.model.complete(request, listener)
        self.exchanges.append(Exchange(request, reply, self.clock()))
        return reply
