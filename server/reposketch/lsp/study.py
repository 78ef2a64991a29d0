"""Connects the study tracker to the server. It is loaded on first use, and works on a thread of its own."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from reposketch.lsp.messages import Checked, Do, Writes
from reposketch.lsp.observer import Observer
from reposketch.lsp.projects import Projects
from reposketch.lsp.server import Server
from reposketch.tracker.place import database_file
from reposketch_shared.errors import RepoSketchError
from reposketch_shared.protocol import study as p
from reposketch_shared.protocol.base import Message, Nothing
from reposketch_shared.protocol.work import Outcome, Work

if TYPE_CHECKING:
    from reposketch.lsp.study_desk import Desk
    from reposketch.lsp.study_session import Session

SAVE_SECONDS = 0.5
"""With the extension's quarter of a second, a crash loses less than a second."""


class StudyObserver(Observer):
    def __init__(self, server: Server) -> None:
        self._server = server
        self._thread = ThreadPoolExecutor(1, "study")
        self._state = p.StudyState()
        self._commands = 0
        """Under way. Any of them may be about to start a recording."""
        self._saving: asyncio.Task[None] | None = None
        self._last_problem = ""

    @cached_property
    def _desk(self) -> Desk:
        from reposketch.lsp.study_desk import Desk

        return Desk()

    async def starting(self, asked: Do) -> Do:
        if not self._is_on:
            return asked
        return await self._on_thread(lambda desk: desk.session.starting(asked) if desk.session else asked)

    def heard(self, work: Work, message: object) -> None:
        if isinstance(message, Writes | Checked):
            self._note(lambda session: session.heard(work, message))

    def ended(self, work: Work, outcome: Outcome) -> None:
        self._note(lambda session: session.ended(work, outcome))

    def touched(self, file: Path) -> None:
        text = self._server.buffers[file].source if file in self._server.buffers else None
        self._note(lambda session: session.follower.touched(file, text))

    def observed(self, batch: p.Observed) -> None:
        arrived = time.monotonic()
        self._note(lambda session: session.observed(batch, arrived))

    async def query[Result](self, step: Callable[[Desk], Result]) -> Result:
        try:
            return await self._on_thread(step)
        except (RepoSketchError, OSError) as error:
            raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None

    async def command(self, step: Callable[[Desk], None]) -> Nothing:
        """The editor hears the new state before the answer."""
        self._commands += 1
        try:
            await self.query(step)
            return Nothing()
        finally:
            await self._tell_state()
            self._commands -= 1

    @property
    def _is_on(self) -> bool:
        return self._state.phase != "off" or self._commands > 0

    def _on_thread[Result](self, step: Callable[[Desk], Result]) -> asyncio.Future[Result]:
        return asyncio.wrap_future(self._thread.submit(lambda: step(self._desk)))

    def _note(self, step: Callable[[Session], object]) -> None:
        if self._is_on:
            self._on_thread(lambda desk: desk.in_session(step)).add_done_callback(self._warn_of_failure)

    def _warn_of_failure(self, done: asyncio.Future[None]) -> None:
        """Once, though a full disk fails every save until there is room again."""
        if not done.cancelled() and (problem := done.exception()) and str(problem) != self._last_problem:
            self._last_problem = str(problem)
            message = f"The recording has a problem. {problem}"
            self._server.window_show_message(types.ShowMessageParams(types.MessageType.Error, message))

    async def _tell_state(self) -> None:
        if (state := await self._on_thread(lambda desk: desk.state())) != self._state:
            self._state = state
            self._server.tell(p.STATE, state)
        if state.phase != "off" and not self._saving:
            self._saving = asyncio.create_task(self._keep_saving())

    async def _keep_saving(self) -> None:
        while self._state.phase != "off":
            await asyncio.sleep(SAVE_SECONDS)
            self._note(lambda session: session.save())
            await self._tell_state()
        self._saving, self._last_problem = None, ""


class ObservedProjects(Projects):
    """A study also hears of each change to a buffer or on disk."""

    def __init__(self, server: Server) -> None:
        super().__init__(server)
        self.study = StudyObserver(server)

    def changed(self, file: Path) -> None:
        self.study.touched(file)
        super().changed(file)


def register(server: Server, projects: ObservedProjects) -> None:
    server.observer = study = projects.study

    def buffers() -> dict[Path, str]:
        return {file: buffer.source for file, buffer in server.buffers.items()}

    async def start(wanted: p.StudyStart) -> Nothing:
        texts = buffers()
        return await study.command(lambda desk: desk.start(wanted, texts))

    async def reopen(_: Message) -> Nothing:
        roots, texts = list(projects.by_root), buffers()
        is_used = database_file().exists()
        return await study.command(lambda desk: desk.reopen(roots, texts)) if is_used else Nothing()

    server.on_request(p.START, start)
    server.on_request(p.REOPEN, reopen)
    server.on_request(p.PAUSE, lambda wanted: study.command(lambda desk: desk.pause(wanted)))
    server.on_request(p.END, lambda answers: study.command(lambda desk: desk.end(answers)))
    server.on_request(p.DELETE, lambda participant: study.command(lambda desk: desk.delete(participant)))
    server.on_request(p.READ_STUDY, lambda file: study.query(lambda desk: desk.read(file)))
    server.on_request(p.DASHBOARD, lambda _: study.query(lambda desk: desk.dashboard()))
    server.on_request(p.PARTICIPANTS, lambda _: study.query(lambda desk: desk.participants()))
    server.on_request(p.EXPORT, lambda wanted: study.query(lambda desk: desk.export(wanted)))
    server.on_notification(p.OBSERVED, study.observed)
