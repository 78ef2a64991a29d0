"""A whole run: reading and screening in order, the steps in shards, and then the files."""

import json
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO

from reposketch_shared.code.functions import forget_parsed
from reposketch_shared.errors import BadInput
from reposketch_training.curation.output import DROPPED, KEPT, MALFORMED, check_is_free, finish
from reposketch_training.curation.pairs import Pair, Split
from reposketch_training.curation.profile.totals import Profile
from reposketch_training.curation.reading import Columns, data_files, read_pairs
from reposketch_training.curation.recipe import Recipe
from reposketch_training.curation.rows import Malformed
from reposketch_training.curation.summary import Summary
from reposketch_training.curation.working import Result, Shard, Worker
from reposketch_training.shards import Cluster, Shards, unfinished

PAIRS_A_SHARD = 200
MOST_ANNOUNCED = 5
REPLIES = ".replies"


@dataclass(frozen=True)
class Input:
    path: Path
    columns: Columns
    split: Split | None = None

    @property
    def name(self) -> str:
        return self.path.resolve().name

    def pairs(self, on_malformed: Callable[[Malformed], None] = lambda row: None) -> Iterator[Pair]:
        for found in read_pairs(self.path, self.columns):
            if isinstance(found, Malformed):
                on_malformed(found)
            else:
                yield found

    def chosen(self, on_malformed: Callable[[Malformed], None]) -> Iterator[Pair]:
        """A test split is set aside, unless it is the one that was asked for."""
        for pair in self.pairs(on_malformed):
            if self.split == pair.split == "test":
                yield pair.model_copy(update={"split": "train"})
            elif self.split in (None, pair.split):
                yield pair.dropped("reading", "in the test split") if pair.split == "test" else pair


@dataclass(frozen=True)
class Run:
    recipe: Recipe
    worker: Worker
    cluster: Cluster
    say: Callable[[str], None]

    def curate(self, source: Input, others: Sequence[Input], out: Path) -> tuple[Summary, dict[str, Profile]]:
        """Returns also the profiles of the `others`, which are only measured."""
        inputs = [source.path, *(other.path for other in others), *self.recipe.test_sets]
        check_is_free(out, [file for path in inputs for file in data_files(path)])
        worker = replace(self.worker, steps=self.recipe.steps, replies=out.resolve() / REPLIES)
        with worker.workshop() as workshop:
            for step in worker.steps:
                step.check(workshop)
        for caution in self.recipe.cautions(workshop.has_model):
            self.say(caution)
        with unfinished(out) as folder:
            summary = self._curated(source, worker, folder)
            profiles: dict[str, Profile] = {}
            for number, other in enumerate(others):
                measuring = replace(self, recipe=Recipe())
                name = str(other.path) if other.name in {source.name, *profiles} else other.name
                profiles[name] = measuring._curated(other, Worker(), folder / str(number)).before
            finish(source.name, self.recipe, summary, profiles, folder, out)
        return summary, profiles

    def _curated(self, source: Input, worker: Worker, folder: Path) -> Summary:
        summary = Summary()
        (folder / MALFORMED).parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as exits:
            # Escaped to ASCII, since some readers take U+2028 for the end of a line.
            files = {
                name: exits.enter_context((folder / name).open("w", encoding="ascii", newline="\n"))
                for name in (*KEPT.values(), DROPPED, MALFORMED)
            }
            pairs = source.chosen(lambda row: self._report(row, summary, files[MALFORMED]))
            shards = Shards(folder / "shards", worker.key(), self._shards(pairs, source))
            for result in map(Result.model_validate_json, shards.mapped(worker, self.cluster, "shard")):
                summary.add(result.summary)
                for pair in result.pairs:
                    print(
                        json.dumps(pair.row()), file=files[DROPPED if pair.is_dropped else KEPT[pair.split]]
                    )
        if not summary.before.pairs:
            wanted = f"pair in the {source.split} split" if source.split else "pair that can be read"
            raise BadInput(f"{source.path} holds no {wanted}: check the file.")
        return summary

    def _shards(self, pairs: Iterable[Pair], source: Input) -> Iterator[str]:
        earlier: deque[int] = deque()

        def counting() -> Iterator[Pair]:
            for pair in pairs:
                earlier.append(len(pair.notes) - pair.is_dropped)
                yield pair

        screened = counting()
        for screen in self.recipe.screens:
            own_tests = (pair for pair in source.pairs() if pair.split == "test")
            screened = screen.screen(screened, () if source.split == "test" else own_tests)
        while batch := list(islice(screened, PAIRS_A_SHARD)):
            yield Shard(pairs=batch, earlier_notes=[earlier.popleft() for _ in batch]).model_dump_json()
            forget_parsed()

    def _report(self, row: Malformed, summary: Summary, file: IO[str]) -> None:
        summary.malformed += 1
        print(json.dumps(asdict(row)), file=file)
        if summary.malformed <= MOST_ANNOUNCED:
            self.say(f"Skipping {row.place}: {row.cause}.")
