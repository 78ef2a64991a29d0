"""Takes a repository through the pipeline's own sketchers, in memory, with a teacher for the model.

No prompt is built here, so what a model is trained on cannot drift from what a build asks it.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from reposketch.pipeline import baselines
from reposketch.pipeline.file_sketcher import draft_sketch
from reposketch.pipeline.job import Job
from reposketch.pipeline.options import Options, Profile
from reposketch.pipeline.repo_sketcher import sketch_repository
from reposketch.pipeline.resources import write_resource
from reposketch.pipeline.session import open_job
from reposketch.pipeline.sketch_filler import chat_bodies
from reposketch.pipeline.stored_tree import existing_tree, stored_tree
from reposketch.project.draft import DraftWorkspace
from reposketch.project.project import Project
from reposketch.project.workspace import DiskWorkspace
from reposketch_shared.code.sketches import placeholders
from reposketch_shared.tree import format_tree, tree_of
from reposketch_training.datasets.repository import Repository
from reposketch_training.datasets.teacher import Recorder, Teacher


async def teach(
    name: str, repository: Repository, files: dict[str, str], profile: Profile, recorder: Recorder
) -> Teacher:
    options = Options(profile=profile, run=False, max_requests=sys.maxsize)
    teacher = Teacher(name, files, recorder, options)
    with TemporaryDirectory() as empty:
        project = Project(DraftWorkspace(DiskWorkspace(Path(empty))))
        await project.workspace.apply(
            f"README{Path(repository.readme_path).suffix.lower()}", repository.readme, None
        )
        await project.load()
        async with open_job(project, options, teacher.open_model, lambda event: None) as opened:
            job = replace(opened, asker=teacher)
            await (baselines.paper(job) if profile is Profile.PAPER else _default(job, files))
    return teacher


async def _default(job: Job, files: dict[str, str]) -> None:
    """In the order of a build with one request at a time, without its checks and its lock."""
    project = job.project
    await sketch_repository(job)
    # A build adds files that the README only mentions, and for those there is no right reply.
    project.sketch = format_tree(tree_of(files) | existing_tree(project))
    job.tree = stored_tree(project)
    order = job.sketching_order()
    for path in order:
        project.files[path] = await draft_sketch(job, path, attempt=0) or ""
    for path in order:
        if names := placeholders(project.files[path]):
            await chat_bodies(job, project.files, path, names)
        project.files[path] = files[path]
    for path in job.tree:
        if not project.exists(path):
            await write_resource(job, path)
