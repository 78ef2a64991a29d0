"""The search for one function's body: new answers from the model, and small edits of them."""

import ast
import asyncio
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from reposketch.pipeline.job import Files, Job
from reposketch.pipeline.repair.failures import Failure, failures_in
from reposketch.pipeline.repair.keeper import Keeper, Patch, distance
from reposketch.pipeline.sketch_filler import chat_bodies, steered_body
from reposketch.verify.report import Outcome, Report
from reposketch_shared.code.calls import Neighbours
from reposketch_shared.code.filling import fill_from, in_its_class
from reposketch_shared.code.functions import FunctionId, functions, parse
from reposketch_shared.code.shapes import shape
from reposketch_shared.code.units import digest
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.briefs import helpers_of
from reposketch_shared.prompts.sections import Rank, Section, paragraph
from reposketch_shared.repair.doubts import LIKELY
from reposketch_shared.repair.hiding import without_hiding_names
from reposketch_shared.repair.imports import lacks_names, with_missing_imports
from reposketch_shared.repair.mendings import least_doubted
from reposketch_shared.repair.mutations import mutations
from reposketch_shared.repair.wiring import chains, is_action
from reposketch_shared.repair.wording import wording_of

MAX_VARIANTS = 24
MUTATED_CANDIDATES = 6
MOST_EDITS = 2
WIRING_EVERY = 4
EVIDENCE_EVERY = 6
"""A small model mostly ignores the evidence, and reading it costs as much as another answer."""
CHECKS_AT_ONCE = 2
MAX_EVIDENCE = 6


class BodySearch:
    def __init__(self, job: Job, keeper: Keeper) -> None:
        self.attempts = Counter[FunctionId]()
        self.repeats = Counter[FunctionId]()
        """Answers that had been given before. They show that the model has little else to say."""
        self._job = job
        self._keeper = keeper
        self._mutated = Counter[FunctionId]()
        self._tried: set[tuple[FunctionId, str]] = set()
        self._retried_at: dict[FunctionId, int] = {}
        self._pool: dict[FunctionId, list[str]] = {}

    async def attempt(self, target: FunctionId, failures: Sequence[Failure] = ()) -> None:
        job, files, attempt = self._job, self._job.project.files, self.attempts[target]
        self.attempts[target] += 1
        how = f"rewrote {target.name}" if attempt else ""
        own = [failure for failure in failures if target in failure.suspects]
        if not await job.asker.is_steered():
            remarks = evidence(job, own)
            # The evidence makes the first retry a new question, which needs no sampling.
            for block in await chat_bodies(
                job, files, target.path, [target.name], max(attempt - 1, 0), remarks
            ):
                await self._keeper.offer(self.patch(target, block), how)
        elif attempt % WIRING_EVERY or not await self._wire(target):
            remarks = evidence(job, own[:1]) if attempt % EVIDENCE_EVERY == EVIDENCE_EVERY - 1 else []
            if code := await steered_body(job, files, target, attempt, remarks):
                await self.consider(target, code, how)

    async def _wire(self, target: FunctionId) -> bool:
        """Tries the rows of calls that its parameters allow, where the README has it call others."""
        files = self._job.project.files
        function = functions(files[target.path])[target.name]
        is_wiring = is_action(function) or wording_of(function.docstring).says(
            r"\b(chains?|combines?|calls)\b"
        )
        if not is_wiring or target not in self._keeper.doubted or self._job.instructions:
            return False
        header = f"def {target.name}({ast.unparse(function.node.args)}):"
        bodies = chains(function, helpers_of(files, target))
        return await self._first_to_pass(target, (f"{header}{body}\n" for body in bodies), files, "")

    async def consider(self, target: FunctionId, code: str, how: str = "", *, if_equal: bool = False) -> bool:
        """A small model's answer, mended where it plainly strays from its docstring."""
        if (target, words := digest(*shape(parse(code)))) in self._tried:
            self.repeats[target] += 1
            return False
        self._tried.add((target, words))
        mended = self.mended(target, code)
        self._pool.setdefault(target, []).append(mended)
        is_kept = await self._keeper.offer(self.patch(target, mended), how, if_equal=if_equal)
        files = dict(self._job.project.files) if is_kept else self._with(target, mended)
        if mended != code and await self._fails_with(target, files):
            is_kept |= await self._keeper.offer(self.patch(target, code), how)
        return await self._mutate(target, mended, files) or is_kept

    async def retry_earlier_answers(self, target: FunctionId) -> bool:
        """One that lost may win once more of the code around it works."""
        passed = _passed(await self._job.inspector.report(self._job.project.files))
        if self._retried_at.get(target) == passed:
            return False
        self._retried_at[target] = passed
        answers = iter(self._pool.get(target, []))
        return await self._first_to_pass(target, answers, self._job.project.files, f"rewrote {target.name}")

    def patch(self, target: FunctionId, code: str) -> Patch:
        def change(source: str) -> str:
            filled, may_lack_imports = _filled(source, code, target.name)
            if not may_lack_imports:
                return filled
            return with_missing_imports({**self._job.project.files, target.path: filled}, target.path)

        return {target.path: change}

    def mended(self, target: FunctionId, code: str) -> str:
        if target not in self._keeper.doubted:
            return code
        if not self._keeper.doubt(files := self._with(target, code), target):
            return code
        visible = Neighbours(files).visible(target.path)
        better = least_doubted(visible[target], visible.values(), self._job.requirements.example_inputs)
        return code if better is visible[target] else in_its_class(better.node, target.name)

    def _with(self, target: FunctionId, code: str, files: Files | None = None) -> Files:
        files = self._job.project.files if files is None else files
        return self._keeper.applied(self.patch(target, code), files) or files

    async def _fails_with(self, target: FunctionId, files: Files) -> list[Failure]:
        failures = failures_in(await self._job.inspector.report(files), files)
        return [failure for failure in failures if failure.run and failure.suspects.get(target, 0) >= 1]

    async def _mutate(self, target: FunctionId, code: str, files: Files, edits: int = MOST_EDITS) -> bool:
        """Only a body that comes near its docstring is edited: any other could pass an example by chance.

        `files` are the project with that body.
        """
        runs = [
            f.run
            for f in await self._fails_with(target, files)
            if f.run and f.run.example and not f.run.error
        ]
        if not runs or self._mutated[target] >= MUTATED_CANDIDATES:
            return False
        if (doubt := self._keeper.doubt(files, target)) > LIKELY:
            return False
        self._mutated[target] += 1
        mismatches = [(run.example.expected or "", run.got) for run in runs if run.example]
        nodes = mutations(functions(files[target.path])[target.name], mismatches)
        mutants = dict.fromkeys(in_its_class(node, target.name) for node in islice(nodes, 3 * MAX_VARIANTS))
        faithful = list(
            islice(
                (m for m in mutants if self._keeper.doubt(self._with(target, m), target) <= doubt),
                MAX_VARIANTS,
            )
        )
        if await self._first_to_pass(target, iter(faithful), files, f"corrected {target.name}"):
            return True
        # Nearness means something in text. Two edits of a formula could reach any number.
        if edits == 1 or not any(re.search(r"[^\W\d]", expected) for expected, _ in mismatches):
            return False
        gaps = {m: distance(await self._quick_report(self._with(target, m))) for m in [code, *faithful]}
        nearest = min(gaps, key=gaps.__getitem__)
        return nearest != code and await self._mutate(target, nearest, self._with(target, nearest), edits - 1)

    async def _quick_report(self, files: Files) -> Report:
        return await self._job.inspector.report(files, examples_only=True)

    async def _first_to_pass(self, target: FunctionId, codes: Iterator[str], files: Files, how: str) -> bool:
        """Keeps the first with which more examples pass than with `files`, or as the project stands."""
        inspector, codes = self._job.inspector, islice(codes, MAX_VARIANTS)
        to_beat = max([_passed(await inspector.report(known)) for known in (files, self._job.project.files)])
        while batch := list(islice(codes, CHECKS_AT_ONCE)):
            rounds = (self._quick_report(self._with(target, code, files)) for code in batch)
            for code, report in zip(batch, await asyncio.gather(*rounds), strict=True):
                if _passed(report) > to_beat and await self._keeper.offer(self.patch(target, code), how):
                    return True
        return False


@lru_cache(maxsize=16)  # A candidate is doubted, tried and written, each time from its patch.
def _filled(source: str, code: str, name: str) -> tuple[str, bool]:
    """With whether it may lack an import, as looking for those reads the whole file again."""
    if (filled := fill_from(source, code, [name])) == source:
        return source, False
    renamed = without_hiding_names(filled, name)
    return renamed, renamed != filled or lacks_names(code, filled)


def evidence(job: Job, failures: Sequence[Failure]) -> list[Section]:
    if not failures:
        return []
    versions = job.inspector.environment.installed().items()
    imports = "".join(job.project.files.values()).lower()
    installed = [
        f"{name} {version}"
        for name, version in versions
        if f"import {name}" in imports or f"from {name}" in imports
    ]
    return [
        paragraph(
            instructions.evidence([f.text[:1500] for f in failures[:MAX_EVIDENCE]], installed), Rank.NEEDED
        )
    ]


def _passed(report: Report) -> int:
    return sum(run.outcome is Outcome.PASSED for run in report.runs if run.example)
