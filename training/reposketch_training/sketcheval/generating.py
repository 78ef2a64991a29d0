"""Runs the pipeline on one repository: whole, or one layer alone from the reference's other layers."""

import shutil
import time
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from reposketch.engines.model import Usage
from reposketch.engines.replay import reference_sketch
from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.asking import OpenModel
from reposketch.pipeline.build import build
from reposketch.pipeline.options import Options, Profile
from reposketch.pipeline.result import Result
from reposketch.pipeline.session import open_job
from reposketch.project.project import Project
from reposketch.project.workspace import DiskWorkspace
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.modules import is_python
from reposketch_shared.errors import CeilingReached, ModelUnusable
from reposketch_shared.events import Event, Notice
from reposketch_shared.layers import Layer
from reposketch_shared.states import State
from reposketch_shared.tree import TREE_PATH, format_tree
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.models import CannotStart, EngineFailed
from reposketch_training.sketcheval.repositories import PYTHON, Files, Reference
from reposketch_training.sketcheval.rows import Made

LAYERS_CHANGED = {
    Ablation.NO_TODO: [Measure.BODIES],
    Ablation.NO_RELEVANT_SKETCHES: [Measure.BODIES],
    Ablation.ORDERED: [Measure.SKETCHES],
    Ablation.UNORDERED: [Measure.SKETCHES],
    Ablation.REPAIR: [],
    Ablation.NO_REPAIR: [],
}
"""Of the layers measured alone. The other ablations change all three."""


def applies(measure: Measure, reference: Reference, options: Options | None) -> bool:
    """`options` is None for an outside generator, which was not given any reference layer."""
    if options and any(
        measure not in (Measure.WHOLE, *LAYERS_CHANGED.get(a, Measure)) for a in options.ablations
    ):
        return False
    if reference.language != PYTHON:
        return measure is Measure.TREE and (not options or options.profile is Profile.PAPER)
    has_layers = options is not None and options.profile is not Profile.VANILLA
    return has_layers or measure in (Measure.WHOLE, Measure.TREE)


class Generation:
    def __init__(self, reference: Reference, options: Options, open_model: OpenModel) -> None:
        self._reference = reference
        self._options = replace(options, language=reference.language, lint=False)
        self._open_model = open_model
        self._usage = Usage()
        self._gave_up: str | None = None
        self._notices: list[str] = []

    async def run(self, measure: Measure, folder: Path) -> Made:
        """Whatever `folder` holds is deleted first."""
        started = time.monotonic()
        if folder.exists():
            shutil.rmtree(folder)
        folder.parent.mkdir(parents=True, exist_ok=True)
        match measure:
            case Measure.WHOLE:
                await self._build(folder, {}, self._options)
            case Measure.TREE:
                await self._build(folder, {}, replace(self._options, until=Layer.TREE))
            case Measure.SKETCHES:
                await self._sketch_each(folder)
            case Measure.BODIES:
                await self._build(folder, self._given(), _without_repair(self._options))
        seconds = round(time.monotonic() - started, 2)
        return Made(
            gave_up=self._gave_up, notices=tuple(self._notices), seconds=seconds, **asdict(self._usage)
        )

    async def _sketch_each(self, folder: Path) -> None:
        given, written = self._given(), {}
        for path in filter(is_python, given):
            with TemporaryDirectory(prefix="reposketch-") as scratch:
                others = {other: text for other, text in given.items() if other != path}
                options = replace(self._options, until=Layer.SKETCHES)
                files = await self._build(Path(scratch, "project"), others, options)
            if path in files:
                written[path] = files[path]
        Snapshot(written).write(folder)

    def _given(self) -> Files:
        """The reference's tree and sketches."""
        files = self._reference.writable
        sketches = {path: reference_sketch(text) if is_python(path) else text for path, text in files.items()}
        return sketches | {TREE_PATH: format_tree({path: self._reference.tree[path] for path in files})}

    async def _build(self, folder: Path, given: Files, options: Options) -> Files:
        Snapshot(given | {self._reference.readme_name: self._reference.readme}).write(folder)
        project = Project(DiskWorkspace(folder))
        await project.load()
        project.has_lock = True  # The given code counts as a person's, which needs no notice here.
        async with open_job(project, options, self._open_model, self._note) as job:
            try:
                self._name_unwritten(await build(job))
            except CannotStart, EngineFailed:
                raise
            except (ModelUnusable, CeilingReached) as error:
                self._gave_up = str(error)
            self._usage += job.asker.usage
        return project.files

    def _name_unwritten(self, result: Result) -> None:
        left = [verdict for verdict in result.functions if verdict.state is State.TO_DO]
        if names := [f"{unit.path}::{unit.name}" if unit.name else unit.path for unit in left]:
            self._notices.append(f"Not written: {', '.join(names)}.")

    def _note(self, event: Event) -> None:
        if isinstance(event, Notice):
            self._notices.append(event.message)


def _without_repair(options: Options) -> Options:
    """A repair could change the reference's sketches, and the layer would no longer stand alone."""
    off = {Ablation.NO_REPAIR} if options.profile is Profile.DEFAULT else set()
    return replace(options, run=False, ablations=options.ablations | off)
