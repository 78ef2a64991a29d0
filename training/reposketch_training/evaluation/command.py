"""The `reposketch eval` commands."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from reposketch.cli.options import Engine, EngineArgs
from reposketch.cli.reporting import reporting
from reposketch.pipeline.options import Profile
from reposketch_training.curation.experiment.command import curation
from reposketch_training.evaluation.benchmark import run_benchmark
from reposketch_training.evaluation.building import BuildOptions
from reposketch_training.evaluation.results import Row, totals
from reposketch_training.evaluation.sandboxing import required_sandbox
from reposketch_training.evaluation.table import profile_table
from reposketch_training.evaluation.tasks import find_tasks
from reposketch_training.functions.command import functions
from reposketch_training.reports.runs import TO_RESUME, grouped
from reposketch_training.reports.tables import WIDEST
from reposketch_training.sketcheval.command import sketcheval

NO_RESULT = 1

app = typer.Typer(no_args_is_help=True, add_completion=False)
app.command()(sketcheval)
app.command()(functions)
app.command()(curation)


@app.callback()
def evaluate() -> None:
    """Measure how well RepoSketch builds."""


@app.command()
def tasks(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="Has a sub-folder a task: README.md and test_acceptance.py.")
    ],
    build_arguments: Annotated[
        list[str] | None, typer.Argument(metavar="[-- OPTIONS]", help="Passed to each build.")
    ] = None,
    out: Annotated[Path, typer.Option(help="For the built projects and results.jsonl.")] = Path(
        "eval-results"
    ),
    profile: Annotated[list[Profile] | None, typer.Option(help="Repeat it to compare profiles.")] = None,
    only: Annotated[list[str] | None, typer.Option(metavar="GLOB", help="Tasks by name; repeatable.")] = None,
    model: Annotated[str | None, typer.Option(help="As for build; {task} is the task's folder.")] = None,
    endpoint: Annotated[str | None, typer.Option(metavar="URL", help="As for build.")] = None,
    engine: Engine = None,
    engine_args: EngineArgs = None,
    allow_unconfined: Annotated[
        bool, typer.Option("--allow-unconfined", help="Run the hidden tests even where there is no sandbox.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Build each task from its README alone and run its hidden tests. A second run resumes."""
    profiles = list(dict.fromkeys(map(str, profile or [Profile.DEFAULT])))
    named = {"--engine": engine, "--engine-args": engine_args}
    passed_on = [f"{option}={value}" for option, value in named.items() if value]
    options = BuildOptions(model, endpoint, (*passed_on, *(build_arguments or ())))
    with reporting(as_json, TO_RESUME):
        chosen, sandbox = find_tasks(folder, only or ()), required_sandbox(allow_unconfined)
        rows = run_benchmark(chosen, profiles, options, out, sandbox, partial(typer.echo, err=True))
    _show(rows, as_json)
    raise typer.Exit(max(map(_exit_status, rows)))


def _show(rows: list[Row], as_json: bool) -> None:
    by_profile = grouped(rows, lambda row: row.profile)
    if not as_json:
        for profile, members in by_profile.items():
            Console(width=WIDEST).print(profile_table(profile, members))
        return
    report = {
        "ok": not any(row.error for row in rows),
        "rows": [row.model_dump() for row in rows],
        "totals": {
            profile: {name: total.model_dump() for name, total in totals(members).items()}
            for profile, members in by_profile.items()
        },
    }
    typer.echo(json.dumps(report))


def _exit_status(row: Row) -> int:
    """A low score is a result; only a build without one fails the run."""
    if not row.error:
        return 0
    return row.status if row.status in (2, 3) else NO_RESULT
