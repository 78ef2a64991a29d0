"""The checks that run code: which jobs a round has, and the run that each observation stands for."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reposketch.verify.example_jobs import example_jobs
from reposketch.verify.harness.messages import Job, Observation
from reposketch.verify.observing import Observed
from reposketch.verify.report import Obstacle, Outcome, Run, Trial
from reposketch.verify.snapshot import Snapshot, is_test_file
from reposketch.verify.verdicts import Judge
from reposketch.verify.web import must_exist, pages_job
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import Example

TRIALS = {"import": Trial.IMPORT, "pages": Trial.PAGE, "tests": Trial.TEST}
# Only their own tools can load these.
NOT_IMPORTABLE = ("setup.py", "docs/conf.py", "migrations/env.py", "alembic/env.py")


class Round:
    def __init__(
        self, readme: Readme, examples: Sequence[Example], snapshot: Snapshot, *, imports: bool, tests: bool
    ) -> None:
        self._readme = readme
        steps = list(example_jobs(examples, snapshot))
        self._examples = {job.name: example for example, job in steps}
        # Examples go first, to find the folder as a new user would: importing a script can write files.
        self.example_jobs = [job for _, job in steps]
        self.jobs = self.example_jobs + [
            Job("import", f"import {module}", module, [path], is_in_package=_marker(path) in snapshot.files)
            for module, path in sorted(snapshot.modules.items())
            if imports and path not in NOT_IMPORTABLE
        ]
        if pages := pages_job(readme, snapshot):
            self.jobs.append(pages)
        if tests and (test_files := sorted(filter(is_test_file, snapshot.files))):
            self.jobs.append(Job("tests", "pytest", arguments=test_files))

    def runs(self, observed: Observed, judge: Judge) -> list[Run]:
        runs: list[Run] = []
        for job in self.jobs:
            seen = observed.by_job.get(job.name, [])
            if job.kind != "write":
                runs += self._judged(job, seen, judge)
                if observed.cut_short and (not seen or job.kind == "tests"):
                    trial, example = TRIALS.get(job.kind, Trial.EXAMPLE), self._examples.get(job.name)
                    unseen = Run(trial, job.name, Outcome.NOT_RUN, example=example)
                    runs.append(unseen.excused(Obstacle.UNFINISHED, observed.cut_short))
        return sorted(runs, key=lambda run: list(Trial).index(run.trial))

    def _judged(self, job: Job, observations: list[Observation], judge: Judge) -> Iterator[Run]:
        for seen in observations:
            if example := self._examples.get(job.name):
                yield judge.next_example(job.name, seen, example)
            elif job.kind != "pages":
                yield judge.run(TRIALS[job.kind], seen.part or job.name, seen)
            elif page := self._page(seen, judge):
                yield page

    def _page(self, seen: Observation, judge: Judge) -> Run | None:
        run = judge.run(Trial.PAGE, f"GET {seen.part}".strip(), seen)
        if run.outcome is not Outcome.PASSED:
            return run
        if seen.status >= 500 or (seen.status == 404 and must_exist(seen.part, self._readme)):
            return replace(
                run, outcome=Outcome.FAILED, detail=f"expected a page, got HTTP status {seen.status}"
            )
        return run if seen.status < 400 else None


def _marker(path: str) -> str:
    return posixpath.join(posixpath.dirname(path), "__init__.py")
