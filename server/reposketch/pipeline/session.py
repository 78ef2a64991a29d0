"""Opens a project for one command."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from functools import partial

from reposketch.pipeline.ablations import Ablation, restored_parts
from reposketch.pipeline.asking import Asker, OpenModel
from reposketch.pipeline.inspection import Inspector
from reposketch.pipeline.job import Job
from reposketch.pipeline.options import Options, Profile
from reposketch.pipeline.plain_chat import PlainAsker
from reposketch.project.project import Project
from reposketch_shared.events import Asking, Emit, Event, Notice, ReadmeRead, TextArrived
from reposketch_shared.readme.document import parse_readme
from reposketch_shared.requirements import read_requirements


@asynccontextmanager
async def open_job(
    project: Project, options: Options, open_model: OpenModel, emit: Emit
) -> AsyncIterator[Job]:
    """The model is started only when something asks it, and is stopped at the end."""
    options.check()
    path = project.readme_path
    requirements = read_requirements(
        project.files[path],
        path,
        keep_minor=options.profile is not Profile.PAPER,
        restored=restored_parts(options.ablations),
    )
    emit(ReadmeRead(path, requirements.readme.left_out, len(requirements.examples)))
    for part in restored_parts(options.ablations):
        left_out = parse_readme(project.files[path], path, keep_minor=False).left_out
        if all(left.reason != part for left in left_out):
            emit(Notice(f"The README has no {part}, so that ablation changes nothing."))
    async with aclosing(Asker(open_model, options, emit)) as asker:
        inspector = Inspector(project, requirements, options)
        await inspector.install(emit)
        chosen = PlainAsker(asker) if Ablation.NO_STEERING in options.ablations else asker
        try:
            yield Job(project, requirements, options, chosen, inspector, emit)
        finally:
            await project.close()


async def drafted(job: Job) -> Job:
    """The same job on a copy in memory, where even the user's text may change."""
    draft = await job.project.draft()
    draft.may_change_users_text = True
    return replace(job, project=draft, emit=partial(_progress_only, job.emit))


def _progress_only(emit: Emit, event: Event) -> None:
    """Nothing is really written or repaired on a draft."""
    if isinstance(event, Asking | TextArrived):
        emit(event)
