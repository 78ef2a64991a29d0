"""Adds up what a build spends, and ends it at a ceiling."""

from reposketch.engines.model import Listener, Model, ModelWrapper, PromptTooLong, Reply, Usage
from reposketch_shared.conversation import Request
from reposketch_shared.errors import CeilingReached


class MeteredModel(ModelWrapper):
    """No request starts at a ceiling. Those under way finish, since their tokens are paid for."""

    def __init__(self, model: Model, max_tokens: int, max_requests: int) -> None:
        self.usage = Usage()
        super().__init__(model)
        self._max_tokens = max_tokens
        self._max_requests = max_requests
        self._under_way = 0

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        self._check_ceilings()
        self._under_way += 1
        try:
            reply = await self.model.complete(request, listener)
        except PromptTooLong:
            self.usage += Usage(model_calls=1)
            raise
        finally:
            self._under_way -= 1
        self.usage += reply.usage
        return reply

    def _check_ceilings(self) -> None:
        if self.usage.model_calls + self._under_way >= self._max_requests:
            raise _reached(self._max_requests, "requests")
        # Cached tokens cost next to nothing, and steering sends the same prefix over and over.
        spent = self.usage.prompt_tokens - self.usage.cached_prompt_tokens + self.usage.output_tokens
        if spent >= self._max_tokens:
            raise _reached(self._max_tokens, "tokens")


def _reached(ceiling: int, unit: str) -> CeilingReached:
    return CeilingReached(
        f"The build reached its ceiling of {ceiling:,} {unit}: build again to go on, or raise --max-{unit}."
    )
