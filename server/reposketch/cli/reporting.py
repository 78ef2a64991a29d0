"""Ends a command with one sentence and an exit status, where it would have shown a traceback."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import typer

from reposketch.cli.ending import INTERRUPTED
from reposketch.cli.run import FAILED, printable
from reposketch_shared.errors import RepoSketchError, file_fault

ANY_ORDER = {"allow_interspersed_args": True}
"""For an app that is one command: without it, options would have to come before the arguments."""


@contextmanager
def reporting(as_json: bool, if_interrupted: str = "Interrupted.") -> Iterator[None]:
    try:
        yield
    except RepoSketchError as error:
        fail(str(error), error.exit_status, as_json)
    except OSError as error:
        fail(file_fault(error), FAILED, as_json)
    except KeyboardInterrupt:
        fail(if_interrupted, INTERRUPTED, as_json)


def say(message: str) -> None:
    typer.echo(printable(message), err=True)


def fail(message: str, status: int, as_json: bool) -> NoReturn:
    say(message)
    if as_json:
        typer.echo(json.dumps({"ok": False, "error": message}))
    raise typer.Exit(status)
