"""Runs jobs on a scratch copy of the project, with one start of the sandbox."""

import json
import marshal
import os
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from pydantic import TypeAdapter

from reposketch.verify import harness
from reposketch.verify.environment import Environment
from reposketch.verify.harness.messages import PLAN_FILE, PROJECT_FOLDER, Job, Observation
from reposketch.verify.harness.worker import MEMORY_BYTES
from reposketch.verify.sandbox import Finished, Limits, Sandbox
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.modules import is_python

HARNESS_NAME = "reposketch_harness"
LIMITS = Limits(seconds=300, memory_bytes=3 * MEMORY_BYTES, output_bytes=32 * 1024**2)
OBSERVATION = TypeAdapter(Observation)


@dataclass(frozen=True)
class Observed:
    by_job: dict[str, list[Observation]]
    cut_short: str = ""
    """Why the round ended before its last job, if it did."""
    changed_code: bool = False
    """Whether a Python file was written or removed. It is only looked for in a large project."""

    def depends_on_order(self, jobs: Sequence[Job]) -> bool:
        """Whether one of the imports may have met a file from another, or from its own first try."""
        imports = [seen for job in jobs if job.kind == "import" for seen in self.by_job.get(job.name, [])]
        written = {name for seen in imports for name in seen.written}
        return any(seen.is_unsure or written & ({*seen.opened} - {*seen.written}) for seen in imports)


def observe(
    jobs: Sequence[Job],
    snapshot: Snapshot,
    sandbox: Sandbox,
    environment: Environment,
    *,
    shares_packages: bool = False,
) -> Observed:
    if not jobs:
        return Observed({})
    with tempfile.TemporaryDirectory(prefix="reposketch-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        snapshot.write(scratch / PROJECT_FOLDER)
        (scratch / HARNESS_NAME).mkdir()
        for file_name, bytecode in _compiled_harness().items():
            (scratch / HARNESS_NAME / file_name).write_bytes(bytecode)
        plan = {
            "libraries": sorted(snapshot.libraries),
            "jobs": [vars(job) for job in jobs],
            "shares_packages": shares_packages,
        }
        (scratch / PLAN_FILE).write_text(json.dumps(plan), encoding="utf-8")
        start = f"import os, sys; sys.path[0] = os.getcwd(); from {HARNESS_NAME}.rounds import main; main()"
        code = _code_in(scratch) if snapshot.is_large else None
        finished = sandbox.run(
            ["-c", start], scratch, python=environment.python, readable=environment.readable, limits=LIMITS
        )
        changed_code = snapshot.is_large and code != _code_in(scratch)
    by_job = defaultdict(list)
    for line in filter(None, finished.stdout.splitlines()):
        with suppress(ValueError):  # a library may print when it is loaded
            seen = OBSERVATION.validate_python(json.loads(line))
            by_job[seen.job].append(seen)
    return Observed(by_job, _why_cut_short(finished), changed_code)


def _code_in(scratch: Path) -> dict[str, int]:
    """When each Python file was last changed."""
    times = {}
    for folder, _, names in os.walk(scratch):
        with suppress(OSError):
            paths = (f"{folder}/{name}" for name in names if is_python(name))
            times.update({path: os.lstat(path).st_mtime_ns for path in paths})
    return times


def _why_cut_short(finished: Finished) -> str:
    if finished.exceeded:
        return f"the code passed the sandbox's limit on {finished.exceeded}"
    cause = finished.stderr.strip().rpartition("\n")[2] or f"status {finished.status}"
    return f"the checks ended early ({cause})" if finished.status else ""


@cache
def _compiled_harness() -> dict[str, bytes]:
    """As .pyc files, so that no round compiles it again. The project's interpreter is the same as ours."""
    header = MAGIC_NUMBER + bytes(12)  # flags, date and size, which mean nothing without a source file
    return {
        f"{path.stem}.pyc": header + marshal.dumps(compile(path.read_bytes(), path.name, "exec"))
        for path in Path(harness.__file__).parent.glob("*.py")
    }
