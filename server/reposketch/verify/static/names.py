"""Names, imports, arguments and attributes, as ty resolves them across files."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ty import find_ty_bin

from reposketch.verify.environment import Environment
from reposketch.verify.report import Finding, Problem
from reposketch.verify.sandbox.base import bare_environment
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.certainty import is_certain
from reposketch_shared.errors import RepoSketchError

RULES = {
    "unresolved-reference": Problem.UNDEFINED_NAME,
    "import-not-found": Problem.MISSING_MODULE,
    "missing-module-member": Problem.MISSING_IMPORTED_NAME,
    "missing-attribute": Problem.MISSING_ATTRIBUTE,
    "missing-argument": Problem.ARGUMENTS,
    "too-many-positional-arguments": Problem.ARGUMENTS,
    "unknown-argument": Problem.ARGUMENTS,
    "parameter-already-assigned": Problem.ARGUMENTS,
}
DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: error\[([\w-]+)\] (.*)$", re.MULTILINE)
TY_SECONDS = 120


def unresolved_names(snapshot: Snapshot, environment: Environment) -> Iterator[Finding]:
    for path, line, rule, message in DIAGNOSTIC.findall(_run_ty(snapshot, environment)):
        path = path.replace("\\", "/")
        if rule in RULES and path in snapshot.trees:
            # The last name quoted is the one missing, or for a wrong call the function.
            subject = ["", *re.findall(r"`([^`]+)`", message)][-1]
            wording = re.sub(r"Object of type `Self@\w+`", "`self`", message)
            finding = Finding(RULES[rule], path, int(line), wording, subject)
            if is_certain(finding, snapshot):
                yield finding


def _run_ty(snapshot: Snapshot, environment: Environment) -> str:
    if not snapshot.trees:
        return ""
    with tempfile.TemporaryDirectory(prefix="reposketch-") as name:
        folder = Path(name, "project")
        snapshot.code_only().write(folder)
        (folder / "ty.toml").touch()
        command = [
            *(find_ty_bin(), "check", "--config-file=ty.toml", "--output-format=concise", "--color=never"),
            *(
                "--no-respect-ignore-files",
                "--exit-zero",
                "--ignore=all",
                *(f"--error={rule}" for rule in RULES),
            ),
            f"--python={environment.python}",
            f"--python-version={sys.version_info.major}.{sys.version_info.minor}",
        ]
        try:
            ty = subprocess.run(
                command,
                cwd=folder,
                env=bare_environment(),
                capture_output=True,
                encoding="utf-8",
                timeout=TY_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise RepoSketchError("The static checks took too long; check a smaller folder.") from None
    if ty.returncode and not DIAGNOSTIC.search(ty.stdout):
        raise RepoSketchError(f"ty could not check the project ({ty.stderr.strip()[-200:]}); reinstall it.")
    return ty.stdout
