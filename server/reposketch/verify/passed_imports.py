"""Imports that passed in an earlier round, and that loaded nothing which has changed since."""

from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple

from reposketch.verify.harness.messages import Job, Observation
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.modules import is_python
from reposketch_shared.paths import PACKAGING_FILES

FEWEST_MODULES = 25
"""A smaller project imports all its modules in every round, as that takes well under a second."""

ByJob = dict[str, list[Observation]]


class Passed(NamedTuple):
    seen: Observation
    surroundings: int
    loaded: dict[str, str | None]
    """The text of each file."""


class PassedImports:
    def __init__(self) -> None:
        self._passed: dict[str, Passed] = {}

    def holding(self, jobs: Sequence[Job], snapshot: Snapshot, installed: Mapping[str, str]) -> ByJob:
        now, known = _surroundings(snapshot, installed), (self._passed.get(job.name) for job in jobs)
        return {
            passed.seen.job: [passed.seen]
            for passed in known
            if passed and passed.surroundings == now and passed.loaded.items() <= snapshot.files.items()
        }

    def note(self, by_job: ByJob, snapshot: Snapshot, installed: Mapping[str, str]) -> None:
        if len(snapshot.modules) < FEWEST_MODULES:
            return
        now = _surroundings(snapshot, installed)
        for seen in (seen for observations in by_job.values() for seen in observations):
            if seen.loaded and not (seen.errors or seen.stop or seen.lacks):
                loaded = {path: snapshot.files.get(path) for path in seen.loaded}
                self._passed[seen.job] = Passed(seen, now, loaded)


def _surroundings(snapshot: Snapshot, installed: Mapping[str, str]) -> int:
    """Any import may read a data file, or find a new module in place of another."""
    data = (item for item in snapshot.files.items() if not (is_python(item[0]) or item[0] in PACKAGING_FILES))
    parts: list[Hashable] = [*data, *snapshot.modules.values(), *snapshot.assets, *installed.items()]
    return hash(frozenset(parts))
