"""Imports many modules, each as if in a process of its own.

An import starts with the module's packages. So a package is imported once, and its modules in forks of that.
"""

import os
import sys
import threading
from collections.abc import Callable
from dataclasses import replace

from .messages import Job, Observation
from .steps import run_import
from .watch import Watcher

DEEPEST = 4
"""Each level of packages holds a process."""


class Importer:
    def __init__(self, watcher: Watcher, send: Callable[[Observation], None]) -> None:
        self._watcher, self._send = watcher, send

    def import_all(self, jobs: list[Job], depth: int = 0, so_far: Observation | None = None) -> None:
        """The `depth` packages that all of `jobs` are in have been imported here, with `so_far` as result."""
        so_far = so_far or Observation("")
        families: dict[str, list[Job]] = {}
        for job in jobs:
            parts = job.target.split(".")
            if len(parts) == depth:
                self._send(replace(so_far, job=job.name))
            elif depth < DEEPEST and job.is_in_package and job.is_importable:
                families.setdefault(".".join(parts[: depth + 1]), []).append(job)
            else:
                self._in_a_fork(job, [job], 0, so_far)
        for module, family in families.items():
            if depth and module in sys.modules:
                self.import_all(family, depth + 1, so_far)
            else:
                self._in_a_fork(replace(family[0], target=module), family, depth + 1, so_far)

    def _in_a_fork(self, first: Job, family: list[Job], depth: int, so_far: Observation) -> None:
        """A job that this leaves unanswered is run alone afterwards."""
        if child := os.fork():
            os.waitpid(child, 0)
            return
        try:
            seen = _joined(so_far, run_import(first, self._watcher))
            if not depth or first.target not in sys.modules:
                for job in family:
                    self._send(replace(seen, job=job.name))
            elif threading.active_count() == 1:  # A fork would lose the others.
                self.import_all(family, depth, seen)
        finally:
            os._exit(0)


def _joined(first: Observation, then: Observation) -> Observation:
    return replace(
        then,
        stdout=first.stdout + then.stdout,
        stderr=first.stderr + then.stderr,
        stop=first.stop or then.stop,
        lacks=then.lacks or first.lacks,
        entered=list(dict.fromkeys(first.entered + then.entered)),
        opened=first.opened + then.opened,
        written=first.written + then.written,
        loaded=list(dict.fromkeys(first.loaded + then.loaded)),
        sought=list(dict.fromkeys(first.sought + then.sought)),
        looks_around=first.looks_around or then.looks_around,
    )
