"""Repairs above the level of a body: a file's sketch, a resource, or several files at once."""

from collections.abc import Callable, Sequence

from reposketch.pipeline.asking import Question
from reposketch.pipeline.file_sketcher import draft_sketch, is_documented
from reposketch.pipeline.job import Job
from reposketch.pipeline.repair.bodies import BodySearch, evidence
from reposketch.pipeline.repair.failures import Failure
from reposketch.pipeline.repair.keeper import Keeper, Patch
from reposketch.pipeline.repair.rules import to_text
from reposketch.pipeline.resources import draft_resource
from reposketch.pipeline.sketch_filler import steered_body
from reposketch_shared.code.filling import fill_from, has_elision
from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import FunctionId, functions, parses
from reposketch_shared.code.merging import sketch_changes
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import placeholders, with_placeholders
from reposketch_shared.conversation import Task
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import Rank, Section, code_section, paragraph
from reposketch_shared.replies import named_files, python_blocks

FILES_TOKENS = 16_384


class FileRepair:
    def __init__(self, job: Job, keeper: Keeper, search: BodySearch) -> None:
        self._job = job
        self._keeper = keeper
        self._search = search

    async def attempt(self, paths: Sequence[str], failures: Sequence[Failure], attempt: int) -> None:
        job, remarks = self._job, evidence(self._job, failures)
        files = dict(job.project.files)
        if len(paths) == 1 and not is_python(paths[0]):
            shown = [code_section(path, files[path], Rank.NEEDED) for path in paths if path in files]
            if text := await draft_resource(job, files, paths[0], attempt, [*shown, *remarks]):
                await self._keeper.offer(to_text(files, paths[0], text), "wrote it to fit the code")
        elif await job.asker.is_steered():
            await self._write_again(paths[0], failures, remarks, attempt + 1)
        elif patch := await self.rewritten(paths, remarks, attempt):
            await self._keeper.offer(patch, "rewrote the file")

    async def rewritten(self, paths: Sequence[str], remarks: Sequence[Section], attempt: int) -> Patch:
        """Whole files from a capable model, which may change signatures and add files."""
        job, files = self._job, dict(self._job.project.files)
        sections = [
            *job.background(paths[0]),
            *(job.imports_of(paths[0], files) if len(paths) == 1 else []),
            *(code_section(path, files[path], Rank.NEEDED) for path in paths if path in files),
            *remarks,
            paragraph(instructions.whole_file(paths[0]) if len(paths) == 1 else instructions.CHANGED_FILES),
        ]
        task = Task.REPAIR if len(paths) == 1 else Task.REPOSITORY
        reply = await job.asker.ask(Question(task, sections, FILES_TOKENS, paths[0], attempt=attempt))
        if not reply.complete:
            return {}
        if len(paths) == 1:
            texts = {paths[0]: max(python_blocks(reply.text), key=len, default="")}
        else:
            texts = named_files(reply.text)
        patch: dict[str, Callable[[str], str]] = {}
        for path, text in texts.items():
            if text and (path in paths or self._may_add(path)):
                patch |= self._taking(path, text)
        return patch

    def _may_add(self, path: str) -> bool:
        return is_python(path) and self._job.project.may_create(path)

    def _taking(self, path: str, text: str) -> Patch:
        """Definition by definition, so that what the reply leaves out or leaves alone stays as it is."""
        project = self._job.project
        old = project.files.get(path)
        if not is_python(path):
            return to_text(project.files, path, text)
        if not parses(text):
            return {}
        if old is None or (project.owns_file(path) and _is_complete(text, old)):
            return to_text(project.files, path, formatted(text))
        if not parses(old):  # The user is in the middle of an edit.
            return {}
        merged = old
        for change in sketch_changes(old, text, functions(text)):
            merged = new if project.permits(path, old, new := change(merged)) else merged
        return to_text(project.files, path, merged)

    async def _write_again(
        self, path: str, failures: Sequence[Failure], remarks: list[Section], attempt: int
    ) -> None:
        """Bodies that share state are written together, and a sketch that is at fault is drawn again."""
        job, before = self._job, dict(self._job.project.files)
        blamed = {
            suspect.name for failure in failures for suspect in failure.suspects if suspect.path == path
        }
        if "" in blamed and not await is_documented(job, path):
            sketch = await draft_sketch(job, path, attempt, remarks) if job.project.owns_file(path) else None
            if sketch is None:
                return
            source = fill_from(sketch, before[path], functions(sketch)) if parses(before[path]) else sketch
        elif path not in before or not parses(before[path]):
            return  # The user is in the middle of an edit.
        else:
            owners = {name.rpartition(".")[0] for name in blamed} - {""}
            names = [n for n in functions(before[path]) if n.rpartition(".")[0] in owners]
            source = with_placeholders(
                before[path], [n for n in names if job.project.may_fill(FunctionId(path, n))]
            )
        for name in placeholders(source):
            target, files = FunctionId(path, name), {**before, path: source}
            # The constructor alone is sampled: given its state, the likeliest methods are the best.
            if code := await steered_body(job, files, target, attempt * 100 * name.endswith("__init__")):
                source = self._search.patch(target, self._search.mended(target, code))[path](source)
        await self._keeper.offer(to_text(before, path, source), "rewrote the file")


def _is_complete(new: str, old: str) -> bool:
    """Whether no working function is left out of the reply, or left empty in it."""
    if has_elision(new) and not has_elision(old):
        return False
    offered = functions(new)
    working = [name for name, f in functions(old).items() if not f.is_stub] if parses(old) else []
    return all(name in offered and not offered[name].is_stub for name in working)
