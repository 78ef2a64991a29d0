"""Gathers the chunks of one streamed reply."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass

from reposketch.engines.connection import Broken, Json
from reposketch.engines.model import Listener, Usage
from reposketch_shared import limits
from reposketch_shared.errors import ModelUnusable

# A server may read or think for minutes before its first word, but not between two words.
SHARE_OF_PATIENCE_FOR_A_PAUSE = 1 / 5
FAILED_FINISHES = ("error", "abort")


@dataclass
class Transcript:
    text: str = ""
    reasoning: str = ""
    hidden_reasoning: bool = False
    finish_reason: str | None = None
    usage: Usage | None = None

    @property
    def ran_out(self) -> bool:
        return self.finish_reason in ("length", "max_tokens", "model_length")

    @property
    def complete(self) -> bool:
        return not self.ran_out and self.finish_reason != "content_filter"

    @property
    def reasoned(self) -> bool:
        return bool(self.reasoning) or self.hidden_reasoning or self.text.lstrip().startswith("<think>")

    def add(self, chunk: Json) -> None:
        for choice in chunk.get("choices") or []:
            delta = choice.get("delta") or choice.get("message") or {}
            self.text += delta.get("content") or choice.get("text") or ""
            self.reasoning += delta.get("reasoning_content") or delta.get("reasoning") or ""
            self.finish_reason = choice.get("finish_reason") or self.finish_reason
        if (usage := chunk.get("usage")) and usage.get("prompt_tokens"):
            cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
            self.usage = Usage(1, usage["prompt_tokens"], cached, usage.get("completion_tokens") or 0)
            self.hidden_reasoning = bool(
                (usage.get("completion_tokens_details") or {}).get("reasoning_tokens")
            )
        elif (timings := chunk.get("timings")) and timings.get("predicted_n"):
            cached = timings.get("cache_n", 0)
            self.usage = Usage(1, cached + timings.get("prompt_n", 0), cached, timings["predicted_n"])


class Relay:
    """Tells a listener each piece once, even when a reply has to be asked for again."""

    def __init__(self, listener: Listener | None) -> None:
        self._listener = listener
        self._heard = ""

    def wants_to_stop(self, text: str) -> bool:
        # A second reply that takes another course is kept from the listener, which cannot start over.
        if self._listener is None or len(text) <= len(self._heard) or not text.startswith(self._heard):
            return False
        piece, self._heard = text[len(self._heard) :], text
        return self._listener(piece)


async def gather(chunks: AsyncGenerator[Json], into: Transcript, relay: Relay, patience: float) -> None:
    """Raises TimeoutError if the server falls silent, and Broken if the reply has no proper end."""
    async with aclosing(chunks):
        while (chunk := await _next(chunks, into, patience)) is not None:
            try:
                into.add(chunk)
            except AttributeError, TypeError:
                raise Broken("its answer is not in OpenAI's format") from None
            if len(into.text) + len(into.reasoning) > limits.REPLY_CHARACTERS:
                raise ModelUnusable(
                    f"A reply ran past {limits.REPLY_CHARACTERS:,} characters, so the server ignores the "
                    "token limit: check its settings, or use another model."
                )
            if relay.wants_to_stop(into.text):
                into.finish_reason = "stop"
                return
    if into.finish_reason is None or into.finish_reason in FAILED_FINISHES:
        raise Broken("the reply broke off before its end")


async def _next(chunks: AsyncGenerator[Json], so_far: Transcript, patience: float) -> Json | None:
    async with asyncio.timeout(patience * SHARE_OF_PATIENCE_FOR_A_PAUSE if so_far.text else patience):
        return await anext(chunks, None)
