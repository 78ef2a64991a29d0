"""Opens a project for one command."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import replace
from functools import partial

from reposketch.pipeline.ablations import restored_parts
from reposketch.pipeline.asking import Asker, OpenModel
from reposketch.pipeline.inspection import Inspector
from reposketch.pipeline.job import Job
from reposketch.pipeline.options import Options, Profile
from reposketch.project.project import Project
from reposketch_shared.errors import RepoSketchError
from reposketch_shared.events import Asking, Emit, Event, Notice, ReadmeRead, TextArrived
from reposketch_shared.readme.document import parse_readme

PAUSE_SECONDS = 0.5


@asynccontextmanager
async def open_job(
    project: Project, options: Options, open_model: OpenModel, emit: Emit
) -> AsyncIterator[Job]:
    """The model is started only when something asks it, and is stopped at the end."""
    options.check()
    path = project.readme_path
    requirements = project.requirements(
        keep_minor=options.profile is not Profile.PAPER, restored=restored_parts(options.ablations)
    )
    emit(ReadmeRead(path, requirements.readme.left_out, len(requirements.examples)))
    for part in restored_parts(options.ablations):
        left_out = parse_readme(project.files[path], path, keep_minor=False).left_out
        if all(left.reason != part for left in left_out):
            emit(Notice(f"The README has no {part}, so that ablation changes nothing."))
    async with aclosing(Asker(open_model, options, emit)) as asker:
        inspector = Inspector(project, requirements, options)
        await inspector.install(emit)
        async with _with_whole_lock(project):
            yield Job(project, requirements, options, asker, inspector, emit)
        inspector.save_memory()


@asynccontextmanager
async def _with_whole_lock(project: Project) -> AsyncIterator[None]:
    """At the end, and whenever the writes pause, as they do while the model is at work."""

    async def in_pauses() -> None:
        while True:
            version = project.stored_lock.version
            await asyncio.sleep(PAUSE_SECONDS)
            if project.stored_lock.version == version:
                with suppress(RepoSketchError, OSError):  # The next write says what is wrong.
                    await project.fold_journal()

    task = asyncio.create_task(in_pauses())
    try:
        yield
    finally:
        task.cancel()
        await project.fold_journal()


async def drafted(job: Job) -> Job:
    """The same job on a copy in memory, where even the user's text may change."""
    draft = await job.project.draft()
    draft.may_change_users_text = True
    return replace(job, project=draft, emit=partial(_progress_only, job.emit))


def _progress_only(emit: Emit, event: Event) -> None:
    """Nothing is really written or repaired on a draft."""
    if isinstance(event, Asking | TextArrived):
        emit(event)
