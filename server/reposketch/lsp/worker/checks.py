"""The last round of checks, kept for the editor for as long as the lock is the one that it led to."""

import time
from collections.abc import Iterator, Mapping

from pydantic import BaseModel, ValidationError

from reposketch.project.cache import keep, recall
from reposketch.project.project import Project
from reposketch.verify.report import Outcome, Report, Run
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.lines import lines_of
from reposketch_shared.code.modules import module_paths
from reposketch_shared.protocol.project import ProblemView, Trial
from reposketch_shared.readme.example import Example

CHECKS = "editor-checks"
TRIALS = {Outcome.PASSED: Trial.PASSED, Outcome.FAILED: Trial.FAILED}


class ExampleRun(BaseModel):
    trial: Trial
    got: str
    detail: str
    executed: list[FunctionId]


class Checks(BaseModel):
    lock: str = ""
    time: float = 0
    examples: dict[str, ExampleRun] = {}
    problems: list[ProblemView] = []


def example_keys(examples: list[Example]) -> list[str]:
    """The same while an example's block is, wherever it moves."""
    seen: dict[str, int] = {}
    keys = []
    for example in examples:
        seen[example.block] = seen.get(example.block, 0) + 1
        keys.append(f"{example.block} {seen[example.block]}")
    return keys


def remember_checks(project: Project, examples: list[Example], report: Report) -> None:
    runs = {run.example: run for run in report.runs if run.example}
    checks = Checks(lock=project.stored_lock.version, time=time.time())
    for key, example in zip(example_keys(examples), examples, strict=True):
        if run := runs.get(example):
            trial = TRIALS.get(run.outcome, Trial.SKIPPED)
            checks.examples[key] = ExampleRun(
                trial=trial, got=run.got, detail=run.detail, executed=list(run.executed)
            )
    checks.problems = list(_problems(report, project.files, project.readme_path))
    keep(CHECKS, project.workspace.root, checks.model_dump_json())


def remembered_checks(project: Project) -> Checks:
    try:
        checks = Checks.model_validate_json(recall(CHECKS, project.workspace.root))
    except ValidationError:
        return Checks()
    return checks if checks.lock == project.stored_lock.version else Checks()


def _problems(report: Report, files: Mapping[str, str], readme: str) -> Iterator[ProblemView]:
    def problem(place: tuple[str, int], kind: str, message: str, is_error: bool = True) -> ProblemView:
        path, line = place if place[0] in files else (readme, 1)
        text = "".join(lines_of(files[path])[line - 1 : line])
        return ProblemView(
            path=path, line=line, line_text=text, kind=kind, message=message, is_error=is_error
        )

    for finding in report.findings:
        yield problem((finding.path, finding.line), finding.problem, finding.message)
    for run in report.runs:
        if run.outcome is Outcome.FAILED:
            message = f"{run.example.source.splitlines()[0] if run.example else run.name}: {run.detail}"
            yield problem(_place(run, files, readme), f"failing {run.trial}", message)
        elif run.outcome is Outcome.NOT_RUN and run.example:
            yield problem((readme, run.example.line), "not run", f"Not run: {run.detail}", is_error=False)


def _place(run: Run, files: Mapping[str, str], readme: str) -> tuple[str, int]:
    if run.example:
        return readme, run.example.line
    named = run.name.partition("::")[0].rpartition(" ")[2]
    return run.error_at or (module_paths(files).get(named, named), 1)
