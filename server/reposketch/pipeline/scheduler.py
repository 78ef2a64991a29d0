"""Runs steps as soon as those that they need are done, with no barrier between layers."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter


@dataclass(frozen=True)
class Step[Key: Hashable]:
    run: Callable[[], Awaitable[None]]
    needs: tuple[Key, ...] = ()


async def run_steps[Key: Hashable](steps: Mapping[Key, Step[Key]], workers: int) -> None:
    """Of the steps that are ready, the first in `steps` goes first. The first error ends them all."""
    rank = {key: index for index, key in enumerate(steps)}
    needs = {key: [need for need in step.needs if need in steps] for key, step in steps.items()}
    order = TopologicalSorter(needs)
    order.prepare()
    ready: list[Key] = []
    running: dict[asyncio.Future[None], Key] = {}
    try:
        while order.is_active():
            ready = sorted([*ready, *order.get_ready()], key=rank.__getitem__)
            while ready and len(running) < workers:
                key = ready.pop(0)
                running[asyncio.ensure_future(steps[key].run())] = key
            finished, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in finished:
                order.done(running.pop(task))
                task.result()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
