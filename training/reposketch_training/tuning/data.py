"""The samples that a recipe names, checked before any model is loaded."""

import hashlib
import random
from dataclasses import dataclass

from reposketch.engines.tuning_note import TuningNote
from reposketch_shared.errors import BadInput
from reposketch_training.datasets.json_lines import read_rows
from reposketch_training.datasets.samples import TRAIN, VALIDATION, Sample
from reposketch_training.tuning.recipe import Recipe


@dataclass(frozen=True)
class Data:
    training: list[Sample]
    validation: list[Sample]

    @property
    def repositories(self) -> set[str]:
        return {sample.repository for sample in self.training} - {""}

    @property
    def note(self) -> TuningNote:
        windows = [sample.context_tokens for sample in self.training if sample.context_tokens]
        return TuningNote(profile=self.training[0].profile, context_tokens=max(windows, default=None))

    @property
    def digest(self) -> str:
        whole = hashlib.sha256()
        for sample in (*self.training, *self.validation):
            whole.update(sample.model_dump_json().encode())
        return whole.hexdigest()


def read_data(recipe: Recipe) -> Data:
    """`recipe.data` is a folder from `reposketch dataset`, or one file of training samples."""
    is_folder = recipe.data.is_dir()
    file, held_out = (
        recipe.data / f"{TRAIN}.jsonl" if is_folder else recipe.data,
        recipe.data / f"{VALIDATION}.jsonl",
    )
    data = Data(
        list(read_rows(file, Sample)), list(read_rows(held_out, Sample)) if held_out.is_file() else []
    )
    if not data.training:
        raise BadInput(
            f"{file} holds no sample: make it from more repositories, or lower --validation-share."
        )
    if len({sample.profile for sample in (*data.training, *data.validation)}) > 1:
        raise BadInput(f"{recipe.data} mixes prompt profiles, and a build uses only one: keep one of them.")
    if leaked := data.repositories & {sample.repository for sample in data.validation}:
        raise BadInput(
            f"{held_out} holds {min(leaked)}, which is trained on: remove it from one of the files."
        )
    for field in ("repeat", "min_reply_tokens"):
        if unknown := getattr(recipe, field).keys() - {sample.task for sample in data.training}:
            raise BadInput(f"{field}: no sample in {file} has the task {min(unknown)}. Correct that field.")
    return _first_repositories(data, recipe.repositories, recipe.seed) if recipe.repositories else data


def _first_repositories(data: Data, count: int, seed: int) -> Data:
    """In one seeded order, so that each larger set holds the smaller ones."""
    names = sorted(data.repositories)
    if count > len(names):
        raise BadInput(f"repositories: the training data has {len(names)}, not {count}. Ask for fewer.")
    random.Random(seed).shuffle(names)
    chosen = set(names[:count])
    return Data([sample for sample in data.training if sample.repository in chosen], data.validation)
