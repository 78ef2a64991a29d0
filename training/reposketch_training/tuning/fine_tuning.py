"""One process's part in a run, from the base model or the last checkpoint to the saved model."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import torch
import transformers

from reposketch_shared.errors import RepoSketchError
from reposketch_training.reports.plots import line_plot
from reposketch_training.tuning.arguments import training_arguments, weights_dtype
from reposketch_training.tuning.checkpoints import load_tokenizer, load_weights, scaled_config
from reposketch_training.tuning.data import Data
from reposketch_training.tuning.encoding import ANY_TASK, Batches, prepare, reply_tokens
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.run_folder import LOSS_PLOT, MODEL, Result, finish, last_checkpoint
from reposketch_training.tuning.trainer import ALL_TASKS, SketchTrainer


def fine_tune(recipe: Recipe, data: Data) -> Result:
    config, tokenizer = scaled_config(recipe), load_tokenizer(recipe.model)
    batches, checkpoint = prepare(data, recipe, tokenizer), last_checkpoint(recipe.out)
    evaluates_on_the_way = bool(batches.held_out and recipe.evaluation_steps)
    arguments = training_arguments(
        recipe,
        eval_on_start=bool(batches.held_out) and not checkpoint,
        eval_strategy="steps" if evaluates_on_the_way else "no",
        eval_steps=recipe.evaluation_steps,
        metric_for_best_model="loss" if recipe.keep == "best" else None,
    )
    if arguments.process_index == 0:
        _announce(batches, checkpoint.name if checkpoint else "")
    transformers.set_seed(recipe.seed)
    with explaining_memory():
        model = load_weights(recipe.model, config, weights_dtype(recipe))
        trainer = SketchTrainer(model, tokenizer, batches, recipe, arguments)
        trainer.train(resume_from_checkpoint=str(checkpoint) if checkpoint else None)
        if batches.held_out and trainer.state.global_step not in trainer.held_out_losses():
            trainer.evaluate()
        trainer.save_model(str(recipe.out / MODEL))
    result = _result(trainer, batches, len(data.repositories))
    if trainer.is_world_process_zero():
        model.config.save_pretrained(recipe.out / MODEL)  # An adapter does not hold its RoPE scaling.
        data.note.save(recipe.out / MODEL)
        (recipe.out / LOSS_PLOT).write_bytes(_loss_plot(trainer, result))
        finish(recipe.out, result)
    trainer.accelerator.wait_for_everyone()
    return result


@contextmanager
def explaining_memory() -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise RepoSketchError(
            "The GPU's memory is full: lower batch_size or max_tokens, or set gradient_checkpointing, "
            "`method: lora` or sharding."
        ) from None


def _announce(batches: Batches, checkpoint: str) -> None:
    lines = [f"Training on {len(batches.training):,} samples."]
    lines += [f"Left out, {reason}: {count:,}." for reason, count in batches.left_out.items()]
    lines += [
        f"One repeated reply has {share:.0%} of the weight of the {task or ANY_TASK} samples, and the model "
        "may learn to give it to everything: if it is trivial, set min_reply_tokens or raise accumulation."
        for task, share in batches.skews.items()
    ]
    lines += [] if batches.held_out else ["No validation sample fits, so no held-out loss is measured."]
    lines += [f"Going on from {checkpoint}."] if checkpoint else []
    print(*lines, sep="\n", file=sys.stderr)


def _result(trainer: SketchTrainer, batches: Batches, repositories: int) -> Result:
    held_out, steps = trainer.held_out_losses(), trainer.state.global_step
    kept_step = trainer.state.best_global_step or steps
    return Result(
        steps=steps,
        kept_step=kept_step,
        repositories=repositories,
        samples=len(batches.training),
        tokens=sum(map(len, batches.training["input_ids"])),
        reply_tokens=reply_tokens(batches.training),
        left_out=batches.left_out,
        held_out_before=held_out.get(0, {}),
        held_out_after=held_out.get(kept_step, {}),
        losses=[entry["loss"] for entry in trainer.state.log_history if "loss" in entry],
    )


def _loss_plot(trainer: SketchTrainer, result: Result) -> bytes:
    series = {
        "training": list(enumerate(result.losses, start=1)),
        "held out": [(step, losses[ALL_TASKS]) for step, losses in trainer.held_out_losses().items()],
    }
    return line_plot("Loss on replies", ("Step", "Loss"), {k: v for k, v in series.items() if v}).svg
