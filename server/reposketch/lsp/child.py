"""A child process that starts when it is needed, and ends when it is idle or its parent has ended."""

import asyncio
import os
import subprocess
import sys
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from reposketch.lsp.channel import Channel, Question

LAST_SECONDS = 3


class Child:
    def __init__(
        self,
        idle_seconds: float,
        greeting: Callable[[], Iterable[object]],
        hear: Callable[[Any], None],
        answer: Callable[[Any], Awaitable[object]],
    ) -> None:
        """`greeting` gives what a new process must be told first."""
        self._idle_seconds, self._greeting = idle_seconds, greeting
        self._hear, self._answer = hear, answer
        self._channel: Channel | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._idling: asyncio.TimerHandle | None = None
        self.turn = asyncio.Lock()
        self.started_ahead: subprocess.Popen[bytes] | None = None

    def tell(self, message: object) -> None:
        """Only a running process hears it."""
        if self._channel:
            self._channel.tell(message)

    async def ask[Answer](self, question: Question[Answer]) -> Answer:
        """One question at a time. Raises Closed if the process ends meanwhile."""
        async with self.turn:
            if self._idling:
                self._idling.cancel()
            try:
                return await (await self._running()).ask(question)
            finally:
                self._idling = asyncio.get_running_loop().call_later(self._idle_seconds, self.end)

    def end(self) -> None:
        """It cancels its work, stops its engine and exits."""
        if self._channel and self._process:
            self._channel.close()
            asyncio.get_running_loop().run_in_executor(None, _reap, self._process)

    async def _running(self) -> Channel:
        if self._channel and not self._channel.closed.is_set():
            return self._channel
        if self._process:
            await asyncio.to_thread(_reap, self._process)  # It may still hold a project's lock.
        self._process, self.started_ahead = self.started_ahead or start_process(), None
        assert self._process.stdin and self._process.stdout
        self._channel = Channel(self._process.stdout, self._process.stdin, self._hear, self._answer)
        for message in self._greeting():
            self._channel.tell(message)
        return self._channel


def start_process() -> subprocess.Popen[bytes]:
    # -P keeps the working folder, which may be the project, off the import path.
    command = [sys.executable, "-P", "-m", "reposketch.lsp.worker"]
    # What an isolated server ignores must not reach its children, or theirs.
    kept = {k: v for k, v in os.environ.items() if not (sys.flags.isolated and k.startswith("PYTHON"))}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=kept)


def _reap(process: subprocess.Popen[bytes]) -> None:
    try:
        process.wait(LAST_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
