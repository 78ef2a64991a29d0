"""From what a front end was told about the model to a running one."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from reposketch.engines.choice import ModelChoice, origin_of, with_remembered
from reposketch.engines.model import Model
from reposketch.engines.replay import PREFIX, ReplayModel
from reposketch_shared.events import Emit, Notice


@asynccontextmanager
async def opened(given: ModelChoice, emit: Emit) -> AsyncIterator[Model]:
    """A choice that names neither a model nor an endpoint takes the remembered one."""
    choice = with_remembered(given)
    if origin := origin_of(choice, given):
        emit(Notice(origin))
    if choice.model and choice.model.startswith(PREFIX):
        emit(Notice("Using the replay model, which is for tests and benchmarks only."))
        yield ReplayModel(Path(choice.model.removeprefix(PREFIX)), choice.context_tokens, choice.concurrency)
        return
    from reposketch.engines.launch import open_model  # The client takes half a second to import.

    async with open_model(choice, lambda message: emit(Notice(message))) as model:
        yield model
