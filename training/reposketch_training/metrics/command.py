"""The `reposketch score` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from reposketch.cli.options import AsJson
from reposketch.cli.reporting import ANY_ORDER, reporting, say
from reposketch_training.extras import needs_extra
from reposketch_training.metrics.score import Score

UNRELATED = Score(total=0.454, bleu=0.350, weighted_bleu=0.364, structure=0.671, dataflow=0.431)
"""The mean over all 342 ordered pairs of different SketchEval repositories. See docs/metrics.md."""
LABELS = {
    "total": "SketchBLEU",
    "bleu": "  BLEU",
    "weighted_bleu": "  weighted BLEU",
    "structure": "  structure",
    "dataflow": "  data flow",
}
MEANING = """
The last column is the mean for two unrelated SketchEval repositories. Such pairs
range from 0.20 to 0.79, and are higher when their sizes are alike. SketchBLEU
runs nothing, so it does not say whether the code works."""

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True, context_settings=ANY_ORDER, subcommand_metavar="")
def score(
    reference: Annotated[Path, Argument(metavar="REFERENCE", help="The folder of the real repository.")],
    hypothesis: Annotated[Path, Argument(metavar="HYPOTHESIS", help="The folder of the generated one.")],
    as_json: AsJson = False,
) -> None:
    """Compare two repositories with SketchBLEU, from 0 to 1. Everything in each folder counts."""
    with reporting(as_json), needs_extra("eval"):
        from reposketch_training.metrics.sketchbleu import read_repository, sketchbleu

        repositories = read_repository(reference), read_repository(hypothesis)
        found, floor = asdict(sketchbleu(*repositories)), asdict(UNRELATED)
    notes = list(dict.fromkeys(note for repository in repositories for note in repository.notes))
    for note in notes:
        say(note)
    if as_json:
        typer.echo(json.dumps({"ok": True, **found, "unrelated": floor, "notes": notes}))
        return
    typer.echo(f"{'':16}{'score':>7}{'unrelated':>11}")
    for part, label in LABELS.items():
        typer.echo(f"{label:16}{found[part]:7.4f}{floor[part]:11.3f}")
    typer.echo(MEANING)
