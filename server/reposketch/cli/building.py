"""The commands that check code or ask a model. This module only declares them."""

from typing import Annotated

from typer import Argument, Option

from reposketch.cli import options as o
from reposketch.cli.options import ModelOptions
from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.options import DEFAULT_MAX_REQUESTS, DEFAULT_MAX_TOKENS, Options, Profile
from reposketch_shared.conversation import GREEDY, INTERACTIVE
from reposketch_shared.layers import Layer


def build(
    folder: o.Folder = o.HERE,
    until: Annotated[Layer, Option(help="Stop after this layer.")] = Layer.BODIES,
    model: o.Model = None,
    endpoint: o.Endpoint = None,
    engine: o.Engine = None,
    engine_args: o.EngineArgs = None,
    profile: Annotated[
        Profile | None,
        Option(help="paper and vanilla are baselines. [default: as the model was trained, or default]"),
    ] = None,
    ablate: Annotated[
        list[Ablation] | None, Option(metavar="NAME", help=f"For experiments: {', '.join(Ablation)}.")
    ] = None,
    no_run: o.NoRun = False,
    install: o.Install = None,
    allow_unconfined: o.Unconfined = False,
    dry_run: o.DryRun = False,
    review: o.Review = False,
    repair_seconds: o.RepairSeconds = None,
    repair_tokens: o.RepairTokens = None,
    max_tokens: o.MaxTokens = DEFAULT_MAX_TOKENS,
    max_requests: o.MaxRequests = DEFAULT_MAX_REQUESTS,
    reply_tokens: o.ReplyTokens = None,
    context_tokens: o.ContextTokens = None,
    steer: o.Steer = None,
    concurrency: Annotated[int | None, Option(min=1, metavar="N", help="Requests at once.")] = None,
    varied: Annotated[
        bool, Option("--varied", help="Sample as the paper's editor did, not greedily.")
    ] = False,
    remember: Annotated[bool, Option("--remember", help="Make this model your default.")] = False,
    as_json: o.AsJson = False,
) -> None:
    """Build what is missing, revise what is stale, check it and repair it."""
    from reposketch.cli import actions, upkeep
    from reposketch.cli.run import run_command

    options = Options(
        until=until,
        profile=profile or Profile.DEFAULT,
        ablations=frozenset(ablate or ()),
        run=not no_run,
        allow_unconfined=allow_unconfined,
        install=tuple(install or ()),
        sampling=INTERACTIVE if varied else GREEDY,
        repair_seconds=repair_seconds,
        repair_tokens=repair_tokens,
        max_tokens=max_tokens,
        max_requests=max_requests,
        reply_tokens=reply_tokens,
    )
    if dry_run:
        run_command(folder, as_json, upkeep.dry_run, writes=False)
    choice = ModelOptions(model, endpoint, context_tokens, steer, concurrency, remember, engine, engine_args)
    run_command(folder, as_json, lambda run: actions.build(run, options, choice, review, profile is not None))


def check(
    folder: o.Folder = o.HERE,
    no_run: o.NoRun = False,
    install: o.Install = None,
    allow_unconfined: o.Unconfined = False,
    lint: Annotated[
        bool | None,
        Option(
            "--lint/--no-lint", help="Give pylint's score. [default: for a small project]", show_default=False
        ),
    ] = None,
    as_json: o.AsJson = False,
) -> None:
    """Check the code and run the README's examples, with no model."""
    from reposketch.cli import actions
    from reposketch.cli.run import run_command

    options = Options(
        run=not no_run, allow_unconfined=allow_unconfined, install=tuple(install or ()), lint=lint
    )
    run_command(folder, as_json, lambda run: actions.check(run, options))


def redo(
    what: Annotated[str, Argument(metavar="TARGET", help="A file, a function, or FILE::FUNCTION.")],
    folder: o.Folder = o.HERE,
    instruction: Annotated[
        str, Option("--instruction", "-i", metavar="TEXT", help='Such as "use pathlib".')
    ] = "",
    dry_run: o.DryRun = False,
    review: o.Review = False,
    model: o.Model = None,
    endpoint: o.Endpoint = None,
    engine: o.Engine = None,
    engine_args: o.EngineArgs = None,
    context_tokens: o.ContextTokens = None,
    steer: o.Steer = None,
    no_run: o.NoRun = False,
    allow_unconfined: o.Unconfined = False,
    repair_seconds: o.RepairSeconds = None,
    as_json: o.AsJson = False,
) -> None:
    """Write one file or function again."""
    from reposketch.cli import actions, upkeep
    from reposketch.cli.run import run_command

    options = Options(run=not no_run, allow_unconfined=allow_unconfined, repair_seconds=repair_seconds)
    if dry_run:
        run_command(folder, as_json, lambda run: upkeep.dry_run(run, what), writes=False)
    choice = ModelOptions(model, endpoint, context_tokens, steer, engine=engine, engine_args=engine_args)
    run_command(folder, as_json, lambda run: actions.redo(run, options, choice, what, instruction, review))


def fix(
    symptom: Annotated[str, Argument(help="A sentence, a traceback or a failing test's name.")],
    folder: o.Folder = o.HERE,
    model: o.Model = None,
    endpoint: o.Endpoint = None,
    engine: o.Engine = None,
    engine_args: o.EngineArgs = None,
    context_tokens: o.ContextTokens = None,
    steer: o.Steer = None,
    allow_unconfined: o.Unconfined = False,
    repair_seconds: o.RepairSeconds = None,
    as_json: o.AsJson = False,
) -> None:
    """Propose a change that cures a symptom, with a test that proves it."""
    from reposketch.cli import actions
    from reposketch.cli.run import run_command

    options = Options(allow_unconfined=allow_unconfined, repair_seconds=repair_seconds)
    choice = ModelOptions(model, endpoint, context_tokens, steer, engine=engine, engine_args=engine_args)
    run_command(folder, as_json, lambda run: actions.fix(run, options, choice, symptom))
