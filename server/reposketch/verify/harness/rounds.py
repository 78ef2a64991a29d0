"""One round: every job of the plan in order, with a line of JSON for each observation."""

import gc
import importlib
import json
import math
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from threading import Thread

from .messages import PLAN_FILE, PROJECT_FOLDER, Job, Observation
from .watch import WINDOW_TOOLKITS
from .worker import Worker, run_alone

NOT_PRELOADED = {*WINDOW_TOOLKITS, "turtle", "antigravity", "this", "pytest", "gevent", "eventlet"}
# One endless loop usually catches many steps, and the round cannot pass any more.
PATIENCE_AFTER_A_LOOP = 0.25
MOST_LANES = 3
"""As many as the round's memory has room for."""
FEWEST_A_LANE = 10


def main() -> None:
    plan = json.loads(Path(PLAN_FILE).read_text(encoding="utf-8"))
    # Loaded once here, libraries cost the workers nothing.
    for library in ["locale", *plan["libraries"]]:
        with suppress(Exception):
            if library not in NOT_PRELOADED:
                importlib.import_module(library)
    os.chdir(PROJECT_FOLDER)
    roots = [str(folder) for folder in (Path.cwd(), Path.cwd() / "src") if folder.is_dir()]
    sys.path[:0] = roots
    os.environ["PYTHONPATH"] = os.pathsep.join(roots)
    sys.dont_write_bytecode = False  # the folder is new, so nothing can be stale
    tempfile.gettempdir()  # or each worker would search for it
    gc.freeze()  # or each worker's first collection would copy all of the parent's memory
    jobs = [Job(**fields) for fields in plan["jobs"]]
    for seen in _observe(jobs, shares_packages=plan["shares_packages"] and hasattr(os, "fork")):
        print("\n" + json.dumps(vars(seen)), flush=True)
    os._exit(0)


def _observe(jobs: list[Job], shares_packages: bool) -> Iterator[Observation]:
    session, patience = None, 1.0
    for kind, group in groupby(jobs, lambda job: job.kind):
        due = list(group)
        is_shared = kind == "import" and shares_packages
        tried = _imported_together(due) if is_shared else {}
        for job in due:
            job.patience = patience
            if is_shared:
                observations = _confirmed(job, tried.get(job.name))
            elif kind == "python":
                session = session if session and session.is_alive else Worker()
                observations = session.run(job)
            else:
                observations = run_alone(job)
            for seen in observations:
                patience = PATIENCE_AFTER_A_LOOP if seen.stop == "loop" else patience
                yield seen
    if session and session.is_alive:
        session.end()


def _imported_together(jobs: list[Job]) -> dict[str, Observation]:
    count = min(MOST_LANES, os.cpu_count() or 1, math.ceil(len(jobs) / FEWEST_A_LANE))
    workers, size = [Worker() for _ in range(count)], math.ceil(len(jobs) / count)
    observations: list[Observation] = []
    lanes = [
        Thread(target=observations.extend, args=[worker.run(jobs[number * size : (number + 1) * size])])
        for number, worker in enumerate(workers)
    ]
    for lane in lanes:
        lane.start()
    for lane in lanes:
        lane.join()
    for worker in workers:
        worker.end()
    return {seen.job: seen for seen in observations}


def _confirmed(job: Job, first: Observation | None) -> Iterator[Observation]:
    """An import that may have failed because it shared a package, or ran beside another, is tried alone."""
    if first and not first.stop and (not first.errors or first.is_of_the_text):
        yield first
        return
    for seen in run_alone(job):
        seen.is_unsure = seen.looks_around and seen.errors != (first.errors if first else [])
        yield seen
