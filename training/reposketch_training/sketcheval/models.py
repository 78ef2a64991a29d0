"""One model for a whole run, so that it is loaded once and its engine keeps what it has read."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from reposketch.engines.choice import ModelChoice
from reposketch.engines.model import Listener, Model, ModelWrapper, Reply
from reposketch.engines.replay import PREFIX, ReplayModel
from reposketch.pipeline.opening import opened
from reposketch_shared.conversation import Request
from reposketch_shared.errors import ModelUnusable
from reposketch_shared.events import Emit
from reposketch_training.sketcheval.steered_replay import SteeredReplay


class CannotStart(ModelUnusable):
    """It ends the run, as every case would fail alike."""


class EngineFailed(ModelUnusable):
    """Unlike a model's poor answer, this is no result."""


class SharedModel:
    def __init__(self, choice: ModelChoice, emit: Emit) -> None:
        self._choice = choice
        self._emit = emit
        self._exits = AsyncExitStack()
        self._model: Model | None = None

    @asynccontextmanager
    async def opened(self, task: Path) -> AsyncIterator[Model]:
        """`{task}` in the replay model's name stands for this folder."""
        name, choice = self._choice.model or "", self._choice
        try:
            if name.startswith(PREFIX):
                folder = Path(name.removeprefix(PREFIX).replace("{task}", str(task)))
                self._model = (SteeredReplay if choice.steer else ReplayModel)(folder, choice.context_tokens)
            self._model = self._model or await self._exits.enter_async_context(opened(choice, self._emit))
        except ModelUnusable as error:
            raise CannotStart(str(error)) from error
        yield _Watched(self._model)

    async def aclose(self) -> None:
        """The next case that asks starts it again."""
        self._model = None
        await self._exits.aclose()


class _Watched(ModelWrapper):
    async def count_tokens(self, text: str) -> int:
        try:
            return await self.model.count_tokens(text)
        except ModelUnusable as error:
            raise EngineFailed(str(error)) from error

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        try:
            return await self.model.complete(request, listener)
        except ModelUnusable as error:
            raise EngineFailed(str(error)) from error
