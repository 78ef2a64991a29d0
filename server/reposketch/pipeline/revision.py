"""A second build: the tree, the sketches and the bodies are revised from what has changed."""

import copy
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from reposketch.pipeline.asking import Question
from reposketch.pipeline.file_sketcher import (
    SKETCH_TOKENS,
    annotated,
    documented_sketch,
    is_documented,
    steered_sketch,
)
from reposketch.pipeline.impact import new_blocks, under_general_rules
from reposketch.pipeline.job import Job
from reposketch.pipeline.listing import listed_files
from reposketch.pipeline.repair.repairer import Repairer
from reposketch.pipeline.repo_sketcher import proposed_tree
from reposketch.pipeline.resources import draft_resource
from reposketch.pipeline.sketch_filler import chat_bodies
from reposketch.pipeline.steered_revision import remarks_on, revise_steered
from reposketch.pipeline.survey import Passage, Stale, Survey
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.merging import sketch_changes, with_revised
from reposketch_shared.code.modules import is_python, module_name
from reposketch_shared.code.sketches import outline
from reposketch_shared.conversation import Task
from reposketch_shared.documented.revised import revised_definitions
from reposketch_shared.events import Notice, Written
from reposketch_shared.layers import Layer
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import Rank, code_section, file_section, paragraph
from reposketch_shared.replies import python_blocks
from reposketch_shared.tree import TREE_PATH, with_entries


class Revision:
    def __init__(self, job: Job, repairer: Repairer) -> None:
        self.survey = Survey(job.project, job.requirements)
        self.stale = dict(self.survey.stale)
        self.refused: dict[str, Sequence[Passage]] = {}
        """Files whose sketch may have to change where it is the user's, each with the reasons."""
        self.unplaced: list[str] = []
        """Changed passages that name no function, on which a small model cannot act."""
        self._job = job
        self._repairer = repairer

    def on_draft(self, draft: Job, repairer: Repairer, targets: Collection[FunctionId]) -> Revision:
        """The same revision, of the targets and the refused files alone."""
        other = copy.copy(self)
        other._job, other._repairer, other.refused = draft, repairer, {}
        other.stale = {t: why for t, why in self.stale.items() if t in targets or t.path in self.refused}
        return other

    async def revise_tree(self) -> None:
        """A tree that the user wrote gains nothing unasked."""
        job, project = self._job, self._job.project
        blocks = new_blocks(job, self.survey)
        unknown = [path for path in job.requirements.facts.paths if path not in job.tree]
        names_new_file = any(
            path in b.text or module_name(path) in b.text for b in blocks for path in unknown
        )
        added = (block for block in blocks if block.id in self.survey.changes.added)
        is_due = names_new_file or any(not self.survey.trace.serving(block.id) for block in added)
        if not is_due or TREE_PATH not in project.lock.files:
            return
        remark = instructions.changes([self.survey.new_passages[block.id] for block in blocks])
        proposed = await proposed_tree(job, f"{remark}\n{instructions.KEEP_TREE}")
        known = {*job.tree, *listed_files(project), *project.deleted(TREE_PATH)}
        new = {path: notes for path, notes in proposed.items() if path not in known}
        if await project.update(TREE_PATH, partial(with_entries, changes=new)):
            job.emit(Written(Layer.TREE, TREE_PATH))
            job.tree |= new

    async def revise_sketch(self, path: str, passages: Sequence[Passage]) -> None:
        job, project = self._job, self._job.project
        if not project.summary(path).is_code:
            return
        source = project.files[path]
        stale = [target for target in self.stale if target.path == path and self.stale[target].passages]
        if await is_documented(job, path):
            sketch, differing = revised_definitions(
                source, documented_sketch(job, path), [t.name for t in stale]
            )
            sketch = await annotated(job, path, sketch)
            for target in (target for target in stale if target.name not in differing):
                self.stale[target].passages.clear()  # Its own sentences are as they were.
        else:
            sketch = await self._asked_sketch(path, passages)
        is_written = False
        for change in sketch_changes(source, sketch, [target.name for target in stale]):
            if await project.update(path, change):
                is_written = True
            elif project.summary(path).is_code and change(project.files[path]) != project.files[path]:
                self.refused[path] = passages
        if is_written:
            job.emit(Written(Layer.SKETCHES, path))

    async def revise_bodies(self, path: str) -> None:
        """A body may come out unchanged. One that is the user's stays stale."""
        job = self._job
        self._note_signatures(Survey(job.project, job.requirements, only=path))
        await self._revise(path, {t: why for t, why in self.stale.items() if t.path == path})

    async def follow_up(self) -> None:
        """What only shows once the sketches are done: callers of changed signatures, and general rules."""
        job = self._job
        if not self.stale and not self.survey.new_passages:
            return
        survey = Survey(job.project, job.requirements)
        due = {t: Stale(callees=why.callees) for t, why in survey.stale.items() if why.callees}
        general = under_general_rules(job, self.survey, survey)
        if general and await job.asker.is_steered():
            self.unplaced = [new for _, new in next(iter(general.values())).passages]
        elif general:
            due = general | {t: replace(why, passages=general.get(t, why).passages) for t, why in due.items()}
        for target, why in due.items():
            self.stale.setdefault(target, why)
        for path in dict.fromkeys(target.path for target in due):
            await self._revise(path, {target: why for target, why in due.items() if target.path == path})

    def is_ours(self, target: FunctionId) -> bool:
        project = self._job.project
        if target.name:
            return project.may_fill(target)
        return project.may_change_users_text or project.owns_file(target.path)

    def _note_signatures(self, survey: Survey) -> None:
        """Those that this build's own sketches have changed."""
        for target, why in survey.stale.items():
            if why.callees:
                self.stale.setdefault(target, Stale()).callees = why.callees

    async def _revise(self, path: str, stale: dict[FunctionId, Stale]) -> None:
        job, known = self._job, self._job.project.summary(path).functions
        written = {t: why for t, why in stale.items() if t.name in known and not known[t.name].is_placeholder}
        if not is_python(path):
            await self._revise_resource(path, [pair for why in stale.values() for pair in why.passages])
        elif ours := {target: why for target, why in written.items() if why.reason and self.is_ours(target)}:
            self._repairer.budget.functions += len(ours)
            if await job.asker.is_steered():
                for target, why in ours.items():
                    await revise_steered(job, self._repairer, target, why, self.survey.files[path])
            else:
                await self._revise_in_chat(path, ours)
        done = [t for t, why in stale.items() if not why.reason or self.is_ours(t)]
        Survey(job.project, job.requirements, only=path).settle(done)
        await job.project.save_lock(only=path)

    async def _asked_sketch(self, path: str, passages: Sequence[Passage]) -> str:
        job, source = self._job, self._job.project.files[path]
        remark = paragraph(instructions.changes(passages), Rank.NEEDED)
        sections = [*job.background(path), *job.imports_of(path, job.project.files)]
        if await job.asker.is_steered():
            if all(old for old, _ in passages):
                return ""  # A small model cannot tell whether a signature must change, only add to them.
            ask = paragraph(instructions.sketch(path, ()))
            return (
                await steered_sketch(
                    job, path, [*sections, remark, ask], 0, start=outline(source, brief=True)
                )
                or ""
            )
        sections += [file_section(path, outline(source)), remark, paragraph(instructions.revise_sketch(path))]
        reply = await job.asker.ask(Question(Task.SKETCH, sections, SKETCH_TOKENS, path))
        return max(python_blocks(reply.text), key=len, default="") if reply.complete else ""

    async def _revise_in_chat(self, path: str, stale: dict[FunctionId, Stale]) -> None:
        job, names = self._job, [target.name for target in stale]
        remarks = [*remarks_on(list(stale.values())), paragraph(instructions.ONLY_IF_NEEDED)]
        for code in await chat_bodies(job, job.project.files, path, names, 0, remarks, is_review=True):
            changed = [
                n for n in names if await job.project.update(path, partial(with_revised, code=code, name=n))
            ]
            if changed:
                job.emit(Written(Layer.BODIES, path, tuple(changed)))

    async def _revise_resource(self, path: str, passages: list[Passage]) -> None:
        project = self._job.project
        if passages and path in project.files and self.is_ours(FunctionId(path, "")):
            remarks = [
                code_section(path, project.files[path], Rank.NEEDED),
                paragraph(instructions.changes(passages)),
            ]
            if not (text := await draft_resource(self._job, project.files, path, 0, remarks)):
                self._job.emit(Notice(f"The model wrote no usable revision of {path}."))
            elif await project.replace(path, text):
                self._job.emit(Written(Layer.BODIES, path))
