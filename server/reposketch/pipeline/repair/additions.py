"""Adds to a small model's own sketch what its bodies count on. Another answer would count on it again."""

from collections.abc import Sequence
from functools import partial

from reposketch.pipeline.asking import Question
from reposketch.pipeline.file_sketcher import is_documented
from reposketch.pipeline.job import Job
from reposketch.pipeline.repair.bodies import BodySearch
from reposketch.pipeline.repair.failures import Failure
from reposketch.pipeline.repair.keeper import Keeper
from reposketch.pipeline.repair.rules import to_text
from reposketch.pipeline.sketch_filler import steered_body
from reposketch.verify.report import Finding, Problem
from reposketch_shared.code.functions import FunctionId, functions, parses
from reposketch_shared.code.insertions import add_method
from reposketch_shared.conversation import Task
from reposketch_shared.prompts import grammars, instructions
from reposketch_shared.prompts.continuation import up_to_end_of
from reposketch_shared.prompts.sections import paragraph
from reposketch_shared.repair.gaps import method_called, with_constant

VALUE_TOKENS = 40


class Additions:
    def __init__(self, job: Job, keeper: Keeper, search: BodySearch) -> None:
        self._job = job
        self._keeper = keeper
        self._search = search
        self._tried: set[tuple[str, str]] = set()

    async def attempt(self, failures: Sequence[Failure]) -> bool:
        """Whether one was added. Each name is tried once."""
        for finding in (failure.finding for failure in failures if failure.finding):
            if finding.problem is Problem.UNDEFINED_NAME and finding.subject.isupper():
                add = self._add_constant
            elif finding.problem is Problem.MISSING_ATTRIBUTE and finding.message.startswith("`self`"):
                add = self._add_method
            else:
                continue
            if (finding.path, finding.subject) not in self._tried and await self._is_loose(finding):
                self._tried.add((finding.path, finding.subject))
                if await add(finding):
                    return True
        return False

    async def _is_loose(self, finding: Finding) -> bool:
        job = self._job
        is_ours = finding.function and job.project.may_fill(FunctionId(finding.path, finding.function))
        return bool(is_ours) and await job.asker.is_steered() and not await is_documented(job, finding.path)

    async def _add_constant(self, finding: Finding) -> bool:
        job, path, name = self._job, finding.path, finding.subject
        files = job.project.files
        # The prompt and the prefix are those of the body, which the engine still has.
        sections = [*job.background(path), *job.imports_of(path, files), paragraph(instructions.CONTINUE)]
        prefix = f"{up_to_end_of(files[path], finding.function)}\n\n{name} ="
        reply = await job.asker.ask(
            Question(Task.REPAIR, sections, VALUE_TOKENS, path, (name,), prefix, grammars.VALUE)
        )
        is_value = reply.complete and parses(f"{name} ={reply.text}")
        patch = {path: partial(with_constant, name, reply.text.strip())}
        return is_value and await self._keeper.offer(patch, f"added {name}")

    async def _add_method(self, finding: Finding) -> bool:
        path, before = finding.path, dict(self._job.project.files)
        caller = functions(before[path])[finding.function]
        if not caller.parent or not (method := method_called(caller, finding.subject)):
            return False
        target = FunctionId(path, f"{caller.parent.name}.{finding.subject}")
        source = add_method(before[path], caller.parent.name, method)
        if target.name not in functions(source):  # Its class is nested in another.
            return False
        code = await steered_body(self._job, {**before, path: source}, target)
        filled = self._search.patch(target, code)[path](source) if code else source
        # The new body may count on something in its turn, and is still a step forward.
        return await self._keeper.offer(to_text(before, path, filled), f"added {target.name}", if_equal=True)
