"""Runs ty beside the other checks, on the files for which its last answer may no longer hold."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ty import find_ty_bin

from reposketch.verify.environment import Environment
from reposketch.verify.memory import Diagnostic, Known, Read
from reposketch.verify.sandbox.base import bare_environment
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.static.reach import reached_by
from reposketch_shared.errors import RepoSketchError

DIAGNOSTIC = re.compile(r"^(.+?):(\d+):\d+: error\[([\w-]+)\] (.*)$", re.MULTILINE)
TY_SECONDS = 120
MOST_NAMED = 20_000
"""Characters of paths on one command line. Windows allows 32,767."""

Diagnostics = dict[str, list[Diagnostic]]


@contextmanager
def running_ty(
    snapshot: Snapshot, environment: Environment, known: Known, rules: Iterable[str]
) -> Iterator[Callable[[], Diagnostics]]:
    """Gives a function that waits for the answer."""
    code, before = snapshot.code_only(), known.read if snapshot.is_large else {}
    now = {path: snapshot.digests[path] for path in code.files}
    due = reached_by(code.files, now, {path: read.digest for path, read in before.items()}, environment)

    def merged(output: str) -> Diagnostics:
        found: Diagnostics = {path: [] if path in due else before[path].diagnostics for path in now}
        for name, line, rule, message in DIAGNOSTIC.findall(output):
            if (path := name.replace("\\", "/")) in due:
                found[path].append(Diagnostic(int(line), rule, message))
        if snapshot.is_large:
            known.read = {path: Read(now[path], found[path]) for path in now}
        return found

    if not due:
        yield lambda: merged("")
        return
    with tempfile.TemporaryDirectory(prefix="reposketch-") as name:
        folder = Path(name, "project")
        code.write(folder)
        (folder / "ty.toml").touch()
        with subprocess.Popen(
            _command(environment, rules, due if len(due) < len(now) else ()),
            cwd=folder,
            env=bare_environment(),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as ty:
            try:
                yield lambda: merged(_output(ty))
            finally:
                ty.kill()


def _command(environment: Environment, rules: Iterable[str], only: Collection[str]) -> list[str]:
    return [
        *(find_ty_bin(), "check", "--config-file=ty.toml", "--output-format=concise", "--color=never"),
        *("--no-respect-ignore-files", "--force-exclude", "--exit-zero", "--ignore=all"),
        *(f"--error={rule}" for rule in rules),
        f"--python={environment.python}",
        f"--python-version={sys.version_info.major}.{sys.version_info.minor}",
        *([f"./{path}" for path in only] if len(" ./".join(only)) < MOST_NAMED else []),
    ]


def _output(ty: subprocess.Popen[str]) -> str:
    try:
        output, errors = ty.communicate(timeout=TY_SECONDS)
    except subprocess.TimeoutExpired:
        raise RepoSketchError("The static checks took too long; check a smaller folder.") from None
    if ty.returncode and not DIAGNOSTIC.search(output):
        raise RepoSketchError(f"ty could not check the project ({errors.strip()[-200:]}); reinstall it.")
    return output
