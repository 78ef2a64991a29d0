"""Imports that passed in an earlier round, and that depend on nothing which has changed since."""

from collections.abc import Iterable, Sequence

from reposketch.verify.harness.messages import Job, Observation
from reposketch.verify.memory import Known, Passed, stamps
from reposketch.verify.observing import Observed
from reposketch.verify.report import Outcome, Run, Trial
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import digest
from reposketch_shared.paths import PACKAGING_FILES


class PassedImports:
    def __init__(self, known: Known, snapshot: Snapshot, sandbox_name: str) -> None:
        self._known, self._snapshot = known, snapshot
        paths = sorted(snapshot.paths.difference(PACKAGING_FILES))
        # Any import may find a new module in place of another, or count on a library that is loaded ahead.
        assets = stamps(sorted(snapshot.assets.values()))
        self._layout = digest(sandbox_name, *paths, "", *sorted(snapshot.libraries), *assets)
        self._data = [path for path in sorted(snapshot.files) if not is_python(path)]

    def holding(self, jobs: Sequence[Job]) -> dict[str, list[Observation]]:
        known = ((job.name, self._known.passed.get(job.name)) for job in jobs)
        return {
            name: [Observation(name)]
            for name, passed in known
            if passed and passed == self._as_now(passed.loaded, passed.looks_around)
        }

    def note(self, runs: Iterable[Run], observed: Observed) -> None:
        passed = dict(self._known.passed)
        for run in (run for run in runs if run.trial is Trial.IMPORT and run.name in observed.by_job):
            seen = observed.by_job[run.name][0]
            is_clean = run.outcome is Outcome.PASSED and not (
                seen.stop or seen.lacks or observed.changed_code
            )
            if is_clean and self._snapshot.files.keys() >= {*seen.loaded}:
                passed[run.name] = self._as_now(seen.loaded, seen.looks_around)
        modules = self._snapshot.modules
        self._known.passed = {name: passed[name] for name in passed if name.partition(" ")[2] in modules}

    def _as_now(self, loaded: list[str], looks_around: bool) -> Passed:
        paths = [*loaded, *self._data] if looks_around else loaded
        digests = (self._snapshot.digests.get(path, "") for path in paths)
        return Passed(digest(self._layout, *digests), loaded, looks_around)
