"""An engine's server as a child process: on loopback, with a key of its own, and ended with its use."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from typing import IO

from reposketch.engines.choice import ModelChoice
from reposketch.engines.client import HttpModel
from reposketch.engines.connection import Connection
from reposketch.engines.endpoint import connect
from reposketch.engines.failures import KEY_VARIABLE
from reposketch.engines.hardware import THREAD_SETTINGS


@dataclass(frozen=True)
class LocalServer:
    url: str
    key: str


@asynccontextmanager
async def child_process(
    command: Sequence[str], log: IO[bytes], settings: Mapping[str, str] = {}, grace_seconds: float = 0
) -> AsyncIterator[asyncio.subprocess.Process]:
    """The child must end when its standard input closes, which it does however this process ends."""
    inherited = {name: value for name, value in os.environ.items() if name != KEY_VARIABLE}
    child = await asyncio.create_subprocess_exec(
        *command,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=log,
        # The project folder, with its generated code, stays off the import path of every descendant.
        env=THREAD_SETTINGS | inherited | {"PYTHONSAFEPATH": "1", **settings},
        start_new_session=True,  # Ctrl-C is for the parent to handle
    )
    try:
        yield child
    finally:
        assert child.stdin
        child.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(child.wait(), grace_seconds)
        with suppress(ProcessLookupError):
            child.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)  # the workers of one that crashed
        await child.communicate()


@asynccontextmanager
async def open_local(
    server: LocalServer, title: str, name: str, choice: ModelChoice, announce: Callable[[str], None]
) -> AsyncIterator[HttpModel]:
    async with aclosing(Connection(server.url, server.key)) as connection:
        # The engine is asked for its window, which may be smaller than the one it was given.
        yield await connect(connection, title, replace(choice, model=name, context_tokens=None), announce)


def last_line(log: str) -> str:
    return (log.strip().splitlines() or ["it ended without a message"])[-1]
