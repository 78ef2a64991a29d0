"""Trains the classifier on true pairs against randomly paired ones."""

import random
from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.functional import softplus
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup, set_seed

from reposketch_training.curation.correlation.classifier import Classifier
from reposketch_training.curation.correlation.examples import Example
from reposketch_training.curation.correlation.note import ClassifierNote

PAIRS_A_STEP = 32
ENCODER_RATE, SCALE_RATE, THRESHOLD_RATE = 5e-5, 5e-2, 5e-3
WARMUP_SHARE = 0.1


def fit(sets: Mapping[str, Sequence[Example]], encoder: str, epochs: int, seed: int) -> Classifier:
    set_seed(seed)
    marks = {mark for examples in sets.values() for example in examples for mark in example.marks}
    counts = {name: len(examples) for name, examples in sets.items()}
    note = ClassifierNote(encoder=encoder, epochs=epochs, seed=seed, trained_on=counts, marks=sorted(marks))
    classifier, draws = Classifier(encoder, note), random.Random(seed)
    steps = [step for _ in range(epochs) for step in _epoch(sets, draws)]
    optimizer = torch.optim.AdamW(
        [
            {"params": classifier.encoder.parameters(), "lr": ENCODER_RATE},
            {"params": [classifier.scale], "lr": SCALE_RATE},
            {"params": [classifier.threshold], "lr": THRESHOLD_RATE},
        ],
        weight_decay=0,
    )
    schedule = get_linear_schedule_with_warmup(optimizer, int(WARMUP_SHARE * len(steps)), len(steps))  # type: ignore[no-untyped-call]
    classifier.train()
    for step in tqdm(steps, desc="Training", unit="step", disable=None):
        _loss(classifier, step).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return classifier.eval()


def _epoch(sets: Mapping[str, Sequence[Example]], draws: random.Random) -> list[list[Example]]:
    """A step holds one set's pairs: across sets, style alone would give a random pair away."""
    steps = []
    for examples in sets.values():
        order = draws.sample(examples, len(examples))
        count = -(-len(order) // PAIRS_A_STEP)
        steps += [order[start::count] for start in range(count)]
    return draws.sample(steps, len(steps))


def _loss(classifier: Classifier, step: list[Example]) -> Tensor:
    """Each intent meets its own code and all the other code of the step. The two classes weigh the same."""
    intents = classifier.embed([example.intent for example in step])
    logits = classifier.logits(intents @ classifier.embed([example.code for example in step]).T)
    is_random = torch.tensor([[not one.is_related_to(other) for other in step] for one in step])
    of_random_pairs = softplus(logits[is_random]).sum() / is_random.sum().clamp(min=1)
    return softplus(-logits.diagonal()).mean() + of_random_pairs
