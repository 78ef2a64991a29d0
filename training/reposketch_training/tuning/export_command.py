"""The `reposketch export` command."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from reposketch.cli.options import AsJson
from reposketch.cli.reporting import ANY_ORDER, reporting
from reposketch_training.extras import needs_extra

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True, context_settings=ANY_ORDER, subcommand_metavar="")
def export(
    run: Annotated[str, Argument(metavar="RUN", help="A folder from `reposketch train` or `prune`.")],
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="A new folder for the model.")],
    no_gguf: Annotated[bool, Option("--no-gguf", help="Write only the safetensors checkpoint.")] = False,
    as_json: AsJson = False,
) -> None:
    """Merge an adapter and write a model that builds can use."""
    with reporting(as_json, "Interrupted: nothing was written."), needs_extra("train"):
        from reposketch_training.tuning import export as exporting

        note = exporting.export(run, out, gguf=not no_gguf)
    if as_json:
        files = sorted(file.name for file in out.iterdir())
        typer.echo(json.dumps({"ok": True, "files": files, **note.model_dump()}))
    elif no_gguf:
        typer.echo(
            f"The checkpoint is in {out}. Where a server runs it, build with --profile {note.profile}."
        )
    else:
        typer.echo(
            f"The model is in {out}, with the {note.profile} profile. Next: reposketch build --model {out}"
        )
