"""Checks a snapshot of a project against its README."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from reposketch.verify.environment import Environment
from reposketch.verify.excuses import Excuses
from reposketch.verify.harness.messages import Job
from reposketch.verify.memory import Known, Memory
from reposketch.verify.observing import Observed, observe
from reposketch.verify.passed_imports import PassedImports
from reposketch.verify.report import Finding, Report, Run
from reposketch.verify.running import Round
from reposketch.verify.sandbox import Sandbox
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.findings import static_checks
from reposketch.verify.varying import with_varying_excused
from reposketch.verify.verdicts import Judge
from reposketch.verify.waiting import mark_waiting, note_waiting
from reposketch_shared.code.distributions import distribution_of
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import Example

NO_SANDBOX = "this machine has no sandbox to run code in"


class Checker:
    """Threads may share one."""

    def __init__(
        self,
        readme: Readme,
        examples: Sequence[Example],
        sandbox: Sandbox | None,
        environment: Environment,
        memory: Memory | None = None,
    ) -> None:
        self._readme = readme
        self._examples = examples
        self._sandbox = sandbox
        self._environment = environment
        self._memory = memory or Memory(environment)

    def check(
        self,
        files: Mapping[str, str],
        assets: Mapping[str, Path] = {},
        *,
        static: bool = True,
        run: bool = True,
        imports: bool = True,
        tests: bool = True,
    ) -> Report:
        """`files` gives the text of each path, and `assets` the place of each binary file.

        `imports` and `tests` choose whether a run also imports each module and runs the project's own tests.
        """
        snapshot, known = Snapshot(files, assets), self._memory.known()
        reading = static_checks(snapshot, self._readme, self._examples, self._environment, known)
        with reading if static else nullcontext(list[Finding]) as findings:
            snapshot.hold_trees()
            missing = snapshot.missing_libraries(self._environment.installed())
            runs = []
            if run:
                round_ = Round(self._readme, self._examples, snapshot, imports=imports, tests=tests)
                judge = Judge(snapshot, Excuses(self._readme, self._examples, snapshot, missing))
                runs = self._runs(round_, judge, snapshot, known)
            return Report(tuple(findings()), tuple(runs), tuple(sorted(set(map(distribution_of, missing)))))

    def _runs(self, round_: Round, judge: Judge, snapshot: Snapshot, known: Known) -> list[Run]:
        if not self._sandbox:
            return round_.runs(Observed({}, NO_SANDBOX), judge)
        observing = partial(observe, snapshot=snapshot, sandbox=self._sandbox, environment=self._environment)

        def run(jobs: Sequence[Job], *, shares_packages: bool = False) -> Observed:
            mark_waiting(jobs, known, snapshot)
            observed = observing(jobs, shares_packages=shares_packages)
            note_waiting(round_.example_jobs, observed, known, snapshot)
            return observed

        if snapshot.is_large:
            runs = _large_round(round_, judge, PassedImports(known, snapshot, self._sandbox.name), run)
        else:
            runs = round_.runs(run(round_.jobs), judge)
        return with_varying_excused(runs, self._readme, snapshot, partial(run, round_.example_jobs))


def _large_round(
    round_: Round, judge: Judge, passed: PassedImports, run: Callable[..., Observed]
) -> list[Run]:
    holding = passed.holding(round_.jobs)
    observed = run([job for job in round_.jobs if job.name not in holding], shares_packages=True)
    whole = replace(observed, by_job=holding | observed.by_job)
    if whole.depends_on_order(round_.jobs) or (holding and observed.changed_code):
        return round_.runs(run(round_.jobs), judge)
    runs = round_.runs(whole, judge)
    passed.note(runs, observed)
    return runs
