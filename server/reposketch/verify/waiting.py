"""Examples that never return. Each would cost its whole time again, in every round."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from reposketch.verify.harness.messages import Job, Observation
from reposketch.verify.memory import Known, Waited
from reposketch.verify.observing import Observed
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.functions import CACHED_FILES, functions, parses
from reposketch_shared.code.lines import lines_of
from reposketch_shared.code.modules import is_python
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
                earlier = known.waited.get(job.name) if job.has_waited else None
                waited[job.name] = earlier or _waited(job, seen, snapshot)
    known.waited = waited


def _waited(job: Job, seen: Observation, snapshot: Snapshot) -> Waited:
    ran = (path for path, _ in [*seen.entered, *filter(None, [seen.error_at])])
    paths = sorted({*ran, *seen.opened})
    return Waited(_digest(job, paths, snapshot), paths)


def _digest(job: Job, paths: Iterable[str], snapshot: Snapshot) -> str:
    """A function that it never entered cannot matter. A setting in any file can."""
    used = (snapshot.files.get(path, "") for path in paths)
    settings = (_outside_functions(text) for path, text in sorted(snapshot.files.items()) if is_python(path))
    return digest(job.target, *job.arguments, *used, *settings)


@lru_cache(maxsize=CACHED_FILES)
def _outside_functions(source: str) -> str:
    lines = lines_of(source)
    for function in reversed(functions(source).values()) if parses(source) else ():
        del lines[function.first_line - 1 : function.last_line]
    return digest(*lines)
