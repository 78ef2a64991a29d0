"""Weighs a candidate against the project as it stands, and keeps it only if it is better."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from cachetools import LRUCache

from reposketch.pipeline.job import Files, Job
from reposketch.pipeline.repair.failures import RAISED_HERE, Failure, failures_in
from reposketch.verify.report import Outcome, Problem, Report, Trial
from reposketch_shared.code.calls import Neighbours
from reposketch_shared.code.distributions import canonical, distribution_of, third_party_modules
from reposketch_shared.code.functions import FunctionId, functions, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import placeholders
from reposketch_shared.events import Repaired
from reposketch_shared.repair.doubts import recites, weight
from reposketch_shared.repair.libraries import usable_libraries

MODEL_TESTS = "tests/test_model_written.py"
KEPT_DOUBTS = 1024
FATAL = (Problem.SYNTAX, Problem.HARD_CODED, Problem.MISSING_MODULE, Problem.MISSING_IMPORTED_NAME)

Patch = Mapping[str, Callable[[str], str]]
"""How each file changes. It is applied again if the user saves meanwhile."""


class Cost(NamedTuple):
    """Of versions with as many placeholders. Compared in order."""

    fatal: int
    examples: int
    """And the user's own tests, and pages, that do not pass."""
    findings: int
    model_tests: int
    doubts: int
    crashes: int
    distance: float
    """How far the wrong results are from the expected ones."""


class Keeper:
    def __init__(self, job: Job) -> None:
        self.doubted: set[FunctionId] = set()
        """The functions that a small model has written in this build, from the README's own words."""
        self.refuses_undeclared = False
        """A small model reaches for packages that it has only heard of."""
        self._job = job
        self._doubts = LRUCache[tuple[str, ...], dict[FunctionId, int]](KEPT_DOUBTS)
        """Each round of repair weighs every function again."""

    async def failures(self) -> list[Failure]:
        files = self._job.project.files
        report = await self._job.inspector.report(files)
        found = failures_in(report, files)
        for package in self._unwanted(report):
            for path, text in files.items():
                modules = [m for m in third_party_modules({path: text}) if distribution_of(m) == package]
                if modules:
                    users = [
                        n
                        for n, f in functions(text).items()
                        if modules[0] in "\n".join(text.split("\n")[f.first_line : f.last_line])
                    ]
                    suspects = {FunctionId(path, name): RAISED_HERE for name in users or [""]}
                    found.append(Failure(f"{path} imports {package}, which cannot be used here", suspects))
        return found

    def doubt(self, files: Files, target: FunctionId) -> int:
        return self.doubts(files, [target]).get(target, 0)

    def doubts(self, files: Files, targets: Iterable[FunctionId]) -> dict[FunctionId, int]:
        """Of those that are doubted at all."""
        found: dict[FunctionId, int] = {}
        for path, own in groupby(sorted(self.doubted.intersection(targets)), key=lambda target: target.path):
            if path in files and parses(files[path]):
                found |= self._doubts_in(files, path, list(own))
        return found

    def _doubts_in(self, files: Files, path: str, targets: list[FunctionId]) -> dict[FunctionId, int]:
        neighbours, inputs = Neighbours(files), self._job.requirements.example_inputs
        in_sight = tuple(files[other] for other in (path, *neighbours.imported(path)))
        known = self._doubts.setdefault(in_sight, {})
        for target in set(targets) - known.keys():
            visible = neighbours.visible(path)
            known[target] = weight(visible[target], visible.values(), inputs) if target in visible else 0
        return {target: known[target] for target in targets}

    def _recites(self, files: Files, target: FunctionId) -> bool:
        source = files.get(target.path, "")
        function = functions(source).get(target.name) if parses(source) else None
        return bool(function and recites(function, self._job.requirements.example_inputs))

    async def _cost(self, files: Files, doubted: Collection[FunctionId]) -> Cost:
        report = await self._job.inspector.report(files)
        unpassed = [run for run in report.runs if run.outcome is not Outcome.PASSED]
        failed = [run for run in unpassed if run.outcome is Outcome.FAILED]
        model_tests = sum(MODEL_TESTS in run.name for run in unpassed)
        broken_imports = sum(run.trial is Trial.IMPORT for run in failed)
        return Cost(
            fatal=broken_imports
            + sum(self._recites(files, target) for target in doubted)
            + sum(f.problem in FATAL for f in report.findings)
            + len(self._unwanted(report)),
            examples=len(unpassed) - model_tests,
            findings=len(report.findings),
            model_tests=model_tests,
            crashes=sum(bool(run.error) for run in failed),
            doubts=sum(self.doubts(files, doubted).values()),
            distance=distance(report),
        )

    def applied(self, patch: Patch, files: Files | None = None) -> Files | None:
        """None if the patch changes nothing, cannot be applied, or touches what is the user's."""
        project = self._job.project
        files = project.files if files is None else files
        try:
            changed = {path: change(files.get(path, "")) for path, change in patch.items()}
        except SyntaxError:
            return None
        is_allowed = all(
            project.permits(path, project.files.get(path), text) for path, text in changed.items()
        )
        is_new = any(files.get(path) != text for path, text in changed.items())
        return {**files, **changed} if is_allowed and is_new else None

    async def offer(self, patch: Patch, how: str = "", *, if_equal: bool = False) -> bool:
        """`how` names a repair for the user."""
        current = dict(self._job.project.files)
        if not (candidate := self.applied(patch, current)):
            return False
        if filled := _unfilled(current, patch) - _unfilled(candidate, patch):
            return filled > 0 and await self.keep(patch, how)
        doubted = self._doubted_near(patch, current, candidate)
        new, old = await self._cost(candidate, doubted), await self._cost(current, doubted)
        return (new < old or (if_equal and new == old)) and await self.keep(patch, how)

    def _doubted_near(self, changed: Collection[str], *versions: Files) -> list[FunctionId]:
        """The doubts of any other function are the same in both versions."""
        paths = {target.path for target in self.doubted}
        near = {p for each in map(Neighbours, versions) for p in paths if each.imported(p).keys() & changed}
        return [target for target in self.doubted if target.path in near or target.path in changed]

    async def keep(self, patch: Patch, how: str = "") -> bool:
        written = [path for path, change in patch.items() if await self._write(path, change)]
        for path in written if how else ():
            self._job.emit(Repaired(path, how))
        return bool(written)

    async def _write(self, path: str, change: Callable[[str], str]) -> bool:
        project = self._job.project
        is_new = not project.exists(path)
        return await project.edit(path, lambda text: change(text or "") if (text is None) == is_new else text)

    def _unwanted(self, report: Report) -> list[str]:
        if not report.needs:
            return []
        words = re.findall(
            r"[\w.-]*\w", " ".join(block.text for block in self._job.requirements.readme.blocks)
        )
        words += usable_libraries(self._job.requirements)
        declared = {canonical(name) for word in words for name in (word, distribution_of(word))}
        undeclared = [
            name for name in report.needs if self.refuses_undeclared and canonical(name) not in declared
        ]
        return sorted(
            {*undeclared, *(n for n in report.needs if canonical(n) in self._job.inspector.unavailable)}
        )


def _unfilled(files: Files, paths: Iterable[str]) -> int:
    sources = (files.get(path, "") for path in paths if is_python(path))
    return sum(len(placeholders(source)) for source in sources if parses(source))


def distance(report: Report) -> float:
    pairs = [
        (run.example and run.example.expected, run.got)
        for run in report.runs
        if run.outcome is Outcome.FAILED
    ]
    return round(
        sum(1 - SequenceMatcher(None, (wanted or "")[:500], got[:500]).ratio() for wanted, got in pairs), 2
    )
