"""The `reposketch` command. Each command imports its work only when it runs, so that help is quick."""

import importlib
import io
import json
import sys
import warnings
from typing import NoReturn

from reposketch.cli.ending import INTERRUPTED, Reported
from reposketch.collector import collect_seldom

OWN_COMMANDS = {
    "build": "reposketch.cli.building",
    "check": "reposketch.cli.building",
    "redo": "reposketch.cli.building",
    "fix": "reposketch.cli.building",
    "status": "reposketch.cli.keeping",
    "apply": "reposketch.cli.keeping",
    "undo": "reposketch.cli.keeping",
    "adopt": "reposketch.cli.keeping",
    "doctor": "reposketch.cli.doctor",
    "serve": "reposketch.cli.serving",
}
ADDED_COMMANDS = "reposketch.commands"
"""The entry-point group of the commands that are loaded only when they run, each a Typer app."""
SUMMARIES = {
    "correlation": "Train and test the classifier that scores code against its intent.",
    "curate": "Measure a data set of intents and code, and improve it.",
    "dataset": "Turn repositories into training data.",
    "eval": "Measure how well RepoSketch builds.",
    "export": "Merge an adapter and write a model that builds can use.",
    "prune": "Prune a model's smallest weights, and measure the loss.",
    "score": "Compare two repositories with SketchBLEU.",
    "study": "Export, report and delete the study tracker's records.",
    "train": "Fine-tune a sketch model from a recipe.",
}


def main() -> None:
    collect_seldom()
    warnings.simplefilter("ignore", SyntaxWarning)  # They are of the code that is read, and name no file.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _run(sys.argv[1:])
    except Reported:
        raise
    except KeyboardInterrupt:
        _end(INTERRUPTED)
    except SystemExit as early:
        _end(early.code)


def _end(exit_status: int | str | None) -> NoReturn:
    """Before a command has started its work, `--json` is still owed its object."""
    if exit_status and "--json" in sys.argv and sys.argv[1] in OWN_COMMANDS:
        error = "Interrupted." if exit_status == INTERRUPTED else "The command line is not valid: see --help."
        print(json.dumps({"ok": False, "exit_status": exit_status, "error": error}))
    sys.exit(exit_status)


def _run(arguments: list[str]) -> None:
    if arguments == ["--version"]:
        from importlib.metadata import version

        print(f"reposketch {version('reposketch')}")
        return
    import typer

    app = typer.Typer(
        help="Build a working Python repository from its README, in three layers that you can edit.",
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for name, module in OWN_COMMANDS.items():
        app.command(name)(getattr(importlib.import_module(module), name))
    if not arguments or arguments[0] not in OWN_COMMANDS:
        from importlib.metadata import entry_points

        for added in entry_points(group=ADDED_COMMANDS):
            if arguments[:1] == [added.name]:
                app.add_typer(added.load(), name=added.name)
            else:  # It is only listed, which is no reason to import it.
                summary = SUMMARIES.get(added.name, f"See `reposketch {added.name} --help`.")
                app.add_typer(typer.Typer(), name=added.name, help=summary)
    app(prog_name="reposketch")
