"""Does one piece of work at a time in the working process, which may be cancelled or may crash."""

import asyncio
from pathlib import Path

from reposketch.lsp.channel import Closed
from reposketch.lsp.child import Child
from reposketch.lsp.messages import Do
from reposketch.lsp.presets import profile_for
from reposketch.lsp.progress import Progress
from reposketch.lsp.projects import Project, Projects
from reposketch.lsp.relay import Relay
from reposketch.lsp.server import Server
from reposketch_shared.errors import RepoSketchError
from reposketch_shared.events import Written
from reposketch_shared.protocol.work import Action, Ending, Outcome, Remedy, Work

IDLE_SECONDS = 300
"""For this long a local engine stays loaded, with its cache."""
KEPT = "Finished work is kept."


class Runner:
    def __init__(self, server: Server, projects: Projects) -> None:
        self.relay = Relay(server, lambda message: self.worker.tell(message))
        self.worker: Child = Child(IDLE_SECONDS, projects.open_buffers, self._hear, self.relay.answer)
        self._server, self._projects = server, projects
        self._progress = Progress(server)
        self._running: tuple[Work, asyncio.Task[Outcome]] | None = None

    async def run(self, work: Work) -> Outcome:
        if not (project := self._projects.by_root.get(Path(work.root))):
            return _error(f"{work.root} is not a folder that is open in the editor.")
        if self._running:
            return _error("RepoSketch is still working: wait for it, or cancel it.")
        task = asyncio.create_task(self._attempts(work))
        self._running = work, task
        try:
            async with self._progress.showing(work, self.cancel):
                await asyncio.wait([task])
        finally:
            self.cancel()
            self._running = None
        outcome = Outcome(ending=Ending.CANCELLED, message=f"Cancelled. {KEPT}")
        outcome = outcome if task.cancelled() else task.result()
        self._server.observer.ended(work, outcome)
        await asyncio.shield(self._projects.look(project))  # The next view builds on this one.
        return _with_next_step(outcome, work, project)

    def cancel(self) -> None:
        """The process goes too, since neither an engine nor a download can be stopped in mid-step."""
        if self._running and self._running[1].cancel():
            self.worker.end()

    async def _attempts(self, work: Work) -> Outcome:
        try:
            settings = self._server.settings
            asked = await self._server.observer.starting(Do(work, settings, profile_for(settings)))
        except RepoSketchError as refusal:
            return _error(str(refusal))
        outcome = await self._attempt(asked)
        if outcome.remedy is Remedy.RESTART:
            self._progress.warn(f"{outcome.message.partition(',')[0]}, and is started again. {KEPT}")
            if work.action is not Action.UNDO:  # A second one could take back a second build.
                outcome = await self._attempt(asked)
        return outcome

    async def _attempt(self, asked: Do) -> Outcome:
        try:
            return await self.worker.ask(asked)
        except Closed:
            return _error(
                f"RepoSketch's working process has stopped, perhaps for lack of memory. {KEPT}",
                Remedy.RESTART,
            )
        except RuntimeError as fault:
            return _error(f"RepoSketch has a fault ({fault}). {KEPT}", Remedy.SHOW_LOG)
        finally:
            self._progress.end_replies()

    def _hear(self, message: object) -> None:
        if not self._running:
            return
        work = self._running[0]
        self._server.observer.heard(work, message)
        self._progress.hear(message)
        if isinstance(message, Written) and (project := self._projects.by_root.get(Path(work.root))):
            self._projects.look_soon(project)


def _with_next_step(outcome: Outcome, work: Work, project: Project) -> Outcome:
    step = project.view.next
    is_again = step and step.work.action is work.action and not work.path
    if outcome.ending in (Ending.DONE, Ending.WANTING) and not (outcome.next or outcome.proposal or is_again):
        outcome.next = step
    return outcome


def _error(message: str, remedy: Remedy = Remedy.NONE) -> Outcome:
    return Outcome(ending=Ending.ERROR, message=message, remedy=remedy)
