"""From the user's choice to a running model."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import replace

from reposketch.engines.choice import ModelChoice, remember, remembered
from reposketch.engines.converted import converted
from reposketch.engines.embedded import open_embedded
from reposketch.engines.endpoint import open_endpoint
from reposketch.engines.finding import find, with_its_base
from reposketch.engines.installed import require
from reposketch.engines.model import Model
from reposketch.engines.pytorch.engine import open_transformers
from reposketch.engines.sizes import STEER_BELOW_CHECKPOINT_BYTES, STEER_BELOW_GGUF_BYTES
from reposketch.engines.vllm_engine import open_vllm
from reposketch_shared.engine_names import EngineName

__all__ = ["ModelChoice", "open_model", "remember", "remembered"]


@asynccontextmanager
async def open_model(choice: ModelChoice, announce: Callable[[str], None]) -> AsyncIterator[Model]:
    """Raises ModelUnusable. `announce` gets whole sentences, now and while the model is in use."""
    if choice.endpoint:
        opening: AbstractAsyncContextManager[Model] = open_endpoint(choice.endpoint, choice, announce)
    else:
        opening = await _local(choice, announce)
    async with opening as model:
        yield model


async def _local(choice: ModelChoice, announce: Callable[[str], None]) -> AbstractAsyncContextManager[Model]:
    engine = choice.engine or EngineName.EMBEDDED
    require(choice)  # before gigabytes are downloaded for it
    entry, path = await find(choice.model, engine, announce)

    def settled(is_small: bool) -> ModelChoice:
        steer = next(wish for wish in (choice.steer, entry.steer, is_small) if wish is not None)
        return replace(choice, steer=steer, context_tokens=choice.context_tokens or entry.context_tokens)

    if entry.as_it_is:
        checkpoint = await with_its_base(entry.repository, path, engine, announce)
        is_small = checkpoint.weight_bytes() < STEER_BELOW_CHECKPOINT_BYTES
        open_checkpoint = open_vllm if engine is EngineName.VLLM else open_transformers
        return open_checkpoint(checkpoint, settled(is_small), announce)
    file = await converted(path, entry.repository, announce) if path.is_dir() else path
    is_small = file.stat().st_size < STEER_BELOW_GGUF_BYTES
    return open_embedded(file, entry.repository, settled(is_small), announce)
