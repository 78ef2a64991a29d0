"""What a run shows of itself: a progress bar, and at the end its speed and its use of the GPU's memory."""

import math
import sys
import time
from typing import Any

import torch
from tqdm import tqdm
from transformers import TrainerCallback, TrainerControl, TrainerState, TrainingArguments

from reposketch_shared.errors import RepoSketchError

SECONDS_BETWEEN_LOG_LINES = 30


class Progress(TrainerCallback):
    def __init__(self) -> None:
        self._bar = tqdm(disable=True)
        self._step_began = 0, 0.0
        self._steps: list[tuple[int, float]] = []
        """The tokens and the seconds of each."""

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        self._bar = tqdm(
            desc="Training",
            total=state.max_steps,
            initial=state.global_step,
            unit="step",
            disable=not state.is_world_process_zero,
            mininterval=0.1 if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_LINES,
        )

    def on_step_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        self._step_began = state.num_input_tokens_seen, time.perf_counter()

    def on_log(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any) -> None:
        if (loss := state.log_history[-1].get("loss")) is None:
            return
        if not math.isfinite(loss):
            raise RepoSketchError(
                f"The loss is {loss} at step {state.global_step}: lower learning_rate, or avoid fp16."
            )
        tokens, began = self._step_began
        self._steps.append((state.num_input_tokens_seen - tokens, time.perf_counter() - began))
        self._bar.set_postfix(loss=f"{loss:.3f}", refresh=False)
        self._bar.update()

    def on_train_end(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: Any
    ) -> None:
        self._bar.close()
        if state.is_world_process_zero and (steps := self._steps[1:]):  # The first also warms up.
            tokens, seconds = map(sum, zip(*steps, strict=True))
            peak = torch.cuda.max_memory_allocated(args.device) if args.device.type == "cuda" else 0
            memory = f", with at most {peak / 2**30:.1f} GiB in use on a GPU" if peak else ""
            print(f"Trained on {tokens / seconds:,.0f} tokens a second{memory}.", file=sys.stderr)
