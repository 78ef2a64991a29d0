"""Imports, statements and commands, as a worker process runs them."""

import ast
import importlib
import inspect
import io
import os
import pkgutil
import runpy
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .inputs import Inputs
from .messages import Job, Observation
from .watch import MAX_TEXT, Watcher

IMPORT_PATIENCE = 2


def run_import(job: Job, watcher: Watcher) -> Observation:
    """Never as `__main__`; a script without that guard starts, and is stopped when it waits."""
    path, inputs = job.arguments[0], Inputs(watcher)
    with watcher.watching(job.name, patience=IMPORT_PATIENCE) as seen, suppress(SystemExit):
        sys.argv = [path]
        if not job.is_in_package:
            sys.path.append(str(Path(path).absolute().parent))  # a script finds the modules beside it
        if not job.is_importable:
            runpy.run_path(str(Path(path).absolute()))
        else:
            importlib.import_module(job.target)
    inputs.note(seen, path)
    return seen


def run_python(job: Job, watcher: Watcher, namespace: dict[str, Any]) -> Observation:
    with watcher.watching(job.name, patience=job.patience, has_waited=job.has_waited) as seen:
        for statement in job.arguments:
            exec(statement, namespace)
        value = evaluate(job.target, namespace)
        # A class that is not yet filled in should not hold up the steps that never show it.
        if value is not None and job.shows_value:
            seen.value, seen.value_text = repr(value)[:MAX_TEXT], str(value)[:MAX_TEXT]
    return seen


def evaluate(source: str, namespace: dict[str, Any]) -> Any:
    """Run the source, and give the value of its last expression or assignment."""
    tree = ast.parse(source)
    is_expression = isinstance(tree.body[-1], ast.Expr)
    match tree.body[-1]:
        case ast.Expr(last):
            tree.body.pop()
        case ast.Assign(targets=[ast.Name(name)]):
            last = ast.parse(name, mode="eval").body
        case _:
            last = ast.parse("None", mode="eval").body
    for part, mode in ((tree, "exec"), (ast.Expression(last), "eval")):
        code = compile(part, "README", mode, flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        try:
            value = eval(code, namespace)
        except SystemExit as end:
            if end.code or not source.startswith("if __name__"):
                raise
            return None  # A script may end with `sys.exit(main())`.
        if code.co_flags & inspect.CO_COROUTINE:
            value = importlib.import_module("asyncio").run(value)
    is_taken = namespace.get("_") is not namespace.get("__last__") or "_" in namespace["__builtins__"]
    if is_expression and value is not None and not is_taken:
        namespace["_"] = namespace["__last__"] = value
    return value


def run_command(job: Job, watcher: Watcher) -> Observation:
    with watcher.watching(job.name, patience=job.patience, has_waited=job.has_waited) as seen:
        os.environ.update(job.variables)
        text = Path(job.stdin_file).read_text(encoding="utf-8") if job.stdin_file else job.text
        if text is not None:
            sys.stdin = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8")
        sys.argv = job.arguments
        try:
            _start(job.target)
        except SystemExit as end:
            if not isinstance(end.code, int | None):
                print(end.code, file=sys.stderr)
            seen.status = end.code or 0 if isinstance(end.code, int | None) else 1
    if job.stdout_file:
        with suppress(OSError):
            Path(job.stdout_file).write_text(seen.stdout, encoding="utf-8")
        seen.stdout = ""
    return seen


def run_file_step(job: Job, watcher: Watcher) -> Observation:
    with watcher.watching(job.name) as seen:
        path = Path(job.target)
        if job.text is None:
            seen.value_text = path.read_text(encoding="utf-8")[:MAX_TEXT]
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(job.text, encoding="utf-8")
    return seen


def _start(target: str) -> None:
    if target.endswith(".py"):
        script = Path(target).absolute()
        sys.path.insert(0, str(script.parent))
        runpy.run_path(str(script), run_name="__main__")
    elif ":" in target:
        sys.exit(pkgutil.resolve_name(target)())
    else:
        runpy.run_module(target, run_name="__main__", alter_sys=True)
