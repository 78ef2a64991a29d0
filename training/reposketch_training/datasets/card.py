"""The data card, and its tables for the terminal."""

import re
from collections import Counter
from collections.abc import Iterable

from reposketch_training.datasets.samples import TRAIN, VALIDATION
from reposketch_training.datasets.summary import Summary
from reposketch_training.reports.tables import Table

TITLE = "# Sketch data"
ABOUT = f"""\
Made by `reposketch dataset`. Each sample is a prompt that a build sends, with the reply that leads to a real
repository. No model wrote any of it, and no repository's code was run.

`{TRAIN}.jsonl` and `{VALIDATION}.jsonl` hold chat messages, and no repository is in both. `llama-factory/`
holds the same samples for LLaMA-Factory. `reports/dropped.jsonl` names everything that was left out.

The text belongs to the authors of the repositories below, under their licences. Licences, secrets and
copies were found by rule, which can miss some: check before you pass this data on."""
MARKUP = re.compile(r"[\\`*_\[\]<>|&!~]")


def overview(summary: Summary) -> list[Table]:
    tasks = [
        [task, *map("{:,}".format, counts.model_dump().values())] for task, counts in summary.tasks.items()
    ]
    groups = Counter((kept.licence, kept.split) for kept in summary.repositories)
    licences = [
        [name, *(f"{groups[name, split]:,}" for split in (TRAIN, VALIDATION))]
        for name in sorted({name for name, _ in groups})
    ]
    dropped = [
        [unit, reason, f"{count:,}"]
        for unit, reasons in sorted(summary.dropped.items())
        for reason, count in reasons.most_common()
    ]
    tables = [
        Table("Samples", ["Task", "Samples", "Functions", "Fitted", "Prompt tokens", "Reply tokens"], tasks),
        Table("Repositories by licence", ["Licence", "Training", "Validation"], licences),
        Table("Left out", ["Unit", "Reason", "Count"], dropped, text_columns=2),
    ]
    return [table for table in tables if table.rows]


def data_card(summary: Summary) -> str:
    kept = [[each.name, each.licence, each.split, f"{each.samples:,}"] for each in summary.repositories]
    tables = [
        Table("Settings", ["Setting", "Value"], list(summary.settings.items()), text_columns=2),
        *overview(summary),
        Table("Repositories", ["Name", "Licence", "Split", "Samples"], kept, text_columns=3),
    ]
    return "\n\n".join([TITLE, ABOUT, *map(_markdown, tables)]) + "\n"


def _markdown(table: Table) -> str:
    sides = ("---|" if index < table.text_columns else "--:|" for index in range(len(table.headings)))
    return "\n".join(
        [f"## {table.title}\n", _row(table.headings), "|" + "".join(sides), *map(_row, table.rows)]
    )


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(MARKUP.sub(r"\\\g<0>", " ".join(cell.split())) for cell in cells) + " |"
