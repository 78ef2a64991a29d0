"""Checks a snapshot of a project against its README."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from reposketch.verify.environment import Environment
from reposketch.verify.excuses import Excuses
from reposketch.verify.harness.messages import Job
from reposketch.verify.observing import Observed, observe
from reposketch.verify.report import Report
from reposketch.verify.running import Round
from reposketch.verify.sandbox import Sandbox
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.findings import static_findings
from reposketch.verify.verdicts import Judge
from reposketch_shared.code.distributions import distribution_of
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.example import Example

NO_SANDBOX = "this machine has no sandbox to run code in"


class Checker:
    """Keeps nothing between calls, so threads may share one."""

    def __init__(
        self, readme: Readme, examples: Sequence[Example], sandbox: Sandbox | None, environment: Environment
    ) -> None:
        self._readme = readme
        self._examples = examples
        self._sandbox = sandbox
        self._environment = environment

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
        return observe(jobs, snapshot, self._sandbox, self._environment)
