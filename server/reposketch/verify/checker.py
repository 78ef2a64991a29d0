"""Checks a snapshot of a project against its README."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from reposketch.verify.environment import Environment
from reposketch.verify.excuses import Excuses
from reposketch.verify.harness.messages import Job
from reposketch.verify.observing import Observed, observe
from reposketch.verify.passed_imports import PassedImports
from reposketch.verify.report import Report
from reposketch.verify.running import Round
from reposketch.verify.sandbox import Sandbox
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.findings import static_findings
from reposketch.verify.verdicts import Judge
from reposketch_shared.code.distributions import distribution_of
from reposketch_shared.code.functions import hold_parsed
from reposketch_shared.code.modules import is_python
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import Example

NO_SANDBOX = "this machine has no sandbox to run code in"


class Checker:
    """Threads may share one."""

    def __init__(
        self, readme: Readme, examples: Sequence[Example], sandbox: Sandbox | None, environment: Environment
    ) -> None:
        self._readme = readme
        self._examples = examples
        self._sandbox = sandbox
        self._environment = environment
        self._passed_imports = PassedImports()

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
        snapshot = Snapshot(files, assets)
        hold_parsed(text for path, text in files.items() if is_python(path))
        missing = snapshot.missing_libraries(self._environment.installed())
        findings, runs = [], []
        if static:
            findings = static_findings(snapshot, self._readme, self._examples, self._environment)
        if run:
            round_ = Round(self._readme, self._examples, snapshot, imports=imports, tests=tests)
            judge = Judge(snapshot, Excuses(self._readme, self._examples, snapshot, missing))
            runs = round_.runs(self._observe(round_.jobs, snapshot), judge)
        return Report(tuple(findings), tuple(runs), tuple(sorted(set(map(distribution_of, missing)))))

    def _observe(self, jobs: Sequence[Job], snapshot: Snapshot) -> Observed:
        if not self._sandbox:
            return Observed({}, NO_SANDBOX)
        installed = self._environment.installed()
        known = self._passed_imports.holding(jobs, snapshot, installed)
        due = [job for job in jobs if job.name not in known]
        observed = observe(due, snapshot, self._sandbox, self._environment)
        self._passed_imports.note(observed.by_job, snapshot, installed)
        return Observed(known | observed.by_job, observed.cut_short)
