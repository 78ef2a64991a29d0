"""A model that keeps a record of what it is asked."""

import time
from dataclasses import dataclass, field

from reposketch.engines.model import Abilities, Listener, Model, Reply, Usage
from reposketch_shared.conversation import Request


@dataclass(frozen=True)
class Exchange:
    request: Request
    reply: Reply
    seconds: float


@dataclass
class Watched:
    model: Model
    exchanges: list[Exchange] = field(default_factory=list)
    last_answered: float = 0.0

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
        started = time.perf_counter()
        reply = await self.model.complete(request, listener)
        self.last_answered = time.perf_counter()
        self.exchanges.append(Exchange(request, reply, self.last_answered - started))
        return reply
