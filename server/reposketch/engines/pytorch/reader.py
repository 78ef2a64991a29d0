"""Feeds tokens to a model, and keeps its cache for the next prompt that starts alike."""

import copy
import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from transformers import DynamicCache, PreTrainedModel
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from reposketch_shared.diffs import shared_start

# A cancellation is noticed between batches.
CPU_BATCH_TOKENS = 256
GPU_BATCH_TOKENS = 2048


@dataclass
class Reading:
    cache: DynamicCache
    tokens: list[int] = field(default_factory=list)


class Reader:
    def __init__(self, model: PreTrainedModel) -> None:
        self._model = model
        self._batch = CPU_BATCH_TOKENS if model.device.type == "cpu" else GPU_BATCH_TOKENS
        takes_a_count = "logits_to_keep" in inspect.signature(model.forward).parameters
        self._only_last = {"logits_to_keep": 1} if takes_a_count else {}
        layers = DynamicCache(config=model.config).layers
        self._can_rewind = all(type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) for layer in layers)
        self._now = self._blank()
        # A recurrent layer cannot go back, so its state is copied where the last two prompts parted.
        self._bookmark = self._blank()
        self._parting = 0
        self._can_resume = self._can_rewind or self._resumes_rightly()

    def go_to(self, prompt: Sequence[int]) -> int:
        """Says how many of the prompt's tokens need not be read. The last always is, for its logits."""
        shared = shared_start(self._now.tokens, list(prompt[:-1]))
        if self._can_rewind:
            self._now.cache.crop(shared - len(self._now.tokens))
            del self._now.tokens[shared:]
        elif not self._can_resume:
            self._now, self._batch = self._blank(), len(prompt)
        elif shared < len(self._now.tokens):
            marked = self._bookmark.tokens
            is_of_use = len(marked) <= shared and marked == prompt[: len(marked)]
            self._now = copy.deepcopy(self._bookmark) if is_of_use else self._blank()
            self._parting = shared
        return len(self._now.tokens)

    def read_on(self, tokens: Sequence[int]) -> torch.Tensor | None:
        """Reads one more batch of the tokens. After the last, gives the logits of what follows them."""
        start = len(self._now.tokens)
        end = min(start + self._batch, len(tokens))
        if start < self._parting < end:
            end = self._parting
        try:
            logits = self._feed(self._now, tokens[start:end])
        except BaseException:
            self._now, self._parting = self._blank(), 0  # Some layers have taken the batch, and some not.
            raise
        if end == self._parting:
            self._bookmark, self._parting = copy.deepcopy(self._now), 0
        return logits if end == len(tokens) else None

    def _feed(self, reading: Reading, tokens: Sequence[int]) -> torch.Tensor:
        batch = torch.tensor([tokens], device=self._model.device)
        output = self._model(batch, cache=reading.cache, use_cache=True, **self._only_last)
        reading.tokens += tokens
        logits: torch.Tensor = output.logits[0, -1]
        return logits.float().cpu()

    @torch.inference_mode()
    def _resumes_rightly(self) -> bool:
        """Some recurrent layers, such as Mamba's, forget their state when given several tokens at once."""

        def logits_after(*batches: list[int]) -> torch.Tensor:
            reading = self._blank()
            return [self._feed(reading, batch) for batch in batches][-1]

        start, rest = [11, 12, 13, 14, 15, 16], [17, 18]
        right = logits_after(start + rest)
        rounding = (logits_after(start, rest[:1], rest[1:]) - right).abs().max()
        return bool((logits_after(start, rest) - right).abs().max() <= 2 * rounding + 1e-4)

    def _blank(self) -> Reading:
        # Without a config, a layer with a sliding window keeps all its keys, and can be rewound.
        return Reading(DynamicCache(config=None if self._can_rewind else self._model.config))
