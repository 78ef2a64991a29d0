"""What the transformers engine is held against: the library's own `generate`, and the speed of memory."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any

import torch

from reposketch.engines.finding import Checkpoint, find
from reposketch.engines.pytorch.loading import load
from reposketch_shared.conversation import Request
from reposketch_shared.engine_names import EngineName

COPIED_BYTES = 2**30


def yardsticks(name: str, questions: list[Request]) -> dict[str, list[list[float]]]:
    """For each question, the tokens read and written in a second."""
    _, folder = asyncio.run(find(name, EngineName.TRANSFORMERS, print))
    model, tokenizer = load(Checkpoint(name, folder), None, None)
    prompts = [
        torch.tensor(
            [
                tokenizer.encode(
                    str(tokenizer.apply_chat_template(turns, tokenize=False, add_generation_prompt=True))
                )
            ],
            device=model.device,
        )
        for turns in ([asdict(message) for message in request.messages] for request in questions)
    ]
    _generate(model, prompts[0][:, :8], 2)  # to warm up
    runs = [_speeds(model, prompt, questions[0].max_tokens) for prompt in prompts]
    limit = _bytes_a_second(model.device) / _bytes_for_a_token(model, prompts[0])
    return {f"`generate`, {prompts[0].numel():,} tokens": runs, "The memory's limit": [[0, limit]]}


def _speeds(model: Any, prompt: torch.Tensor, tokens: int) -> list[float]:
    reading, again, writing = (_seconds(partial(_generate, model, prompt, n)) for n in (1, 1, tokens))
    return [prompt.numel() / reading, (tokens - 1) / (writing - again)]


def _generate(model: Any, prompt: torch.Tensor, tokens: int) -> None:
    model.generate(
        prompt,
        attention_mask=torch.ones_like(prompt),
        min_new_tokens=tokens,
        max_new_tokens=tokens,
        do_sample=False,
    )


@torch.inference_mode()
def _bytes_for_a_token(model: Any, prompt: torch.Tensor) -> int:
    """Every matrix but the table of embeddings is read once, and so are the prompt's keys and values."""
    matrices = sum(layer.weight.nbytes for layer in model.modules() if isinstance(layer, torch.nn.Linear))
    cache = model(prompt, use_cache=True, logits_to_keep=1).cache
    return matrices + sum(layer.keys.nbytes + layer.values.nbytes for layer in cache.layers)


def _bytes_a_second(device: torch.device) -> float:
    """Those read and those written, in the quickest of some copies."""
    source = torch.randint(256, (COPIED_BYTES,), dtype=torch.uint8, device=device)
    target = torch.empty_like(source)
    return 2 * COPIED_BYTES / min(_seconds(partial(target.copy_, source)) for _ in range(10))


def _seconds(work: Callable[[], object]) -> float:
    wait = torch.accelerator.synchronize if torch.accelerator.is_available() else int
    wait()
    start = time.perf_counter()
    work()
    wait()
    return time.perf_counter() - start
