"""Opens a project for one piece of work, and hands it to the pipeline."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from reposketch.lsp.channel import Channel
from reposketch.lsp.messages import Agrees, Checked, Do
from reposketch.lsp.worker import outcomes
from reposketch.lsp.worker.checks import remember_checks
from reposketch.lsp.worker.models import Models
from reposketch.pipeline import parts
from reposketch.pipeline.adopt import adopt
from reposketch.pipeline.build import build, check
from reposketch.pipeline.consent import with_consent
from reposketch.pipeline.fix import fix
from reposketch.pipeline.job import Job
from reposketch.pipeline.options import Options, Profile
from reposketch.pipeline.requests import redo
from reposketch.pipeline.result import Result
from reposketch.pipeline.session import open_job
from reposketch.project.exclusive import exclusive
from reposketch.project.project import Project
from reposketch.project.proposals import Proposal, accept, waiting, withdraw
from reposketch.project.undo import undo
from reposketch.project.workspace import Workspace
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.errors import BadInput, ModelUnusable, RepoSketchError
from reposketch_shared.events import Event, TextArrived
from reposketch_shared.layers import Layer
from reposketch_shared.protocol.work import Action, Outcome, Work

LAST_LAYER = {Action.TREE: Layer.TREE, Action.SKETCH: Layer.SKETCHES, Action.RESKETCH: Layer.SKETCHES}


class Doer:
    def __init__(self, channel: Channel, models: Models) -> None:
        self._channel, self._models = channel, models

    async def do(self, asked: Do, workspace: Callable[[Path], Workspace]) -> Outcome:
        try:
            project = Project(workspace(Path(asked.work.root)))
            with exclusive(project.workspace.root):
                await project.load()
                return await _upkeep(project, asked.work) or await self._job(project, asked)
        except asyncio.CancelledError:
            await self._models.close()  # An engine notices a hang-up only between batches.
            raise
        except (RepoSketchError, OSError) as error:
            if isinstance(error, ModelUnusable):
                await self._models.close()
            return outcomes.stopped(error)

    async def _job(self, project: Project, asked: Do) -> Outcome:
        work, settings = asked.work, asked.settings
        options = Options(
            until=LAST_LAYER.get(work.action, Layer.BODIES),
            profile=Profile(asked.profile),
            run=settings.run_checks,
            install=tuple(work.install),
            sampling=asked.sampling,
            repair_seconds=settings.repair_seconds,
        )
        options = await with_consent(project, options, lambda question: self._channel.ask(Agrees(question)))
        earlier = await waiting(project)
        async with open_job(project, options, partial(self._models.lend, settings), self._emit) as job:
            result = await _perform(job, work)
            if isinstance(result, Result) and options.until is Layer.BODIES:
                report = await job.inspector.report(project.files)
                remember_checks(project, list(job.requirements.examples), report)
                self._channel.tell(Checked(tuple(run.error for run in report.runs if run.error)))
        if not isinstance(result, Result):
            return outcomes.proposed(result)
        new = [proposal for proposal in await waiting(project) if proposal not in earlier]
        return outcomes.finished(project, work, result, new[0] if new else None)

    def _emit(self, event: Event) -> None:
        if not isinstance(event, TextArrived):  # The watched model says more about it.
            self._channel.tell(event)


async def _upkeep(project: Project, work: Work) -> Outcome | None:
    """What needs no model. None if there is more to do."""
    if work.action is Action.UNDO:
        return outcomes.undone(await undo(project))
    if work.action is Action.ADOPT:
        return outcomes.adopted(await adopt(project))
    if work.action is Action.REJECT:
        await withdraw(project, [work.name])
        return outcomes.REJECTED
    if work.action is Action.ACCEPT:
        proposal = next((each for each in await waiting(project) if each.kind == work.name), None)
        if not proposal:
            raise BadInput("That proposal no longer fits the files: ask for it again.")
        await accept(project, proposal)
        if proposal.kind.startswith(parts.RESKETCH):  # There is nothing to run yet.
            return outcomes.ACCEPTED
    return None


async def _perform(job: Job, work: Work) -> Result | Proposal | None:
    """None where a proposal was asked for, and it would change nothing."""
    target = FunctionId(work.path, work.name)
    match work.action:
        case Action.SKETCH | Action.FILL if work.path:
            return await parts.write_part(job, target)
        case Action.RESKETCH:
            return await parts.resketch(job, work.path, work.text)
        case Action.REGENERATE:
            what = str(target) if work.name else work.path
            write = partial(parts.write_part, target=target)
            return (await redo(job, what, work.text, review=True, write=write))[1]
        case Action.FIX:
            return await fix(job, work.text)
        case Action.REPAIR:
            return await parts.repair_again(job)
        case Action.CHECK | Action.ACCEPT:
            return await check(job)
        case _:
            return await build(job)
