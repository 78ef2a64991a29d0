"""Runs a command in this process, since a new one spends ten seconds on importing torch."""

import json

from typer.testing import CliRunner

from reposketch_training.tuning import export_command, prune_command, train_command

APPS = {"train": train_command.app, "export": export_command.app, "prune": prune_command.app}


def run(command, *arguments):
    return CliRunner().invoke(APPS[command], [*map(str, arguments)], catch_exceptions=False)


def printed(command, *arguments):
    result = run(command, *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)
