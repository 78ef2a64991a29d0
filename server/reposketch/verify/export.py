"""The README's examples as a pytest file that the project keeps."""

import ast
import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby

from reposketch.verify import comparison
from reposketch.verify.example_jobs import example_jobs
from reposketch.verify.exported_session import Session
from reposketch.verify.harness.messages import Job
from reposketch.verify.harness.steps import evaluate
from reposketch.verify.report import Obstacle, Run
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.formatting import formatted
from reposketch_shared.readme.example import RAISES, Example, ExampleKind

HEAD = '''"""The README's examples. As in the README, they run in order and share variables and files."""

import ast
import contextlib
import importlib
import inspect
import io
import logging
import math
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest import mock

import pytest

ROOT = Path(__file__).resolve().parent.parent
'''
FIXTURE = """
@pytest.fixture(scope="module")
def readme(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readme") / "project"
    shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "venv", "__pycache__"))
    import_roots = [str(ROOT), str(ROOT / "src")]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "path", import_roots + sys.path)
        for name in ("HOME", "USERPROFILE"):
            patch.setenv(name, str(folder.parent))
        session = Session(import_roots)
        patch.setitem(sys.modules, "__main__", session.main)
        yield session
"""
DEFAULTS = inspect.signature(Session.command).parameters


def examples_as_tests(examples: Sequence[Example], files: Mapping[str, str], runs: Iterable[Run] = ()) -> str:
    """One test a README block; empty when there is none.

    The `runs` of the last check say which examples to leave out: broken ones and those that never return.
    """
    left_out = {run.example for run in runs if run.was_stopped or run.obstacle is Obstacle.README}
    left_out |= {example for example in examples if example.kind is ExampleKind.BROKEN}
    steps = [
        (example, job) for example, job in example_jobs(examples, Snapshot(files)) if example not in left_out
    ]
    tests, calls = [], list[str]()
    for _, group in groupby(steps, key=lambda step: step[0].block):
        block = list(group)
        calls += [f"    readme.{call}\n" for example, job in block for call in _calls(example, job)]
        # A block that only shows an input file belongs to the test that follows it.
        if any(job.kind != "write" for _, job in block):
            tests.append(f"def test_example_at_line_{block[0][0].line}(readme):\n{''.join(calls)}")
            calls = []
    if not tests:
        return ""
    support = [inspect.getsource(Session), inspect.getsource(evaluate), _comparison_source()]
    return formatted("\n\n".join([HEAD, *tests, FIXTURE, *support]))


def _calls(example: Example, job: Job) -> Iterator[str]:
    """Everything from the README goes through `repr`, so it stays text."""
    expected = example.expected
    if job.kind == "python":
        yield from (f"python({statement!r})" for statement in job.arguments)
        if expected and expected.startswith(RAISES):
            yield f"raises({job.target!r}, {expected.removeprefix(RAISES)!r})"
        else:
            yield f"python({job.target!r}{_options(shows=expected)})"
    elif job.kind == "command":
        options = _options(
            shows=expected,
            status=example.exit_status,
            on_stderr=example.on_stderr,
            stdin=job.text or "",
            stdin_file=job.stdin_file,
            stdout_file=job.stdout_file,
            variables=job.variables or None,
        )
        yield f"command({[*_start(job), *job.arguments[1:]]!r}{options})"
    else:
        yield f"{'write' if job.kind == 'write' else 'holds'}({job.target!r}, {expected!r})"


def _options(**values: object) -> str:
    return "".join(f", {name}={value!r}" for name, value in values.items() if value != DEFAULTS[name].default)


def _start(job: Job) -> list[str]:
    if ":" in job.target:
        entry_point = f"pkgutil.resolve_name({job.target!r})"
        return ["-c", f"import pkgutil, sys; sys.argv[0] = {job.arguments[0]!r}; sys.exit({entry_point}())"]
    return [job.target] if job.target.endswith(".py") else ["-m", job.target]


def _comparison_source() -> str:
    """Without its docstring and imports."""
    source = inspect.getsource(comparison)
    last_import = [node for node in ast.parse(source).body if isinstance(node, ast.Import)][-1]
    return "\n".join(source.splitlines()[last_import.lineno :])
