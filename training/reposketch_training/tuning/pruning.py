"""Iterative magnitude pruning: set the smallest weights to zero, train a little, and go round again."""

import json
import sys
import time
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from transformers import (
    PreTrainedModel,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)

from reposketch.engines.tuning_note import note_at
from reposketch_shared.errors import BadInput
from reposketch_training.reports.plots import line_plot
from reposketch_training.tuning.arguments import check_machine, training_arguments
from reposketch_training.tuning.checkpoints import load_tokenizer, load_weights, scaled_config
from reposketch_training.tuning.data import Data
from reposketch_training.tuning.encoding import Batches, prepare
from reposketch_training.tuning.export import new_folder
from reposketch_training.tuning.fine_tuning import explaining_memory
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.trainer import ALL_TASKS, SketchTrainer

CHUNK_BYTES = 2**24
FASTEST = 1


@dataclass(frozen=True)
class Round:
    sparsity: int
    """The percentage of each matrix in the layers that is zero."""
    zero_share: float
    """Of all the weights, with the embeddings, which are not pruned."""
    pruned_loss: float
    recovered_loss: float
    file_bytes: int
    compressed_bytes: int
    tokens_a_second: float
    """Read, while the held-out loss is measured."""


class Masks(TrainerCallback):
    """Keeps pruned weights at zero through training."""

    def __init__(self, model: PreTrainedModel) -> None:
        head = model.get_output_embeddings()  # type: ignore[no-untyped-call]
        layers = (
            layer for layer in model.modules() if isinstance(layer, torch.nn.Linear) and layer is not head
        )
        self._pruned = {layer: torch.zeros_like(layer.weight, dtype=torch.bool) for layer in layers}
        if not self._pruned:
            raise BadInput("The model has no linear layer to prune: choose another model.")

    def raise_to(self, percent: int) -> None:
        """Those pruned before are the smallest, so they stay pruned."""
        for layer in self._pruned:
            sizes = layer.weight.detach().abs().flatten()
            smallest = sizes.topk(len(sizes) * percent // 100, largest=False, sorted=False).indices
            self._pruned[layer] = torch.zeros_like(sizes, dtype=torch.bool).index_fill(0, smallest, True)
        self._apply()

    def on_step_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        self._apply()

    def _apply(self) -> None:
        for layer, pruned in self._pruned.items():
            layer.weight.data.masked_fill_(pruned.view_as(layer.weight), 0)


def prune(recipe: Recipe, data: Data, sparsities: Sequence[int]) -> list[Round]:
    """The first round is the model as it is, with no recovery."""
    check_machine(recipe)
    config, tokenizer = scaled_config(recipe), load_tokenizer(recipe.model)
    batches, rounds = prepare(data, recipe, tokenizer), list[Round]()
    if not batches.held_out:
        raise BadInput(
            f"max_tokens: no validation sample is within {recipe.max_tokens:,} tokens. Raise that field."
        )
    stored_as = config.dtype if isinstance(config.dtype, torch.dtype) else torch.float32
    with new_folder(recipe.out) as out, explaining_memory():
        model = load_weights(recipe.model, config, torch.float32).requires_grad_()
        masks = Masks(model)
        for percent in [0, *sparsities]:
            print(f"Sparsity {percent}%.", file=sys.stderr)
            masks.raise_to(percent)
            # Each round draws other samples, and starts the optimizer afresh.
            arguments = training_arguments(
                recipe, output_dir=str(out), save_strategy="no", data_seed=recipe.seed + percent
            )
            trainer = SketchTrainer(model, tokenizer, batches, recipe, arguments)
            trainer.add_callback(masks)
            folder = out / f"sparsity-{percent}"
            rounds.append(_round(percent, trainer, batches, folder, stored_as))
            tokenizer.save_pretrained(folder)
            (note_at(Path(recipe.model)) or data.note).save(folder)
        _write_report(rounds, out)
    return rounds


def _round(percent: int, trainer: SketchTrainer, batches: Batches, folder: Path, dtype: torch.dtype) -> Round:
    loss, speed = _measured(trainer, batches)
    if percent:
        trainer.train()
    model = trainer.accelerator.unwrap_model(trainer.model)
    _cast(model, dtype)
    model.save_pretrained(folder)
    _cast(model, torch.float32)
    files = sorted(folder.glob("*.safetensors"))
    return Round(
        sparsity=percent,
        zero_share=sum(int((weights == 0).sum()) for weights in model.parameters()) / model.num_parameters(),
        pruned_loss=loss,
        recovered_loss=_measured(trainer, batches)[0] if percent else loss,
        file_bytes=sum(file.stat().st_size for file in files),
        compressed_bytes=sum(len(zlib.compress(chunk, FASTEST)) for file in files for chunk in _chunks(file)),
        tokens_a_second=speed,
    )


def _cast(model: PreTrainedModel, dtype: torch.dtype) -> None:
    """`model.to` would also round the frequencies of RoPE."""
    for weights in model.parameters():
        weights.data = weights.data.to(dtype)


def _measured(trainer: SketchTrainer, batches: Batches) -> tuple[float, float]:
    """The held-out loss, and the tokens read in a second."""
    start = time.perf_counter()
    trainer.evaluate()
    seconds = time.perf_counter() - start
    tokens = sum(len(ids) for table in batches.held_out.values() for ids in table["input_ids"])
    return trainer.held_out_losses()[trainer.state.global_step][ALL_TASKS], tokens / seconds


def _chunks(file: Path) -> Iterator[bytes]:
    with file.open("rb") as stream:
        yield from iter(partial(stream.read, CHUNK_BYTES), b"")


def _write_report(rounds: list[Round], out: Path) -> None:
    series = {
        "just pruned": [(each.sparsity, each.pruned_loss) for each in rounds],
        "after recovery": [(each.sparsity, each.recovered_loss) for each in rounds],
    }
    (out / "pruning.svg").write_bytes(
        line_plot("Held-out loss by sparsity", ("Sparsity, %", "Loss"), series).svg
    )
    (out / "pruning.json").write_text(json.dumps([*map(asdict, rounds)], indent=2) + "\n", encoding="utf-8")
