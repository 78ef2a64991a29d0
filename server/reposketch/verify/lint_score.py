"""pylint's score for the closing report. It is too slow for the repair loop."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from reposketch.verify.snapshot import Snapshot

PYLINT_SECONDS = 120
# pylint puts the project on sys.path, where a file named like one of its own late imports would be run.
LAUNCHER = """
import gc, os, sys

def refuse_project_code(event, arguments, folder=sys.argv.pop(1)):
    if event == "exec" and getattr(arguments[0], "co_filename", "").startswith(folder):
        raise ImportError("the project's code is only read")

sys.addaudithook(refuse_project_code)
gc.set_threshold(1_000_000)  # The collector, and freeing its trees at the end, took half of its time.
from pylint.lint import Run
Run(sys.argv[1:], exit=False)
sys.stdout.flush()
os._exit(0)
"""


def pylint_score(files: Mapping[str, str]) -> float | None:
    """From 0 to 10; None when there is no code to score, or pylint gives no score in time."""
    code = Snapshot(files).code_only()
    if not code.files:
        return None
    with tempfile.TemporaryDirectory(prefix="reposketch-") as name:
        scratch = Path(name).resolve()
        code.write(scratch / "project")
        (scratch / "pylintrc").touch()
        # The project's libraries are not in this environment, which says nothing about its code.
        options = ["--rcfile=pylintrc", "--persistent=n", "--disable=import-error", "--recursive=y"]
        command = [sys.executable, "-I", "-c", LAUNCHER, str(scratch / "project"), *options, "project"]
        try:
            pylint = subprocess.run(command, cwd=scratch, capture_output=True, timeout=PYLINT_SECONDS)
        except subprocess.TimeoutExpired:
            return None
    scores = re.findall(rb"Your code has been rated at ([\d.]+)/10", pylint.stdout)
    return float(scores[-1]) if scores else None
