"""Fills and repairs: by rule first, then by model, on the unit that the evidence blames most."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext, suppress

from reposketch.pipeline.asking import DoesNotFit
from reposketch.pipeline.file_sketcher import is_documented
from reposketch.pipeline.job import Job
from reposketch.pipeline.repair.additions import Additions
from reposketch.pipeline.repair.bodies import BodySearch
from reposketch.pipeline.repair.budget import Budget
from reposketch.pipeline.repair.failures import RAISED_HERE, Failure
from reposketch.pipeline.repair.files import FileRepair
from reposketch.pipeline.repair.keeper import MODEL_TESTS, Keeper
from reposketch.pipeline.repair.rules import repairs_by_rule
from reposketch.verify.report import Problem
from reposketch.verify.snapshot import is_test_code
from reposketch_shared.code.functions import FunctionId, functions, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.repair.doubts import LIKELY

SEVERAL_FILES = FunctionId("", "")
EARLY_ATTEMPTS = 7
"""Straight after a body is written, while the engine still has its prompt."""
LOOSE_ATTEMPTS = 3
"""Where the model wrote the docstring too: its bodies are longer, and there is one way to start them."""
EARLY_REPEATS = 2
EARLY_SECONDS = 20
MAX_ATTEMPTS = {True: 30, False: 2}
"""For each unit, by whether the model is steered. A small model's attempts are short, and seldom right."""
MAX_DOUBT_ATTEMPTS = 10
MAX_DOUBT_REPEATS = 3
"""A doubt is no proof, so it yields to a model that keeps giving the same answer."""
MAX_FILE_ATTEMPTS = 2
DOUBT_WEIGHT = 0.25
WIDER = {True: 0.08, False: 0.3}
"""The share of a function's blame that its file gets, and of a file's that several files get."""


class Repairer:
    def __init__(self, job: Job) -> None:
        self.keeper = Keeper(job)
        self.search = BodySearch(job, self.keeper)
        self.files = FileRepair(job, self.keeper, self.search)
        self.budget = Budget(job)
        self._additions = Additions(job, self.keeper, self.search)
        self._job = job

    async def watch(self, target: FunctionId) -> None:
        """Holds a small model's work on this function to the README's wording."""
        self.keeper.refuses_undeclared = True
        if await is_documented(self._job, target.path):
            self.keeper.doubted.add(target)

    async def settle(self, target: FunctionId) -> None:
        """Checks a new body at once, so that its callers are written against one that works."""
        deadline = self.budget.seconds + EARLY_SECONDS
        most = EARLY_ATTEMPTS if target in self.keeper.doubted else LOOSE_ATTEMPTS
        while self.search.attempts[target] < most and self._job.project.may_fill(target):
            failures = await self.keeper.failures()
            if await self._by_addition([failure for failure in failures if target in failure.suspects]):
                continue
            is_blamed = any(failure.suspects.get(target, 0) >= 1 for failure in failures)
            is_doubted = self.keeper.doubt(self._job.project.files, target) >= LIKELY
            is_unfilled = functions(self._job.project.files[target.path])[target.name].is_placeholder
            is_stuck = self.budget.is_spent or self.search.repeats[target] >= EARLY_REPEATS
            is_stuck = is_stuck or self.budget.seconds >= deadline
            if not is_unfilled and (is_stuck or not (is_blamed or is_doubted)):
                return
            with nullcontext() if is_unfilled else self.budget.spending():
                await self.search.attempt(target, failures)

    async def repair(self, *, only_new: bool = False) -> None:
        """Until nothing fails, every suspect has had its attempts, or the budget is spent."""
        options, lock = self._job.options, self._job.project.lock
        tries_again = (options.repair_seconds or options.repair_tokens) and not only_new
        given_up = set() if tries_again else set(lock.exhausted)
        while True:
            await self._job.project.refresh()
            failures = [failure for failure in await self.keeper.failures() if failure.key not in given_up]
            if await self._by_rule(failures) or await self._by_addition(failures):
                continue
            suspect = None if self.budget.is_spent else await self._likeliest(failures)
            if suspect is None:
                return
            with self.budget.spending(), suppress(DoesNotFit):
                await self._attempt(suspect, failures)

    async def _by_rule(self, failures: Sequence[Failure]) -> bool:
        for failure in failures:
            for how, patch in repairs_by_rule(self._job, failure):
                if await self.keeper.offer(patch, how):
                    return True
        return False

    async def _by_addition(self, failures: Sequence[Failure]) -> bool:
        with self.budget.spending(), suppress(DoesNotFit):
            return not self.budget.is_spent and await self._additions.attempt(failures)
        return False

    async def _attempt(self, suspect: FunctionId, failures: Sequence[Failure]) -> None:
        if suspect.name:
            if not await self.search.retry_earlier_answers(suspect):
                await self.search.attempt(suspect, failures)
            return
        involved = {path for failure in failures for path in self._paths(failure) if self._may_write(path)}
        paths = [suspect.path] if suspect.path else sorted(involved & self._job.project.files.keys())
        attempt = self.search.attempts[suspect]
        self.search.attempts[suspect] += 1
        if paths:
            await self.files.attempt(paths, [f for f in failures if {*paths} & self._paths(f)], attempt)

    async def _likeliest(self, failures: Sequence[Failure]) -> FunctionId | None:
        project, attempts, repeats = self._job.project, self.search.attempts, self.search.repeats
        doubts = self.keeper.doubts(project.files, self.keeper.doubted)
        blame = Counter(
            {
                t: DOUBT_WEIGHT * d
                for t, d in doubts.items()
                if d >= LIKELY and attempts[t] < MAX_DOUBT_ATTEMPTS and repeats[t] < MAX_DOUBT_REPEATS
            }
        )
        if not blame and not any(
            self._may_write(path) for failure in failures for path in self._paths(failure)
        ):
            return None  # before the model is started
        steered = await self._job.asker.is_steered()
        for failure in failures:
            blame.update(self._widened(failure, steered))
        limits = {s: MAX_ATTEMPTS[steered] if s.name else MAX_FILE_ATTEMPTS for s in blame}
        left = [
            s for s in blame if blame[s] and attempts[s] < limits[s] and (not s.name or project.may_fill(s))
        ]
        return max(
            left,
            key=lambda suspect: blame[suspect] / (1 + attempts[suspect] + 3 * repeats[suspect]),
            default=None,
        )

    def _widened(self, failure: Failure, steered: bool) -> dict[FunctionId, float]:
        blame = dict(failure.suspects)
        if failure.finding and failure.finding.problem is Problem.MISSING_RESOURCE:
            blame[FunctionId(failure.finding.subject, "")] = 2 * RAISED_HERE
        if not blame:
            blame = {FunctionId(path, ""): 1 for path in self._paths(failure)}
        for suspect, weight in list(blame.items()):
            if steered and suspect.name == "main" and self._job.requirements.facts.lays_out_project:
                # It was computed, not guessed, so it is at fault only if it reached nothing else.
                blame[suspect] = weight * (len(failure.suspects) == 1)
            if suspect.name and (not steered or "." in suspect.name):
                file = FunctionId(suspect.path, "")
                blame[file] = max(blame.get(file, 0), weight * WIDER[steered])
        if not steered and blame:
            blame[SEVERAL_FILES] = max(blame.values()) * WIDER[steered] ** 2
        return {s: weight for s, weight in blame.items() if s == SEVERAL_FILES or self._may_write(s.path)}

    def _paths(self, failure: Failure) -> set[str]:
        """A failure that entered no function, such as an unknown command, may lie in any program."""
        paths = {suspect.path for suspect in failure.suspects}
        if failure.finding and failure.finding.problem is Problem.MISSING_RESOURCE:
            paths.add(failure.finding.subject)
        code = [path for path in self._job.project.files if is_python(path) and not path.startswith("tests/")]
        return paths or set(code)

    def _may_write(self, path: str) -> bool:
        project = self._job.project
        if not project.exists(path):
            return project.may_create(path)
        if path not in project.files or path == project.readme_path or path in self._job.frozen:
            return False
        if is_test_code(path) and path != MODEL_TESTS:
            return False  # Changing a person's test until it passes repairs nothing.
        names = functions(project.files[path]) if is_python(path) and parses(project.files[path]) else ()
        is_ours = project.owns_file(path) or any(project.may_fill(FunctionId(path, name)) for name in names)
        return is_ours or (project.may_change_users_text and is_python(path))
