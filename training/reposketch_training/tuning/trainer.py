"""TRL's trainer, with a held-out loss by token, a progress bar, and checkpoints marked when whole."""

from functools import partial
from pathlib import Path
from typing import Any

import torch
from peft import PeftModel
from transformers import PreTrainedModel, PreTrainedTokenizerBase, PrinterCallback
from transformers.utils.logging import disable_progress_bar
from trl.trainer.sft_config import SFTConfig
from trl.trainer.sft_trainer import SFTTrainer

from reposketch_training.tuning.arguments import lora_config
from reposketch_training.tuning.encoding import IGNORED, Batches, reply_tokens
from reposketch_training.tuning.progress import Progress
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.run_folder import WHOLE

ALL_TASKS = "all"


class SketchTrainer(SFTTrainer):
    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        batches: Batches,
        recipe: Recipe,
        arguments: SFTConfig,
    ) -> None:
        super().__init__(
            model,
            arguments,
            train_dataset=batches.training,
            eval_dataset=batches.held_out or None,
            processing_class=tokenizer,
            peft_config=lora_config(recipe),
            callbacks=[Progress()],
        )
        self.remove_callback(PrinterCallback)
        # Downloads are over, and a bar for each checkpoint would break up ours.
        disable_progress_bar()  # type: ignore[no-untyped-call]
        self._held_out = batches.held_out
        # Set this late, it does not tie save_steps to evaluation_steps: a new best is saved at once instead.
        self.args.load_best_model_at_end = recipe.keep == "best"
        if isinstance(self.model, PeftModel):
            # Otherwise each save asks the hub whether the base model's vocabulary has changed.
            saving = partial(self.model.save_pretrained, save_embedding_layers=False)
            self.model.save_pretrained = saving  # type: ignore[method-assign]

    def held_out_losses(self) -> dict[int, dict[str, float]]:
        """At each step that was evaluated, the mean loss for a reply's token: by task, and over all."""
        totals: dict[int, dict[str, float]] = {}
        for entry in self.state.log_history:
            for task, table in self._held_out.items():
                if (loss := entry.get(f"eval_{task}_loss")) is not None:
                    totals.setdefault(int(entry["step"]), {})[task] = loss * len(table)
        tokens = {task: reply_tokens(table) for task, table in self._held_out.items()}
        return {
            step: {ALL_TASKS: sum(sums.values()) / sum(tokens.values())}
            | {t: sums[t] / tokens[t] for t in sums}
            for step, sums in totals.items()
        }

    def prediction_step(self, model: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        """A sample's summed loss. With its mean, an empty file would count as much as a long one."""
        loss, _, _ = super().prediction_step(model, inputs, prediction_loss_only=True)
        return loss * (inputs["labels"] != IGNORED).sum().to(loss.device), None, None

    def compute_loss(
        self, model: Any, inputs: Any, return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        """Without a GPU, TRL scores the prompt's tokens too, only to ignore them."""
        if not self.args.use_cpu:
            return super().compute_loss(model, inputs, return_outputs, num_items_in_batch)  # type: ignore[no-untyped-call]
        targets = inputs["labels"][:, 1:]
        kept = (targets != IGNORED).any(dim=0).nonzero()[:, 0]
        logits = model(
            inputs["input_ids"], inputs["attention_mask"], logits_to_keep=kept, use_cache=False
        ).logits
        total = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1).float(), targets[:, kept].flatten(), reduction="sum"
        )
        if num_items_in_batch is None:
            return total / (targets != IGNORED).sum()
        # The count is of all processes, whose gradients are then averaged.
        return total * self.accelerator.num_processes / num_items_in_batch

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        loss = self.held_out_losses()[self.state.global_step][ALL_TASKS]
        is_best = super()._determine_best_metric({"eval_loss": loss}, trial)
        self.control.should_save |= is_best
        return is_best

    def _save_checkpoint(self, model: Any, trial: Any) -> None:
        super()._save_checkpoint(model, trial)  # type: ignore[no-untyped-call]
        self.accelerator.wait_for_everyone()
        if self.is_world_process_zero():
            Path(str(self.args.output_dir), f"checkpoint-{self.state.global_step}", WHOLE).touch()
