"""The `reposketch correlation` commands."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from reposketch.cli.options import AsJson
from reposketch.cli.reporting import reporting, say
from reposketch_shared.errors import BadInput
from reposketch_training.curation.correlation.options import Column, named_columns
from reposketch_training.extras import needs_extra
from reposketch_training.reports.tables import Table, print_table

if TYPE_CHECKING:
    from reposketch_training.curation.correlation.examples import Example
    from reposketch_training.curation.correlation.measuring import Measured

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FEWEST_PAIRS = 20

Data = Annotated[
    list[Path], Argument(metavar="DATA...", help="Files or folders of pairs, as for `reposketch curate`.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, metavar="N", help="For the random pairs.")]

app = typer.Typer(
    help="Train and test the classifier that scores code against its intent.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
)


@app.command()
def train(
    data: Data,
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="A new folder for the classifier.")],
    encoder: Annotated[str, Option(metavar="NAME", help="The hub id or folder to start from.")] = ENCODER,
    epochs: Annotated[int, Option(min=0, metavar="N", help="0 keeps the encoder as it is.")] = 1,
    seed: Seed = 0,
    intent_column: Column = None,
    code_column: Column = None,
    as_json: AsJson = False,
) -> None:
    """Train a classifier on true pairs against randomly paired ones."""
    with reporting(as_json, "Interrupted: nothing was written."), needs_extra("train"):
        from reposketch_training.tuning.export import check_is_empty, new_folder

        check_is_empty(out)
        sets = _examples(data, named_columns(intent=intent_column, code=code_column), only_training=True)
        from reposketch_training.curation.correlation.fitting import fit

        with new_folder(out) as folder:
            classifier = fit(sets, encoder, epochs, seed)
            classifier.save(folder)
    counts = classifier.note.trained_on
    if as_json:
        typer.echo(json.dumps({"ok": True, "trained_on": counts}))
    else:
        typer.echo(
            f"The classifier, trained on {sum(counts.values()):,} pairs, is in {out}. "
            f"Next: reposketch correlation test {out} OTHER_DATA"
        )


@app.command()
def test(
    folder: Annotated[Path, Argument(metavar="CLASSIFIER", help="A folder from `correlation train`.")],
    data: Data,
    seed: Seed = 0,
    intent_column: Column = None,
    code_column: Column = None,
    as_json: AsJson = False,
) -> None:
    """Measure a classifier's AUC beside that of word overlap, on pairs that it has not seen."""
    with reporting(as_json), needs_extra("train"):
        from reposketch_training.curation.correlation.measuring import measure
        from reposketch_training.curation.correlation.note import read_note

        note = read_note(folder)
        sets = _examples(data, named_columns(intent=intent_column, code=code_column), only_training=False)
        from reposketch_training.curation.correlation.classifier import load_classifier

        score = load_classifier(folder).scores
        results = {name: measure(examples, score, note.marks, seed) for name, examples in sets.items()}
    if as_json:
        typer.echo(json.dumps({"ok": True, "sets": {n: each.model_dump() for n, each in results.items()}}))
    else:
        print_table(_table(results))


def _examples(
    sources: list[Path], columns: dict[str, str], *, only_training: bool
) -> dict[str, list[Example]]:
    from reposketch_training.curation.correlation.examples import Example, is_scored
    from reposketch_training.curation.correlation.loading import whole_pairs

    sets = {}
    for source in sources:
        pairs = [
            pair for pair in whole_pairs(source, columns, say) if pair.split == "train" or not only_training
        ]
        sets[str(source)] = examples = [Example.of(pair) for pair in pairs if is_scored(pair)]
        say(f"{source}: {len(examples):,} pairs with Python code")
        if len(examples) < FEWEST_PAIRS:
            raise BadInput(f"{source} has too few usable pairs: give a set with at least {FEWEST_PAIRS}.")
    return sets


def _table(results: dict[str, Measured]) -> Table:
    rows = [
        [
            name,
            *(f"{count:,}" for count in (each.pairs, each.shared)),
            *("-" if score is None else f"{score:.1f}" for score in (each.true_score, each.random_score)),
            *(auc.shown(1, 3) if auc else "-" for auc in (each.auc, each.word_overlap_auc)),
        ]
        for name, each in results.items()
    ]
    headings = ["Data set", "Pairs", "Seen in training", "True", "Random", "AUC", "AUC of word overlap"]
    note = (
        "Pairs seen in training are left out. True and Random are mean scores. Brackets hold 95% intervals."
    )
    return Table("True pairs against randomly paired ones", headings, rows, note)
