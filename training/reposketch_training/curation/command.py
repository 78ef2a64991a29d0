"""The `reposketch curate` command."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from reposketch.cli.options import (
    AsJson,
    ContextTokens,
    Endpoint,
    Engine,
    EngineArgs,
    Model,
    ModelOptions,
    Steer,
    Unconfined,
)
from reposketch.cli.reporting import ANY_ORDER, reporting, say
from reposketch_training.curation.correlation.options import Column, named_columns
from reposketch_training.datasets.command import Executor, Jobs
from reposketch_training.extras import needs_extra
from reposketch_training.reports.runs import TO_RESUME

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True, context_settings=ANY_ORDER, subcommand_metavar="")
def curate(
    source: Annotated[
        Path,
        Argument(metavar="INPUT", help="A JSON, JSON Lines, CSV or Parquet file, or a folder of them."),
    ],
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="For the pairs and the report.")],
    recipe: Annotated[
        str, Option(metavar="FILE", help="A YAML list of steps, or profile, hygiene, code, design or full.")
    ] = "default",
    against: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A test set to keep out; repeatable.")
    ] = None,
    compare: Annotated[
        list[Path] | None, Option(metavar="PATH", help="A set to measure beside INPUT; repeatable.")
    ] = None,
    split: Annotated[
        Literal["train", "validation", "test"] | None, Option(help="Read only this split.")
    ] = None,
    intent_column: Column = None,
    code_column: Column = None,
    tests_column: Column = None,
    classifier: Annotated[
        Path | None, Option(metavar="DIR", help="From `reposketch correlation train`.")
    ] = None,
    model: Model = None,
    endpoint: Endpoint = None,
    engine: Engine = None,
    engine_args: EngineArgs = None,
    context_tokens: ContextTokens = None,
    steer: Steer = None,
    concurrency: Annotated[int | None, Option(min=1, metavar="N", help="Requests at once.")] = None,
    jobs: Jobs = None,
    executor: Executor = None,
    allow_unconfined: Unconfined = False,
    as_json: AsJson = False,
) -> None:
    """Measure a data set of intents and code, and improve it. An interrupted run resumes."""
    with reporting(as_json, TO_RESUME), needs_extra("curate"):
        from reposketch_training.curation.output import results
        from reposketch_training.curation.recipe import read_recipe
        from reposketch_training.curation.report import overview
        from reposketch_training.curation.running import Input, Run
        from reposketch_training.curation.working import Worker
        from reposketch_training.reports.report import HTML
        from reposketch_training.reports.tables import print_table
        from reposketch_training.shards import read_cluster

        steps = read_recipe(recipe, against or (), classifier)
        choice = ModelOptions(
            model, endpoint, context_tokens, steer, concurrency, engine=engine, engine_args=engine_args
        )
        worker = Worker(model=choice if model or endpoint else None, allow_unconfined=allow_unconfined)
        columns = named_columns(intent=intent_column, code=code_column, tests=tests_column)
        given = Input(source, columns, split)
        others = [Input(path, {}, split) for path in compare or ()]
        summary, profiles = Run(steps, worker, read_cluster(executor, jobs), say).curate(given, others, out)
    if as_json:
        typer.echo(json.dumps(results(steps, summary, profiles)))
    else:
        for table in overview(given.name, steps, summary, profiles):
            print_table(table)
    say(f"The pairs are in {out}, and the report is {out / HTML}")
