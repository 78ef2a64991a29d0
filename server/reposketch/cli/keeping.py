"""The commands that look after a project. This module only declares them."""

from typing import Annotated

from typer import Option

from reposketch.cli import options as o


def status(
    folder: o.Folder = o.HERE,
    everything: Annotated[bool, Option("--all", help="List every function, with its README lines.")] = False,
    as_json: o.AsJson = False,
) -> None:
    """Show what is to do, stale, yours, failing or verified, and why."""
    from reposketch.cli import upkeep
    from reposketch.cli.run import run_command

    run_command(folder, as_json, lambda run: upkeep.status(run, everything), writes=False)


def apply(
    folder: o.Folder = o.HERE,
    only: Annotated[
        int | None, Option(min=1, metavar="N", help="Only the proposal with this number.")
    ] = None,
    show: Annotated[bool, Option("--show", help="Show the diffs, and change nothing.")] = False,
    discard: Annotated[bool, Option("--discard", help="Throw the proposals away.")] = False,
    as_json: o.AsJson = False,
) -> None:
    """Accept the proposals that are waiting."""
    from reposketch.cli import upkeep
    from reposketch.cli.run import run_command

    run_command(folder, as_json, lambda run: upkeep.apply(run, only, show, discard))


def undo(folder: o.Folder = o.HERE, as_json: o.AsJson = False) -> None:
    """Take back the last build, and keep the edits made since."""
    from reposketch.cli import upkeep
    from reposketch.cli.run import run_command

    run_command(folder, as_json, upkeep.undo)


def adopt(
    folder: o.Folder = o.HERE,
    draft_readme: Annotated[
        bool, Option("--draft-readme", help="Propose a README if there is none.")
    ] = False,
    model: o.Model = None,
    endpoint: o.Endpoint = None,
    engine: o.Engine = None,
    engine_args: o.EngineArgs = None,
    as_json: o.AsJson = False,
) -> None:
    """Take on an existing repository, without changing a byte of it."""
    from reposketch.cli import upkeep
    from reposketch.cli.run import run_command

    choice = o.ModelOptions(model, endpoint, engine=engine, engine_args=engine_args)
    run_command(folder, as_json, lambda run: upkeep.adopt(run, draft_readme, choice))
