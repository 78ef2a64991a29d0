"""The files of a run. Earlier ones stand until the new ones are whole."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from reposketch_shared.errors import BadInput
from reposketch_training.curation.profile.totals import Profile
from reposketch_training.curation.recipe import Recipe
from reposketch_training.curation.report import html_report
from reposketch_training.curation.summary import Summary
from reposketch_training.datasets.samples import TRAIN, VALIDATION
from reposketch_training.reports.report import HTML
from reposketch_training.shards import publish

KEPT = {split: f"{split}.jsonl" for split in (TRAIN, VALIDATION)}
DROPPED = "reports/dropped.jsonl"
MALFORMED = "reports/malformed.jsonl"
SUMMARY = "reports/curation.json"
FILES = (SUMMARY, *KEPT.values(), DROPPED, MALFORMED, HTML)


def check_is_free(out: Path, inputs: Sequence[Path]) -> None:
    taken = [out / name for name in FILES if (out / name).exists()]
    for file in inputs:
        if any(map(file.samefile, taken)) or file.parent.resolve() == out.resolve():
            raise BadInput(f"{out} holds the input {file.name}, which is never changed: pass another --out.")
    if taken and not (out / SUMMARY).is_file():
        raise BadInput(f"{out} already holds a {taken[0].name} that is not from curate: pass another --out.")


def results(recipe: Recipe, summary: Summary, others: Mapping[str, Profile]) -> dict[str, Any]:
    compared = {name: profile.public() for name, profile in others.items()}
    return {"ok": True, "steps": recipe.described(), **summary.public(), "compared": compared}


def finish(
    name: str, recipe: Recipe, summary: Summary, others: Mapping[str, Profile], folder: Path, out: Path
) -> None:
    (folder / SUMMARY).write_text(json.dumps(results(recipe, summary, others), indent=2) + "\n")
    (folder / HTML).write_text(html_report(name, recipe, summary, others), "utf-8", "backslashreplace")
    publish(FILES, folder, out)
