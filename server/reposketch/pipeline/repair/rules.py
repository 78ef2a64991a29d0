"""Repairs by rule. They come first, as they cost no tokens."""

import re
from collections.abc import Iterator

from reposketch.pipeline.job import Files, Job
from reposketch.pipeline.repair.failures import Failure
from reposketch.pipeline.repair.keeper import Patch
from reposketch.verify.report import Finding, Problem, Run
from reposketch_shared.code.functions import functions, parse, parses
from reposketch_shared.code.insertions import add_definitions, add_imports
from reposketch_shared.code.modules import is_python, module_name, module_paths
from reposketch_shared.code.names import bound_by
from reposketch_shared.code.sketches import MAIN_GUARD
from reposketch_shared.paths import refusal
from reposketch_shared.readme.example import ExampleKind
from reposketch_shared.repair.imports import (
    import_of,
    with_corrected_import,
    with_deferred_imports,
    with_missing_imports,
    without_unused_imports,
)

# Of a module in the project's top folder, Python suspects the name instead.
IMPORT_CYCLE = re.compile(r"circular import|partially initialized|if it has the same name as a library")
MISSING_EXPORTS = (
    re.compile(r"cannot import name '(?P<name>\w+)' from '(?P<module>[\w.]+)'"),
    re.compile(r"module '(?P<module>[\w.]+)' has no attribute '(?P<name>\w+)'"),
)
UNSTARTABLE_PACKAGE = re.compile(r"No module named '?([\w.]+)\.__main__|'([\w.]+)' is a package")

Repair = tuple[str, Patch]


def repairs_by_rule(job: Job, failure: Failure) -> Iterator[Repair]:
    files = job.project.files
    if failure.finding and _is_code(files, failure.finding.path):
        yield from _for_finding(files, failure.finding)
    elif failure.run:
        yield from _for_run(job, files, failure.run)
    elif not failure.finding:
        for path in {suspect.path for suspect in failure.suspects}:
            yield "removed an unused import", {path: without_unused_imports}


def to_text(files: Files, path: str, text: str) -> Patch:
    """For a text that was worked out from the file as it stood, and must not replace a later one."""
    seen = files.get(path, "")
    return {path: lambda current: text if current == seen else current}


def _for_finding(files: Files, finding: Finding) -> Iterator[Repair]:
    path = finding.path
    match finding.problem:
        case Problem.UNDEFINED_NAME:
            yield "added a missing import", to_text(files, path, with_missing_imports(files, path))
        case Problem.MISSING_MODULE | Problem.MISSING_IMPORTED_NAME:
            for text in with_corrected_import(files, path, finding.line, finding.subject):
                yield "corrected an import", to_text(files, path, text)
        case Problem.TREE_MISMATCH:
            yield "added an import from the tree", {path: lambda text: add_imports(text, [finding.subject])}


def _for_run(job: Job, files: Files, run: Run) -> Iterator[Repair]:
    if IMPORT_CYCLE.search(run.detail):
        yield from _broken_cycles(files, run)
        return
    for missing in filter(None, (pattern.search(run.detail) for pattern in MISSING_EXPORTS)):
        yield from _exports(job, files, missing["module"], missing["name"])
    if unstartable := UNSTARTABLE_PACKAGE.search(run.detail):
        yield from _main_modules(job, files, unstartable[1] or unstartable[2])
    elif run.example and run.example.kind is ExampleKind.COMMAND and not run.executed and not run.error:
        yield from _started_programs(job, files)


def _broken_cycles(files: Files, run: Run) -> Iterator[Repair]:
    modules = module_paths(files)
    named = [
        modules[name] for name in re.findall(r"(?:module|from) '([\w.]+)'", run.detail) if name in modules
    ]
    raised_in = [run.error_at[0]] if run.error_at else []
    for path in dict.fromkeys([*raised_in, *named]):
        for text in with_deferred_imports(files, path) if _is_code(files, path) else ():
            yield "broke an import cycle", to_text(files, path, text)


def _exports(job: Job, files: Files, module: str, name: str) -> Iterator[Repair]:
    folder = _folder_of(module, files)
    home = module_paths(files).get(module) or (folder and f"{folder}__init__.py")
    if home and _may_write(job, home) and (statement := import_of(name, files, home)):
        yield f"exported {name}", {home: lambda text: add_imports(text, [statement])}


def _started_programs(job: Job, files: Files) -> Iterator[Repair]:
    """A command that ends without entering any function was never started."""
    for path in (command.path for command in job.requirements.facts.commands):
        if not _is_code(files, path) or "__main__" in files[path]:
            continue
        if "main" in bound_by(parse(files[path])):
            yield "called main()", to_text(files, path, add_definitions(files[path], MAIN_GUARD))
        elif path.endswith("/__main__.py") and not functions(files[path]):
            yield from _main_modules(job, files, module_name(path).removesuffix(".__main__"))


def _main_modules(job: Job, files: Files, package: str) -> Iterator[Repair]:
    folder = _folder_of(package, files)
    if not folder or not _may_write(job, home := f"{folder}__main__.py"):
        return
    for path in files:
        if path.startswith(folder) and _is_code(files, path) and "main" in functions(files[path]):
            imported = add_imports(files.get(home, ""), [f"from {module_name(path)} import main"])
            yield "added __main__.py", to_text(files, home, add_definitions(imported, MAIN_GUARD))


def _folder_of(package: str, files: Files) -> str:
    """With its slash, or empty if the project has no such package."""
    folders = (root + package.replace(".", "/") + "/" for root in ("", "src/"))
    return next((folder for folder in folders if any(path.startswith(folder) for path in files)), "")


def _is_code(files: Files, path: str) -> bool:
    return is_python(path) and path in files and parses(files[path])


def _may_write(job: Job, path: str) -> bool:
    return not refusal(path) if job.project.exists(path) else job.project.may_create(path)
