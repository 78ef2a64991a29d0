"""Layers 2 and 3 as steps: what is missing is written, and what is stale is revised."""

from collections import Counter
from contextlib import suppress
from functools import partial

from reposketch.pipeline.asking import DoesNotFit
from reposketch.pipeline.file_sketcher import sketch_file
from reposketch.pipeline.impact import affected_files
from reposketch.pipeline.job import Job
from reposketch.pipeline.repair.repairer import Repairer
from reposketch.pipeline.resources import write_resource
from reposketch.pipeline.revision import Revision
from reposketch.pipeline.scheduler import Step, run_steps
from reposketch.pipeline.sketch_filler import chat_bodies, steered_body
from reposketch.pipeline.survey import Passage, Survey
from reposketch.pipeline.too_large import name_too_large, unless_too_large
from reposketch.pipeline.unread import name_unread_parts
from reposketch_shared.code.filling import fill_from
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import placeholders
from reposketch_shared.events import Advanced, TreeReady, Written
from reposketch_shared.layers import Layer
from reposketch_shared.order import import_graph, without_cycles
from reposketch_shared.tree import format_tree

CHAT_ATTEMPTS = 3
FUNCTIONS_A_FILE = 3
TOKENS_A_UNIT = 120

Steps = dict[tuple[Layer, str], Step[tuple[Layer, str]]]


class Layers:
    def __init__(
        self, job: Job, repairer: Repairer, revision: Revision, only: FunctionId | None = None
    ) -> None:
        """`only` keeps the work to one file, or to one function if it names one."""
        self._only = only
        self.written: set[FunctionId] = set()
        self._job = job
        self._repairer = repairer
        self._revision = revision
        self._done = 0
        self._left = Counter[str]()
        """The units to write in each file, as far as they are known."""

    async def run(self) -> None:
        job = self._job
        if steps := {key: step for key, step in self._steps().items() if self._is_wanted(key[1])}:
            self._left = Counter({path: self._units_left(path) for path in job.tree})
            job.emit(TreeReady(format_tree(job.tree), self._left.total() * TOKENS_A_UNIT))
            unwritten = {path for _, path in steps if not job.project.exists(path) or self._unfilled(path)}
            await run_steps(steps, (await job.asker.abilities()).concurrency)
            await name_unread_parts(job, unwritten)
        if job.options.until is Layer.BODIES and not self._only:
            await self._revision.follow_up()

    def _steps(self) -> Steps:
        job, project = self._job, self._job.project
        graph, affected = job.sketching_order(), affected_files(job, self._revision.survey)
        stale = {target.path for target in self._revision.stale}
        steps: Steps = {}
        for path, imported in graph.items():
            if not project.exists(path) or path in affected:
                run = partial(self._sketch, path, affected.get(path))
                steps[Layer.SKETCHES, path] = Step(run, tuple((Layer.SKETCHES, other) for other in imported))
        if job.options.until is Layer.SKETCHES:
            return steps
        for path, imported in without_cycles(import_graph(job.tree)).items():
            if (Layer.SKETCHES, path) in steps or path in stale or self._to_fill(path):
                # Constructors in imported files say what their objects hold.
                needs = [(Layer.SKETCHES, path), *((Layer.SKETCHES, other) for other in imported)]
                steps[Layer.BODIES, path] = Step(partial(self._fill, path), tuple(needs))
        code = tuple(steps)
        for path in (path for path in job.tree if not is_python(path)):
            if not project.exists(path) or path in stale:
                steps[Layer.BODIES, path] = Step(partial(self._resource, path), code)
        return steps

    async def _sketch(self, path: str, passages: list[Passage] | None) -> None:
        job = self._job
        if passages:
            await self._revision.revise_sketch(path, passages)
        else:
            with unless_too_large(job, path):
                await sketch_file(job, path)
        await self._advance(path)

    async def _resource(self, path: str) -> None:
        is_there = self._job.project.exists(path)
        await (self._revision.revise_bodies(path) if is_there else write_resource(self._job, path))
        await self._advance(path)

    async def _fill(self, path: str) -> None:
        job, names = self._job, self._to_fill(path)
        if self._revision.stale:
            await self._revision.revise_bodies(path)
        self._repairer.budget.functions += len(names)
        if not await job.asker.is_steered():
            await self._fill_in_chat(path, names, CHAT_ATTEMPTS)
            return
        for name in names:
            await self._repairer.watch(target := FunctionId(path, name))
            with suppress(DoesNotFit):  # A request in chat can leave out more of the file.
                if job.options.repairs:
                    await self._repairer.settle(target)
                elif code := await steered_body(job, job.project.files, target):
                    await self._repairer.keeper.keep(self._repairer.search.patch(target, code))
            await self._filled(path, [name])
        # Steering holds a body to a grammar and a length, and must not be why one is left unwritten.
        await self._fill_in_chat(path, self._to_fill(path), 1 if await job.is_scaffolded() else CHAT_ATTEMPTS)

    async def _fill_in_chat(self, path: str, names: list[str], attempts: int) -> None:
        job, too_large = self._job, set[str]()
        for attempt in range(attempts):
            if left := [name for name in self._to_fill(path) if name not in too_large]:
                blocks = await chat_bodies(job, job.project.files, path, left, attempt, too_large=too_large)
                for code in blocks:
                    await job.project.update(path, partial(_with_bodies, code, left))
        for name in sorted(too_large):
            name_too_large(job, FunctionId(path, name))
        await self._filled(path, names)

    async def _filled(self, path: str, names: list[str]) -> None:
        left = self._to_fill(path)
        if filled := tuple(name for name in names if name not in left):
            self.written |= {FunctionId(path, name) for name in filled}
            self._job.emit(Written(Layer.BODIES, path, filled))
            await self._advance(path, filled)

    async def _advance(self, path: str, filled: tuple[str, ...] = ()) -> None:
        job = self._job
        survey = Survey(job.project, job.requirements, only=path)
        survey.settle_new()
        survey.settle(FunctionId(path, name) for name in filled)
        await job.project.save_lock(only=path)
        self._done += len(filled) or 1
        self._left[path] = self._units_left(path)
        job.emit(Advanced(self._done, self._done + self._left.total()))

    def _to_fill(self, path: str) -> list[str]:
        names = placeholders(self._job.project.files[path]) if self._unfilled(path) else []
        return [name for name in names if not self._only or self._only.name in ("", name)]

    def _is_wanted(self, path: str) -> bool:
        return not self._only or path == self._only.path

    def _unfilled(self, path: str) -> int:
        found = self._job.project.summary(path).functions.values() if is_python(path) else ()
        return sum(function.is_placeholder for function in found)

    def _units_left(self, path: str) -> int:
        is_unwritten = not self._job.project.exists(path)
        if self._job.options.until is Layer.SKETCHES:
            return is_unwritten and is_python(path)
        if is_unwritten:
            return 1 + FUNCTIONS_A_FILE * (is_python(path) and "__init__" not in path)
        return self._unfilled(path)


def _with_bodies(code: str, names: list[str], text: str) -> str:
    """Only what is still a placeholder: the user may have written some meanwhile."""
    return fill_from(text, code, [name for name in placeholders(text) if name in names])
