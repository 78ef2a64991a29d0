"""Builds that are worked out on a draft first: a review, and one thing done again."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from reposketch.pipeline.build import build
from reposketch.pipeline.job import Job
from reposketch.pipeline.result import Result
from reposketch.pipeline.targets import find_target
from reposketch.project.project import Project
from reposketch.project.proposals import Proposal, accept, offer, proposal_of, stored, withdraw
from reposketch_shared.code.functions import FunctionId, functions
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import with_placeholders
from reposketch_shared.errors import RepoSketchError
from reposketch_shared.events import Notice
from reposketch_shared.states import State


async def build_for_review(job: Job) -> tuple[Result, Proposal | None]:
    """Nothing of the project is written until the proposal is accepted."""
    job.emit(Notice("Building a draft in memory, for you to review."))
    draft = await job.project.draft()
    result = await build(replace(job, project=draft))
    return result, await proposed(job.project, draft, "review", "The reviewed build")


async def redo(
    job: Job, what: str, instruction: str, *, review: bool, write: Callable[[Job], Awaitable[Result]] = build
) -> tuple[Result, Proposal | None]:
    """The old code stays unless there is new code for all of it. The user's own is only ever proposed."""
    project, target = job.project, find_target(job.project, what)
    draft = await project.draft()
    with draft.consenting():
        await draft.replace(target.path, _emptied(project, target))
    result = await write(replace(job, project=draft, instructions={target: instruction}))
    unfilled = (v.name for v in result.functions if v.state is State.TO_DO and v.path == target.path)
    if any(target.name in ("", name) for name in unfilled) or target.path not in draft.files:
        raise RepoSketchError(
            f"The model wrote nothing usable for {what}, so it stays as it was: try another model."
        )
    proposal = await proposed(project, draft, f"redo {target}", f"Redo {what}")
    if not proposal or target.path not in proposal.changes:
        job.emit(Notice(f"{what} came out the same: say what should differ with --instruction."))
    await project.refresh()
    if not proposal or review or not _is_permitted(project, proposal):
        return result, proposal
    await accept(project, proposal)
    return result, None


def _emptied(project: Project, target: FunctionId) -> str | None:
    """A file that holds anything of the user's keeps its sketch."""
    source = project.files[target.path]
    if target.name:
        return with_placeholders(source, [target.name])
    if is_python(target.path) and not project.owns_file(target.path):
        return with_placeholders(source, [name for name, f in functions(source).items() if not f.is_stub])
    return None


def _is_permitted(project: Project, proposal: Proposal) -> bool:
    """Not if the user has saved one of its files meanwhile."""
    changes = proposal.changes.items()
    return all(project.text(path) == old and project.permits(path, old, new) for path, (old, new) in changes)


async def proposed(project: Project, draft: Project, kind: str, title: str) -> Proposal | None:
    """The proposals that the draft's own build made come after it."""
    earlier = await stored(project)
    later = [other for other in await stored(draft) if other not in earlier]
    await withdraw(project, [kind])
    proposal = proposal_of(kind, title, project, draft)
    for each in filter(None, [proposal, *later]):
        await offer(project, each)
    if not proposal and project.has_lock and kind == "review":
        project.lock = draft.lock  # The review found the code right as it is.
        await project.save_lock()
    return proposal
