"""The `reposketch eval curation` command."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from reposketch.cli.options import AsJson, Engine, EngineArgs, ModelOptions, Steer, Unconfined
from reposketch.cli.reporting import reporting, say
from reposketch_shared.errors import BadInput
from reposketch_training.curation.correlation.options import Column, named_columns
from reposketch_training.extras import needs_extra
from reposketch_training.reports.runs import TO_RESUME
from reposketch_training.tuning.options import Settings


def curation(
    originals: Annotated[
        list[Path], Option("--original", metavar="DATA", help="A data set before curation; repeatable.")
    ],
    curated: Annotated[
        list[Path], Option(metavar="DATA", help="The same after it; one for each --original, in order.")
    ],
    benchmarks: Annotated[
        list[str], Option("--benchmark", metavar="DATA", help="A set for `eval functions`; repeatable.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="For the runs, the answers and the report.")] = Path(
        "curation-results"
    ),
    models: Annotated[
        list[str] | None,
        Option("--model", metavar="NAME", help="A hub id or folder; repeatable. [default: the recipe's]"),
    ] = None,
    name: Annotated[str, Option("--recipe", metavar="FILE", help="For `reposketch train`.")] = "datarecipe",
    settings: Settings = None,
    pairs: Annotated[int | None, Option(min=1, metavar="N", help="Train on only so many of each.")] = None,
    limit: Annotated[
        int | None, Option(min=1, metavar="N", help="Only each benchmark's first problems.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="For a reply. [default: 768, or 128 for a snippet]")
    ] = None,
    intent_column: Column = None,
    code_column: Column = None,
    engine: Engine = None,
    engine_args: EngineArgs = None,
    steer: Steer = True,
    concurrency: Annotated[int | None, Option(min=1, metavar="N", help="Requests at once.")] = None,
    allow_unconfined: Unconfined = False,
    as_json: AsJson = False,
) -> None:
    """Fine-tune on data before and after curation, and test whether it helped. A second run resumes."""
    with reporting(as_json, TO_RESUME), needs_extra("train,eval"):
        if len(originals) != len(curated):
            raise BadInput("Give --curated once for each --original, in the same order.")
        from reposketch.cli.session import announce, opener
        from reposketch_training.curation.correlation.loading import whole_pairs
        from reposketch_training.curation.experiment.running import Experiment
        from reposketch_training.curation.experiment.summary import report
        from reposketch_training.curation.experiment.training_sets import both_versions, folder_names
        from reposketch_training.evaluation.sandboxing import required_sandbox
        from reposketch_training.functions.sets import load_set
        from reposketch_training.reports.report import end_run
        from reposketch_training.tuning.recipe import read_recipe

        chosen: list[str | None] = [*dict.fromkeys(models)] if models else [None]
        recipes = [read_recipe(name, settings or (), model=model, data=out, out=out) for model in chosen]
        columns, sets = named_columns(intent=intent_column, code=code_column), []
        names = folder_names([str(source) for source in originals])
        for label, before, after in zip(names, originals, curated, strict=True):
            versions = whole_pairs(before, columns, say), whole_pairs(after, {}, say)
            sets += both_versions(label, *versions, pairs, recipes[0].seed, say)
        problems = [load_set(source, say).first(limit) for source in benchmarks]
        is_run = any(each.problems[0].is_run for each in problems)
        cells, runs = Experiment(
            recipes,
            sets,
            problems,
            ModelOptions(steer=steer, concurrency=concurrency, engine=engine, engine_args=engine_args),
            partial(opener, emit=announce),
            max_tokens,
            required_sandbox(allow_unconfined) if is_run else None,
            out,
            say,
        ).run()
        text, tables = report(out, cells, runs, recipes[0])
    end_run(out, cells, text, tables, as_json)
