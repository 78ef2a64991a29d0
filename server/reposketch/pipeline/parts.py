"""Work on one function, file or layer, which leaves the rest of the project as it stands."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from reposketch.pipeline.build import check
from reposketch.pipeline.file_sketcher import is_documented
from reposketch.pipeline.job import Job
from reposketch.pipeline.layers import Layers
from reposketch.pipeline.listing import listed_files, settle_listing
from reposketch.pipeline.moves import move_files
from reposketch.pipeline.offers import offer_revision
from reposketch.pipeline.repair.repairer import Repairer
from reposketch.pipeline.repo_sketcher import proposed_tree
from reposketch.pipeline.requests import proposed
from reposketch.pipeline.result import Result
from reposketch.pipeline.revision import Revision
from reposketch.pipeline.stored_tree import existing_tree, stored_tree, sync_tree
from reposketch.pipeline.survey import Survey
from reposketch.project.proposals import Proposal
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.errors import BadInput, RepoSketchError
from reposketch_shared.layers import Layer
from reposketch_shared.tree import TREE_PATH, with_entries

RESKETCH = "sketch of "
"""Starts the kind of such a proposal."""


async def write_part(job: Job, target: FunctionId) -> Result:
    """Sketches a file, or fills it or one of its functions, and repairs only what that makes fail."""
    project, repairer = job.project, _repairer(job)
    if not project.is_draft:  # A draft's move would become part of its proposal.
        await move_files(job)
        settle_listing(project)
    revision = Revision(job, repairer)
    if target.name:
        revision.stale.clear()
    project.lock.blocks = project.lock.blocks or revision.survey.blocks
    layers = Layers(job, repairer, revision, only=target)
    if job.options.until is Layer.SKETCHES:
        await layers.run()
        await sync_tree(project)
        return Result()
    known = [failure.key for failure in await repairer.keeper.failures()]
    await layers.run()
    async with _given_up(job, known):
        await repairer.repair(only_new=True)
    await sync_tree(project)
    return await check(job)


async def repair_again(job: Job) -> Result:
    """Also what an earlier build gave up on. A repair of the user's own text is only proposed."""
    repairer = _repairer(job)
    async with _given_up(job, []):
        await repairer.repair()
        await offer_revision(job, Revision(job, repairer))
    return await check(job)


async def resketch(job: Job, path: str, instruction: str) -> Proposal | None:
    """A new sketch of a file or of the repository, as a proposal. Files that exist stay in the tree."""
    is_tree = path == TREE_PATH
    if instruction and await (job.is_scaffolded() if is_tree else is_documented(job, path)):
        raise BadInput(
            "A small model takes no instruction for this sketch: say it in the README, edit the sketch "
            "yourself, or choose a stronger model."
        )
    draft = await job.project.draft()
    drafting = replace(job, project=draft, instructions={FunctionId(path, ""): instruction})
    if is_tree:
        drafting.tree = existing_tree(draft)
        tree = await proposed_tree(drafting, instruction)
        unwritten = [listed for listed in listed_files(draft) if not draft.exists(listed)]
        with draft.consenting():
            await draft.update(TREE_PATH, partial(with_entries, changes=dict.fromkeys(unwritten) | tree))
    else:
        with draft.consenting():
            await draft.replace(path, None)
        await write_part(drafting, FunctionId(path, ""))
        if path not in draft.files:
            raise RepoSketchError(
                f"The model wrote no usable sketch of {path}, so it stays as it was: try another model."
            )
        survey = Survey(draft, job.requirements, only=path)
        survey.settle(survey.targets)
    return await proposed(job.project, draft, RESKETCH + path, f"Sketch {path} again")


def _repairer(job: Job) -> Repairer:
    job.tree = stored_tree(job.project)
    return Repairer(job)


@asynccontextmanager
async def _given_up(job: Job, failures: list[str]) -> AsyncIterator[None]:
    lock = job.project.lock
    before, lock.exhausted = lock.exhausted, failures
    try:
        yield
    finally:
        lock.exhausted = before
        if lock.files:
            await job.project.save_lock()
