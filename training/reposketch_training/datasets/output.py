"""Writes a data set as its repositories arrive. An earlier one stands until the new one is whole."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from pathlib import Path

from reposketch_shared.errors import BadInput
from reposketch_training.datasets.card import TITLE, data_card
from reposketch_training.datasets.extraction import Extraction
from reposketch_training.datasets.samples import TRAIN, VALIDATION, Sample
from reposketch_training.datasets.summary import Summary
from reposketch_training.shards import publish

CHAT = {split: f"{split}.jsonl" for split in (TRAIN, VALIDATION)}
ALPACA = {split: f"llama-factory/{name}" for split, name in CHAT.items()}
REGISTRY = "llama-factory/dataset_info.json"
DROPPED = "reports/dropped.jsonl"
SUMMARY = "reports/summary.json"
CARD = "README.md"
FILES = (*CHAT.values(), *ALPACA.values(), REGISTRY, DROPPED, SUMMARY, CARD)


@dataclass(frozen=True)
class Splitter:
    """By the name alone, so a repository stays on its side when others are added."""

    validation_share: float
    seed: int = 0

    def split_of(self, name: str) -> str:
        draw = int.from_bytes(hashlib.sha256(f"{self.seed} {name}".encode()).digest()[:4]) / 2**32
        return VALIDATION if draw < self.validation_share else TRAIN


def write_dataset(
    extractions: Iterable[Extraction], scratch: Path, out: Path, splitter: Splitter, summary: Summary
) -> None:
    """Fills in `summary`. Nothing reaches `out` if there is no sample."""
    _write(extractions, scratch, splitter, summary)
    if summary.repositories:
        publish(FILES, scratch, out)


def check_is_free(out: Path) -> None:
    is_earlier_set = (out / CARD).is_file() and (out / CARD).read_bytes().startswith(TITLE.encode())
    if not is_earlier_set and (taken := [name for name in FILES if (out / name).exists()]):
        raise BadInput(f"{out} already holds a {taken[0]} that is not a data set's: pass another --out.")


def _write(extractions: Iterable[Extraction], folder: Path, splitter: Splitter, summary: Summary) -> None:
    with ExitStack() as exits:
        for name in FILES:
            (folder / name).parent.mkdir(exist_ok=True)
        files = {
            name: exits.enter_context((folder / name).open("w", encoding="utf-8", newline="\n"))
            for name in FILES
        }
        for extraction in extractions:
            split = splitter.split_of(extraction.name)
            summary.add(extraction, split)
            # Escaped to ASCII, since some readers take U+2028 for the end of a line.
            for sample in extraction.samples:
                print(json.dumps(sample.model_dump()), file=files[CHAT[split]])
                print(json.dumps(_alpaca(sample)), file=files[ALPACA[split]])
            for dropped in extraction.dropped:
                print(json.dumps(asdict(dropped)), file=files[DROPPED])
        registry = {f"reposketch_{split}": {"file_name": name} for split, name in CHAT.items()}
        print(json.dumps(registry, indent=2), file=files[REGISTRY])
        print(summary.model_dump_json(indent=2), file=files[SUMMARY])
        files[CARD].write(data_card(summary))


def _alpaca(sample: Sample) -> dict[str, str]:
    question, reply = sample.messages
    return {"instruction": question.content, "input": "", "output": reply.content}
