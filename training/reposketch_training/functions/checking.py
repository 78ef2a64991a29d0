"""Runs answers against their problems' tests in the sandbox, many to a launch."""

import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from reposketch.verify.sandbox import Finished, Limits, Sandbox
from reposketch.verify.sandbox.limits import MEBIBYTE
from reposketch_shared.code.functions import parses
from reposketch_training.evaluation.hidden_tests import sudden_end
from reposketch_training.evaluation.sandboxing import NoSandbox
from reposketch_training.functions.problems import Problem

HARNESS = Path(__file__).with_name("harness")
MEMORY_BYTES = 4096 * MEBIBYTE  # as in EvalPlus, some of whose inputs give very large results
TRIALS_A_LAUNCH = 50  # Each is a file and an argument, and a problem may have hundreds of samples.
SPARE_SECONDS = 600
"""The harness's own clock comes first; the sandbox's limit is for code that stops that clock."""


def failures(trials: Sequence[tuple[Problem, str]], sandbox: Sandbox, seconds: float) -> list[str]:
    """Why each piece of code fails its problem; empty where it passes."""
    found: list[str] = []
    while batch := trials[len(found) : len(found) + TRIALS_A_LAUNCH]:
        finished = _launch(batch, sandbox, seconds)
        if not finished.stdout:
            cause = finished.stderr.strip().rpartition("\n")[2] or sudden_end(finished).message
            raise NoSandbox(f"The tests cannot be started in the sandbox ({cause}): fix that and run again.")
        verdicts = finished.stdout.split("\n")[1:-1]
        found += map(json.loads, verdicts)
        if len(verdicts) < len(batch):  # The one under way took the whole sandbox down.
            ending = sudden_end(finished)
            found.append(f"{ending.error}: {ending.message}")
    return found


def _launch(trials: Sequence[tuple[Problem, str]], sandbox: Sandbox, seconds: float) -> Finished:
    with tempfile.TemporaryDirectory(prefix="reposketch-", ignore_cleanup_errors=True) as temporary:
        scratch, given = (Path(temporary).resolve() / name for name in ("scratch", "given"))
        scratch.mkdir()
        shutil.copytree(HARNESS, given / HARNESS.name)
        files = [given / f"{index}.json" for index in range(len(trials))]
        for file, (problem, code) in zip(files, trials, strict=True):
            # The start holds imports and helpers that an answer need not repeat.
            program = [problem.start if parses(problem.start) else "", code, problem.tests]
            comparison = problem.comparison and asdict(problem.comparison)
            file.write_text(json.dumps({"program": program, "comparison": comparison}))
        return sandbox.run(
            ["-P", "-m", "harness.runner", str(seconds), *map(str, files)],
            scratch,
            python=Path(sys.executable),
            readable=[given],
            environment={"PYTHONPATH": str(given)},
            limits=Limits(seconds=SPARE_SECONDS + seconds * len(trials), memory_bytes=MEMORY_BYTES),
        )
