"""Imports that passed in an earlier round, and that depend on nothing which has changed since."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from reposketch.verify.harness.messages import Job, Observation
from reposketch.verify.memory import Known, Passed, stamps
from reposketch.verify.observing import Observed
from reposketch.verify.report import Outcome, Run, Trial
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import digest


class PassedImports:
    def __init__(self, known: Known, snapshot: Snapshot, sandbox_name: str) -> None:
        self._known, self._snapshot = known, snapshot
        # Any import may count on a library that is loaded ahead, and a binary file may be a module.
        self._setting = digest(
            sandbox_name, *sorted(snapshot.libraries), *stamps(sorted(snapshot.assets.values()))
        )
        files = sorted(snapshot.digests.items())
        self._around = digest(*(path if is_python(path) else f"{path} {text}" for path, text in files))
        self._places = _places(snapshot.paths)

    def holding(self, jobs: Sequence[Job]) -> dict[str, list[Observation]]:
        known = ((job.name, self._known.passed.get(job.name)) for job in jobs)
        return {
            name: [Observation(name, written=passed.written)]
            for name, passed in known
            if passed and passed == self._as_now(passed)
        }

    def note(self, runs: Iterable[Run], observed: Observed) -> None:
        if observed.changed_code:
            return
        passed = dict(self._known.passed)
        for run in (run for run in runs if run.trial is Trial.IMPORT and run.name in observed.by_job):
            seen = observed.by_job[run.name][0]
            is_clean = run.outcome is Outcome.PASSED and not (seen.stop or seen.lacks)
            if is_clean and self._is_there(seen):
                passed[run.name] = self._as_now(seen)
        self._known.passed = {name: last for name, last in passed.items() if self._is_there(last)}

    def _is_there(self, last: Passed | Observation) -> bool:
        return self._snapshot.files.keys() >= {*last.loaded}

    def _as_now(self, last: Passed | Observation) -> Passed:
        texts = (self._snapshot.digests.get(path, "") for path in last.loaded)
        places = (self._places.get(name, "") for name in last.sought)
        inputs = digest(self._setting, self._around if last.looks_around else "", *texts, *places)
        return Passed(inputs, last.loaded, last.sought, last.looks_around, last.written)


def _places(paths: Iterable[str]) -> dict[str, str]:
    """For each name, a digest of the files and folders in which a search for that module could end."""
    found = defaultdict[str, set[str]](set)
    for path in paths:
        parts = path.split("/")
        for depth, part in enumerate(parts, 1):
            name = parts[depth - 2] if part.startswith("__init__.") else part.partition(".")[0]
            found[name].add("/".join(parts[:depth]))
    return {name: digest(*sorted(places)) for name, places in found.items()}
