"""The `reposketch train` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from reposketch.cli.options import AsJson
from reposketch.cli.reporting import ANY_ORDER, reporting
from reposketch_training.extras import needs_extra
from reposketch_training.reports.tables import Table, print_table
from reposketch_training.tuning.options import DataPath, Settings, whole_numbers

if TYPE_CHECKING:
    from reposketch_training.tuning.run_folder import Result

app = typer.Typer(add_completion=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True, context_settings=ANY_ORDER, subcommand_metavar="")
def train(
    name: Annotated[
        str, Argument(metavar="RECIPE", help="A YAML file, or one of cpu, lora, paper and datarecipe.")
    ],
    data: DataPath = None,
    out: Annotated[Path | None, Option(metavar="DIR", file_okay=False, help="The run's folder.")] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The hub id or folder to start from.")] = None,
    settings: Settings = None,
    processes: Annotated[int | None, Option(min=1, metavar="N", help="[default: one for each GPU]")] = None,
    sizes: Annotated[
        str | None, Option("--sweep", metavar="N,N,...", help="Train once for each number of repositories.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a sketch model from a recipe. The same command resumes a run that was stopped."""
    with reporting(as_json, "Interrupted: give the same command to resume."), needs_extra("train"):
        from reposketch_training.tuning.launching import is_first_process, run
        from reposketch_training.tuning.recipe import read_recipe
        from reposketch_training.tuning.sweep import sweep

        recipe = read_recipe(name, settings or (), data=data, out=out, model=model)
        if sizes is None:
            results = [run(recipe, processes)]
        else:
            results = sweep(recipe, whole_numbers("--sweep", sizes), processes)
    if not is_first_process():
        return
    if as_json:
        typer.echo(json.dumps({"ok": True, "runs": [result.model_dump(mode="json") for result in results]}))
        return
    print_table(_table(results))
    folder = recipe.out if sizes is None else recipe.out / f"repositories-{results[-1].repositories}"
    typer.echo(
        f"The model and a plot of its loss are in {folder}. Next: reposketch export {folder} --out DIR"
    )


def _table(results: list[Result]) -> Table:
    tasks = list(results[0].held_out_before)
    rows = (
        [["0", "0", "0", *(f"{loss:.3f}" for loss in results[0].held_out_before.values())]] if tasks else []
    )
    for result in results:
        counts = (
            f"{count:,}" for count in (result.repositories, result.samples, result.kept_step or result.steps)
        )
        rows.append([*counts, *(f"{result.held_out_after[task]:.3f}" for task in tasks)])
    headings = ["Repositories", "Samples", "Steps", *(f"Loss, {task}" for task in tasks)]
    note = "Losses are for a token of the replies, on held-out samples." if tasks else ""
    return Table("Before and after training", headings, rows, note, text_columns=0)
