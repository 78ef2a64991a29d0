"""How many requests go out at once to a server that does not say how many it takes."""

import asyncio
from contextlib import nullcontext

import pytest

from reposketch.engines.connection import Refused
from reposketch.engines.pacing import Pace


class Server:
    """It queues a request that finds no slot, and refuses any over `quota`."""

    def __init__(self, slots, quota=100):
        self.slots, self.quota = asyncio.Semaphore(slots), quota
        self.held = self.most_held = self.answered = 0

    async def stream(self):
        await asyncio.sleep(0)
        if self.held >= self.quota:
            raise Refused(429, "Slow down")
        self.held += 1
        self.most_held = max(self.most_held, self.held)
        async with self.slots:
            for _ in range(100):
                await asyncio.sleep(0)
                yield {}
        self.held -= 1

    async def read(self, chunks):
        async for _ in chunks:
            pass
        self.answered += 1


@pytest.mark.parametrize(
    ("slots", "is_known", "most_held"), [(16, False, 16), (64, False, 16), (1, False, 5), (1, True, 16)]
)
async def test_requests_follow_as_the_server_answers(slots, is_known, most_held):
    server, pace = Server(slots), Pace(16, is_known=is_known)
    await asyncio.gather(*(pace.run(server.stream, server.read) for _ in range(40)))
    assert (server.most_held, server.answered) == (most_held, 40)


@pytest.mark.parametrize("quota", [3, 1, 0])
async def test_a_busy_server_gets_fewer_and_a_refusal_stands_only_for_a_lone_request(quota):
    server, pace = Server(16, quota), Pace(16, is_known=False)
    with nullcontext() if quota else pytest.raises(Refused):
        await asyncio.gather(*(pace.run(server.stream, server.read) for _ in range(40)))
    assert server.answered == (40 if quota else 0)


async def test_one_burst_of_refusals_is_announced_and_got_over():
    server, said = Server(16), []
    pace, refusals = Pace(16, is_known=True, announce=said.append), iter(range(16))

    async def busy_at_first():
        await asyncio.sleep(0)
        if next(refusals, None) is not None:
            raise Refused(503, "Busy")
        async for chunk in server.stream():
            yield chunk

    await asyncio.gather(*(pace.run(busy_at_first, server.read) for _ in range(80)))
    assert (server.most_held, server.answered, len(said)) == (16, 80, 1)
