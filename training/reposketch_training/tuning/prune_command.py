"""The `reposketch prune` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from reposketch.cli.options import AsJson
from reposketch.cli.reporting import ANY_ORDER, reporting
from reposketch_shared.errors import BadInput
from reposketch_training.extras import needs_extra
from reposketch_training.reports.tables import Table, print_table
from reposketch_training.tuning.options import DataPath, Settings, whole_numbers

if TYPE_CHECKING:
    from reposketch_training.tuning.pruning import Round

WHAT_IT_SAVES = (
    "A zero takes as much room and time as any other weight, in a checkpoint, in GGUF and in the engines "
    "that builds use. So pruning saves no disk, memory or time: only a compressed download is smaller."
)

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True, context_settings=ANY_ORDER, subcommand_metavar="")
def prune(
    model: Annotated[
        str, Argument(metavar="MODEL", help="A run's folder, a checkpoint's folder or a hub id.")
    ],
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="A new folder for the pruned models.")],
    data: DataPath = None,
    sparsity: Annotated[
        str, Option(metavar="N,N,...", help="The percentage pruned after each round.")
    ] = "20,40,60",
    recovery_steps: Annotated[
        int | None, Option(min=1, metavar="N", help="Training steps after each round. [default: 50]")
    ] = None,
    name: Annotated[str, Option("--recipe", metavar="FILE", help="For the recovery steps.")] = "prune",
    settings: Settings = None,
    as_json: AsJson = False,
) -> None:
    """Prune a model's smallest weights in rounds, and measure the held-out loss."""
    with reporting(as_json, "Interrupted: nothing was written."), needs_extra("train"):
        from reposketch_training.tuning.data import read_data
        from reposketch_training.tuning.export import check_is_empty
        from reposketch_training.tuning.recipe import read_recipe
        from reposketch_training.tuning.run_folder import model_in

        sparsities = whole_numbers("--sparsity", sparsity, below=100)
        recipe = read_recipe(
            name, settings or (), model=model_in(model), data=data, out=out, max_steps=recovery_steps
        )
        if recipe.method != "full" or recipe.sharding:
            raise BadInput(
                f"{name}: recovery trains all weights on one device. Use `method: full` and no sharding."
            )
        if not (samples := read_data(recipe)).validation:
            raise BadInput(f"{recipe.data} has no validation sample to measure on: raise --validation-share.")
        check_is_empty(out)
        from reposketch_training.tuning import pruning

        rounds = pruning.prune(recipe, samples, sparsities)
    if as_json:
        typer.echo(json.dumps({"ok": True, "rounds": [*map(asdict, rounds)], "note": WHAT_IT_SAVES}))
        return
    print_table(_table(rounds))
    typer.echo(f"{WHAT_IT_SAVES}\nThe models and a plot are in {out}.")


def _table(rounds: list[Round]) -> Table:
    headings = ["Sparsity", "Zeros in all", "Loss, pruned", "Loss, recovered", "MB", "MB zipped", "Tokens/s"]
    rows = [
        [
            f"{each.sparsity}%",
            f"{each.zero_share:.0%}",
            *(f"{loss:.3f}" for loss in (each.pruned_loss, each.recovered_loss)),
            *(f"{size / 1e6:,.1f}" for size in (each.file_bytes, each.compressed_bytes)),
            f"{each.tokens_a_second:,.0f}",
        ]
        for each in rounds
    ]
    return Table("Held-out loss by sparsity", headings, rows, text_columns=0)
