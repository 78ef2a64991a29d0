"""One round: every job of the plan in order, with a line of JSON for each observation."""

import gc
import importlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from .messages import PLAN_FILE, PROJECT_FOLDER, Job, Observation
from .watch import WINDOW_TOOLKITS
from .worker import Worker, run_alone

NOT_PRELOADED = {*WINDOW_TOOLKITS, "turtle", "antigravity", "this", "pytest", "gevent", "eventlet"}
# One endless loop usually catches many steps, and the round cannot pass any more.
PATIENCE_AFTER_A_LOOP = 0.25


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
    gc.freeze()  # or each worker's first collection would copy all of the parent's memory
    for seen in _observe([Job(**fields) for fields in plan["jobs"]]):
        print("\n" + json.dumps(vars(seen)), flush=True)
    os._exit(0)


def _observe(jobs: list[Job]) -> Iterator[Observation]:
    session, patience = None, 1.0
    for job in jobs:
        job.patience = patience
        if job.kind == "python":
            session = session if session and session.is_alive else Worker()
            observations = session.run(job)
        else:
            observations = run_alone(job)
        for seen in observations:
            patience = PATIENCE_AFTER_A_LOOP if seen.stop == "loop" else patience
            yield seen
    if session and session.is_alive:
        session.end()
