"""Messages, questions and cancellation between the server and one of its own child processes."""

import asyncio
import itertools
import pickle
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum, auto
from typing import IO, Any, cast


class Question[Answer]:
    """A message that is answered."""


class Closed(Exception):
    """The other side has ended."""


class Kind(Enum):
    TELL = auto()
    ASK = auto()
    CANCEL = auto()
    ANSWER = auto()
    ERROR = auto()


class Channel:
    """Both sides are alike. Threads do the reading and writing, since Windows has no awaitable pipes."""

    def __init__(
        self,
        reader: IO[bytes],
        writer: IO[bytes],
        hear: Callable[[Any], None],
        answer: Callable[[Any], Awaitable[object]],
    ) -> None:
        self.closed = asyncio.Event()
        self._writer, self._hear, self._answer = writer, hear, answer
        self._writing = ThreadPoolExecutor(1)
        self._numbers = itertools.count()
        self._asked: dict[int, asyncio.Future[Any]] = {}
        self._answering: dict[int, asyncio.Task[None]] = {}
        threading.Thread(target=self._read, args=(reader, asyncio.get_running_loop()), daemon=True).start()

    def tell(self, message: object) -> None:
        self._send(Kind.TELL, 0, message)

    async def ask[Answer](self, question: Question[Answer]) -> Answer:
        """Raises Closed, or what the other side raised."""
        if self.closed.is_set():
            raise Closed
        number = next(self._numbers)
        self._asked[number] = asyncio.get_running_loop().create_future()
        self._send(Kind.ASK, number, question)
        try:
            return cast(Answer, await self._asked[number])
        except asyncio.CancelledError:
            self._send(Kind.CANCEL, number, None)
            raise
        finally:
            del self._asked[number]

    def close(self) -> None:
        if not self.closed.is_set():
            self.closed.set()
            self._writing.submit(self._writer.close)
            self._writing.shutdown(wait=False)
        for waiting in self._asked.values():
            if not waiting.done():
                waiting.set_exception(Closed())
        for task in self._answering.values():
            task.cancel()

    def _send(self, kind: Kind, number: int, content: object) -> None:
        if not self.closed.is_set():
            self._writing.submit(self._write, pickle.dumps((kind, number, content)))

    def _write(self, data: bytes) -> None:
        self._writer.write(data)
        self._writer.flush()

    def _read(self, reader: IO[bytes], loop: asyncio.AbstractEventLoop) -> None:
        with reader, suppress(RuntimeError):  # The loop may have ended.
            try:
                while True:
                    loop.call_soon_threadsafe(self._receive, *pickle.load(reader))
            except EOFError, OSError, pickle.UnpicklingError:
                pass
            finally:
                loop.call_soon_threadsafe(self.close)

    def _receive(self, kind: Kind, number: int, content: Any) -> None:
        if self.closed.is_set():
            return
        if kind is Kind.TELL:
            self._hear(content)
        elif kind is Kind.ASK:
            self._answering[number] = asyncio.create_task(self._reply(number, content))
            self._answering[number].add_done_callback(lambda _: self._answering.pop(number))
        elif kind is Kind.CANCEL:
            if task := self._answering.get(number):
                task.cancel()
        elif (waiting := self._asked.get(number)) and not waiting.done():
            (waiting.set_result if kind is Kind.ANSWER else waiting.set_exception)(content)

    async def _reply(self, number: int, question: object) -> None:
        try:
            self._send(Kind.ANSWER, number, await self._answer(question))
        except Exception as error:
            self._send(Kind.ERROR, number, error)
