"""Examples that never return. Each would cost its whole time again, in every round."""

from collections.abc import Iterable, Sequence

from reposketch.verify.harness.messages import Job, Observation
from reposketch.verify.memory import Known, Waited
from reposketch.verify.observing import Observed
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.calls import Neighbours
from reposketch_shared.code.units import digest


def mark_waiting(jobs: Iterable[Job], known: Known, snapshot: Snapshot) -> None:
    for job in jobs:
        if waited := known.waited.get(job.name):
            job.has_waited = waited.digest == _digest(job, waited.paths, snapshot)


def note_waiting(jobs: Sequence[Job], observed: Observed, known: Known, snapshot: Snapshot) -> None:
    waited = {}
    for job in jobs:
        for seen in observed.by_job.get(job.name, []):
            if seen.stop in ("idle", "window"):
                paths = _used(seen, snapshot)
                found = Waited(_digest(job, paths, snapshot), paths)
                waited[job.name] = known.waited.get(job.name, found) if job.has_waited else found
    known.waited = waited


def _used(seen: Observation, snapshot: Snapshot) -> list[str]:
    """The files that it ran or opened, and those that may hold their settings."""
    ran = {path for path, _ in [*seen.entered, *filter(None, [seen.error_at])]}
    neighbours = Neighbours(snapshot.files)
    return sorted({*ran, *seen.opened, *(other for path in ran for other in neighbours.imported(path))})


def _digest(job: Job, paths: Iterable[str], snapshot: Snapshot) -> str:
    return digest(job.target, *job.arguments, *(snapshot.files.get(path, "") for path in paths))
