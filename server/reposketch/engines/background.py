"""Slow work that cannot be interrupted, such as a download."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future


async def in_background[Result](work: Callable[[], Result]) -> Result:
    """Unlike asyncio.to_thread, does not make an interrupted program wait for the work to end."""
    outcome: Future[Result] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)
