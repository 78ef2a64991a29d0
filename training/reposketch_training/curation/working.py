"""All the work for one shard of pairs. It depends on no other, so shards can be spread over machines."""

import gc
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from reposketch.cli.options import ModelOptions
from reposketch.cli.session import announce, opener
from reposketch_shared.code.functions import forget_parsed
from reposketch_training.curation.correlation.steps import Scoring
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.profile.measures import AS_SAMPLE, PYLINT, SCORES, measured
from reposketch_training.curation.steps import Step
from reposketch_training.curation.summary import Summary
from reposketch_training.curation.workshop import Workshop
from reposketch_training.shards import state_of


class Shard(BaseModel):
    pairs: list[Pair]
    earlier_notes: list[int]
    """How many of each pair's notes come from an earlier run."""


class Result(BaseModel):
    pairs: list[Pair]
    summary: Summary


@dataclass(frozen=True)
class Worker:
    steps: Sequence[Step] = ()
    model: ModelOptions | None = None
    allow_unconfined: bool = False
    replies: Path | None = None

    def workshop(self) -> Workshop:
        open_model = self.model and opener(self.model, announce)
        return Workshop(open_model, self.allow_unconfined, self.own_replies())

    def key(self) -> str:
        """Describes the work. It changes when a model or a classifier is retrained in place."""
        classifiers = [state_of(step.classifier) for step in self.steps if isinstance(step, Scoring)]
        return repr((self, self.own_replies(), classifiers))

    def own_replies(self) -> Path | None:
        """A model on disk has a folder of replies for each state of its files."""
        if self.replies and self.model and self.model.model:
            return self.replies / state_of(Path(self.model.model).expanduser())
        return self.replies

    def __call__(self, text: str) -> str:
        shard = Shard.model_validate_json(text)
        pairs = list(shard.pairs)
        with self.workshop() as workshop:
            for step in self.steps:
                live = [index for index, pair in enumerate(pairs) if not pair.is_dropped]
                for index, pair in zip(live, step.apply([pairs[i] for i in live], workshop), strict=True):
                    pairs[index] = pair
        result = _measured(shard, pairs)
        forget_parsed()
        gc.collect()  # The linter's trees are cycles, and the command collects those seldom.
        return result.model_dump_json()


def _measured(shard: Shard, pairs: list[Pair]) -> Result:
    summary = Summary()
    for pair, earlier in zip(pairs, shard.earlier_notes, strict=True):
        summary.add_pair(pair, list(pair.notes[earlier:]))
    read = [pair for pair in shard.pairs if pair.split != "test"]
    kept = [index for index, pair in enumerate(pairs) if not pair.is_dropped]
    every = measured([*read, *(pairs[index] for index in kept)])
    for measures in every[: len(read)]:
        summary.before.add_pair(measures)
    for index, measures in zip(kept, every[len(read) :], strict=True):
        summary.after.add_pair(measures)
        for name in (PYLINT, AS_SAMPLE) if PYLINT in measures.groups[SCORES] else ():
            pairs[index] = pairs[index].scored(name, measures.groups[SCORES][name])
    return Result(pairs=pairs, summary=summary)
