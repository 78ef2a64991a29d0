"""The one interface between the pipeline and any language model."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from reposketch_shared.conversation import Request


@dataclass(frozen=True)
class Abilities:
    context_tokens: int
    steered: bool = False
    """The engine takes a grammar and a reply prefix, and the model is better off with them."""
    concurrency: int = 1
    """How many requests at once the engine gains from."""


@dataclass(frozen=True)
class Usage:
    model_calls: int = 0
    prompt_tokens: int = 0
    cached_prompt_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.model_calls + other.model_calls,
            self.prompt_tokens + other.prompt_tokens,
            self.cached_prompt_tokens + other.cached_prompt_tokens,
            self.output_tokens + other.output_tokens,
        )


@dataclass(frozen=True)
class Reply:
    text: str
    """What follows the request's prefix, without reasoning that came in a field of its own."""
    complete: bool
    """False when the reply ran into its token limit."""
    usage: Usage


Listener = Callable[[str], bool]
"""Gets each piece of a reply as it is written, and returns True to end the reply there, as complete."""


class PromptTooLong(Exception):
    """The server refused or cut a prompt. `abilities` now holds the smaller window: fit it and ask again."""


class Model(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def abilities(self) -> Abilities: ...

    async def count_tokens(self, text: str) -> int:
        """Exact where the engine can count, otherwise an estimate that errs high."""

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        """Raises ModelUnusable or PromptTooLong. Cancelling the call stops the model."""


@dataclass(eq=False)
class ModelWrapper:
    """Passes on all but `complete`, which a subclass supplies."""

    model: Model

    @property
    def name(self) -> str:
        return self.model.name

    @property
    def abilities(self) -> Abilities:
        return self.model.abilities

    async def count_tokens(self, text: str) -> int:
        return await self.model.count_tokens(text)
