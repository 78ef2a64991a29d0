"""`reposketch eval sketcheval`. This module only declares it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from reposketch.cli import options as o
from reposketch.cli.reporting import reporting, say
from reposketch.engines.choice import ModelChoice
from reposketch.pipeline.options import DEFAULT_MAX_REQUESTS, DEFAULT_MAX_TOKENS, Options
from reposketch_shared.errors import BadInput
from reposketch_training.evaluation.sandboxing import required_sandbox
from reposketch_training.extras import needs_extra
from reposketch_training.reports.runs import TO_RESUME, Setup
from reposketch_training.sketcheval.measures import Measure

SETTINGS = ("run", "reply_tokens", "repair_seconds", "repair_tokens", "max_tokens", "max_requests")


def sketcheval(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Has a sub-folder for each repository, with its README.md.")
    ],
    out: Annotated[Path, Option(help="For what is generated, and the report.")] = Path("sketcheval-results"),
    measure: Annotated[
        list[Measure] | None, Option(help="Whole repositories, or one layer alone; repeatable.")
    ] = None,
    profile: Annotated[
        list[str] | None, Option(metavar="NAME", help="Such as default or paper+no-todo; repeatable.")
    ] = None,
    ablations: Annotated[bool, Option("--ablations", help="Also each profile with each ablation.")] = False,
    outputs: Annotated[
        list[str] | None, Option(metavar="NAME=DIR", help="Score another generator's folders; repeatable.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="GLOB", help="Repositories by name; repeatable.")
    ] = None,
    model: o.Model = None,
    endpoint: o.Endpoint = None,
    engine: o.Engine = None,
    engine_args: o.EngineArgs = None,
    context_tokens: o.ContextTokens = None,
    steer: o.Steer = None,
    reply_tokens: o.ReplyTokens = None,
    repair_seconds: o.RepairSeconds = None,
    repair_tokens: o.RepairTokens = None,
    max_tokens: o.MaxTokens = DEFAULT_MAX_TOKENS,
    max_requests: o.MaxRequests = DEFAULT_MAX_REQUESTS,
    no_run: o.NoRun = False,
    install: o.Install = None,
    allow_unconfined: o.Unconfined = False,
    seed: Annotated[int, Option(min=0, help="For the intervals and the floor's sample.")] = 0,
    as_json: o.AsJson = False,
) -> None:
    """Generate repositories from their READMEs and compare them with the real ones. A second run resumes."""
    with reporting(as_json, TO_RESUME):
        with needs_extra("eval"):
            from reposketch_training.reports.report import end_run
            from reposketch_training.sketcheval import experiment, generators
            from reposketch_training.sketcheval.execution import Runner
            from reposketch_training.sketcheval.floors import Floors
            from reposketch_training.sketcheval.report import report
            from reposketch_training.sketcheval.repositories import find_folders

        measures = list(dict.fromkeys(measure or [Measure.WHOLE]))
        base = Options(
            run=not no_run,
            allow_unconfined=allow_unconfined,
            install=tuple(install or ()),
            reply_tokens=reply_tokens,
            repair_seconds=repair_seconds,
            repair_tokens=repair_tokens,
            max_tokens=max_tokens,
            max_requests=max_requests,
        )
        settings = {name: getattr(base, name) for name in SETTINGS}
        settings |= {
            "endpoint": endpoint,
            "engine": engine,
            "engine_args": engine_args,
            "context_tokens": context_tokens,
            "steer": steer,
            "install": install or None,
        }
        runs_code = Measure.WHOLE in measures and not no_run
        names = profile or ([] if outputs and not model else ["default"])
        wanted = find_folders(folder, only or ())
        plan = experiment.Plan(
            out,
            measures,
            generators.profiles(names, base, with_ablations=ablations),
            generators.outside_folders(outputs or ()),
            ModelChoice(model, endpoint, context_tokens, steer, engine=engine, engine_args=engine_args),
            Setup(model=model, seed=seed, settings={k: v for k, v in settings.items() if v is not None}),
            Runner(required_sandbox(allow_unconfined), base.install) if runs_code else None,
        )
        if plan.profiles and not model:
            raise BadInput("A result must say which model made it: name one with --model.")
        if out.resolve().is_relative_to(folder.resolve()):
            raise BadInput(f"{out} would be taken for a repository: choose an --out outside {folder}.")
        references, left_out = experiment.read_references(find_folders(folder))
        for name, reason in left_out.items():
            say(f"{name} is left out. {reason}")
        chosen = [reference for reference in references if reference.folder in wanted]
        if not chosen:
            raise BadInput("None of the chosen repositories can be used.")
        rows = experiment.run_experiment(plan, chosen, Floors(references, seed), say)
        text, tables = report(out, rows, left_out, seed)
    end_run(out, rows, text, tables, as_json)
