"""A data set before and after curation, with the same pairs held out of both."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from reposketch_shared.code.units import digest
from reposketch_shared.errors import BadInput
from reposketch_training.curation.hygiene.screens import Leakage
from reposketch_training.curation.pairs import Pair
from reposketch_training.datasets.samples import TRAIN, VALIDATION
from reposketch_training.functions.problems import ProblemSet
from reposketch_training.reports.runs import write_whole

Version = Literal["original", "curated"]

ONE_HELD_OUT_IN = 10


@dataclass(frozen=True)
class TrainingSet:
    name: str
    version: Version
    training: list[Pair]
    validation: list[Pair]

    @property
    def label(self) -> str:
        return f"{self.name}-{self.version}"

    def leaks_into(self, benchmark: ProblemSet) -> int:
        """How many of the pairs trained on are in its files."""
        return sum(pair.is_dropped for pair in Leakage(against=benchmark.files).screen(self.training, ()))

    def write(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for split, pairs in ((TRAIN, self.training), (VALIDATION, self.validation)):
            lines = (pair.sample().model_dump_json(exclude_defaults=True) + "\n" for pair in pairs)
            write_whole(folder / f"{split}.jsonl", "".join(lines))


def both_versions(
    name: str,
    original: list[Pair],
    curated: list[Pair],
    most: int | None,
    seed: int,
    say: Callable[[str], None],
) -> list[TrainingSet]:
    """Of the curated pairs, those are taken that came from the chosen original ones."""
    before = _split(original, most, seed)
    if {pair.place for pair in curated} <= {pair.place for pair in original}:
        places = [{pair.place for pair in side} for side in before]
        after = [_in_order([pair for pair in curated if pair.place in side], seed) for side in places]
    else:
        say(f"The curated {name} does not come from that original by `curate`, so each is split on its own.")
        after = _split(curated, most, seed)
    versions = [TrainingSet(name, "original", *before), TrainingSet(name, "curated", *after)]
    for each in versions:
        if not (each.training and each.validation):
            raise BadInput(
                f"The {each.version} {name} has {len(each.training):,} pairs to train on and "
                f"{len(each.validation):,} to hold out, and needs some of each: give more pairs."
            )
    return versions


def folder_names(sources: Sequence[str]) -> list[str]:
    """Each file's, folder's or model's own name, made distinct and safe as a path."""
    names: list[str] = []
    for source in sources:
        own = re.sub(r"(\.(jsonl?|ndjson|csv|tsv|parquet|gz))+$", "", Path(source).resolve().name)
        name = re.sub(r"[^\w.+-]+", "-", own).strip(".") or "data"
        while name in names:
            name += f"-{len(names) + 1}"
        names.append(name)
    return names


def _split(pairs: list[Pair], most: int | None, seed: int) -> list[list[Pair]]:
    """A set's own validation split is used where it has one, and its test split never."""
    training, validation = (
        _in_order([pair for pair in pairs if pair.split == split], seed) for split in (TRAIN, VALIDATION)
    )
    if not validation:
        count = max(len(training) // ONE_HELD_OUT_IN, 1)
        training, validation = training[count:], training[:count]
    return [training[:most], validation[:most]]


def _in_order(pairs: list[Pair], seed: int) -> list[Pair]:
    return sorted(pairs, key=lambda pair: digest(str(seed), pair.place))
