"""Samples as tokens, with labels on the replies alone. None is ever cut."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np
from datasets import Dataset  # type: ignore[import-untyped]
from jinja2 import TemplateError
from numpy.typing import NDArray
from transformers import PreTrainedTokenizerBase

from reposketch_shared.conversation import Message
from reposketch_shared.errors import BadInput, ModelUnusable
from reposketch_training.datasets.samples import Sample
from reposketch_training.tuning.data import Data
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.skew import skews

IGNORED = -100
"""The label that torch's loss skips."""
ANY_TASK = "chat"


@dataclass(frozen=True)
class Encoded:
    sample: Sample
    input_ids: NDArray[np.int32]
    labels: NDArray[np.int32]

    @property
    def reply_tokens(self) -> int:
        return int((self.labels != IGNORED).sum())


@dataclass(frozen=True)
class Batches:
    training: Dataset
    held_out: dict[str, Dataset]
    """By task."""
    left_out: Counter[str]
    """Training samples, by reason."""
    skews: dict[str, float]
    """For each task in which one repeated reply weighs too much, its share of the task's weight."""


def encode(sample: Sample, tokenizer: PreTrainedTokenizerBase) -> Encoded:
    """A reply is all that follows the prompt that an engine would be given, up to the end of its turn."""
    text = _rendered(sample.messages, tokenizer)
    tokens = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True, verbose=False)
    ids, spans = np.array(tokens["input_ids"], np.int32), np.array(tokens["offset_mapping"])
    is_reply = np.zeros(len(ids), bool)
    for turn in (n for n, message in enumerate(sample.messages) if message.role == "assistant"):
        before, after = (_rendered(sample.messages[:end], tokenizer) for end in (turn, turn + 1))
        if not (after.startswith(before) and text.startswith(after)):
            raise ModelUnusable("The model's chat template rewrites earlier turns: choose another model.")
        is_reply |= (spans[:, 1] > len(before)) & (spans[:, 0] < len(after.rstrip()))
    return Encoded(sample, ids, np.where(is_reply, ids, IGNORED).astype(np.int32))


def prepare(data: Data, recipe: Recipe, tokenizer: PreTrainedTokenizerBase) -> Batches:
    left_out = Counter[str]()
    chosen = _chosen(data.training, recipe, tokenizer, left_out)
    training = [each for each in chosen for _ in range(recipe.repeat.get(each.sample.task, 1))]
    if not training:
        reasons = "; ".join(f"{count:,} {reason}" for reason, count in left_out.items())
        raise BadInput(f"The recipe leaves out every training sample ({reasons}): loosen those fields.")
    held_out: dict[str, list[Encoded]] = {}
    for each in _chosen(data.validation, recipe, tokenizer, Counter()):
        held_out.setdefault(each.sample.task or ANY_TASK, []).append(each)
    tables = {task: _table(held_out[task][: recipe.validation_samples]) for task in sorted(held_out)}
    if recipe.keep == "best" and not tables:
        raise BadInput(
            "keep: no validation sample fits, so no checkpoint is best. Add some, or keep the last."
        )
    lengths = [(each.sample, each.reply_tokens) for each in training]
    return Batches(
        _table(training), tables, left_out, skews(lengths, recipe.batch_size * recipe.accumulation)
    )


def reply_tokens(table: Dataset) -> int:
    return sum(len(labels) - labels.count(IGNORED) for labels in table["labels"])


def _chosen(
    samples: Sequence[Sample], recipe: Recipe, tokenizer: PreTrainedTokenizerBase, left_out: Counter[str]
) -> list[Encoded]:
    chosen, taken = [], Counter[tuple[str, str]]()
    for sample in random.Random(recipe.seed).sample(samples, len(samples)):
        group = sample.repository, sample.task
        if recipe.repeat.get(sample.task) == 0:
            left_out["task with a repeat of 0"] += 1
        elif sample.repository and taken[group] == recipe.samples_per_repository:
            left_out["over samples_per_repository"] += 1
        elif len((encoded := encode(sample, tokenizer)).input_ids) > recipe.max_tokens:
            left_out["over max_tokens"] += 1
        elif encoded.reply_tokens < recipe.min_reply_tokens.get(sample.task, 0):
            left_out["under min_reply_tokens"] += 1
        else:
            taken[group] += 1
            chosen.append(encoded)
    return chosen


def _table(rows: Sequence[Encoded]) -> Dataset:
    return Dataset.from_dict(
        {"input_ids": [row.input_ids for row in rows], "labels": [row.labels for row in rows]}
    )


def _rendered(messages: Sequence[Message], tokenizer: PreTrainedTokenizerBase) -> str:
    turns = [asdict(message) for message in messages]
    try:
        text = tokenizer.apply_chat_template(
            turns, tokenize=False, add_generation_prompt=messages[-1].role == "user"
        )
    except TemplateError as error:
        raise ModelUnusable(f"The model's chat template refuses a sample ({error}): change either.") from None
    return str(text)
