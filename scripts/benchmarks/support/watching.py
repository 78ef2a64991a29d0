"""A model that keeps a record of what it is asked."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from reposketch.engines.model import Listener, ModelWrapper, Reply, Usage
from reposketch_shared.conversation import Request


@dataclass(frozen=True)
class Exchange:
    request: Request
    reply: Reply
    ended: float


@dataclass
class Watched(ModelWrapper):
    clock: Callable[[], float] = time.perf_counter
    exchanges: list[Exchange] = field(default_factory=list)

    @property
    def usage(self) -> Usage:
        return sum((exchange.reply.usage for exchange in self.exchanges), Usage())

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        reply = await self.model.complete(request, listener)
        self.exchanges.append(Exchange(request, reply, self.clock()))
        return reply
