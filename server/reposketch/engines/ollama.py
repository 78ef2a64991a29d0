"""Ollama's own API. Its OpenAI-compatible one cannot set the window, and cuts a prompt that does not fit."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from http import HTTPStatus

from reposketch.engines.connection import Connection, Json, Refused
from reposketch.engines.dialects import ChatDialect
from reposketch.engines.window import DEFAULT_CONTEXT_TOKENS
from reposketch_shared.conversation import GREEDY
from reposketch_shared.errors import ModelUnusable

OWNER = "library"
"""Of the models that Ollama itself publishes."""
SMALLEST_DEFAULT_WINDOW = 4096


async def window_for(connection: Connection, model: str, given: int | None) -> int | None:
    """The window to ask for. Another kind of server gives None, or refuses."""
    if "version" not in await connection.ask(f"{connection.root}/api/version"):
        return None
    try:
        shown = await connection.ask(f"{connection.root}/api/show", {"model": model})
    except Refused as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND and model in refusal.reason:
            raise ModelUnusable(
                f"Ollama has no model called {model}: run `ollama pull {model}`, or see `ollama list`."
            ) from None
        raise
    facts = shown.get("model_info") or {}
    trained = facts.get(f"{facts.get('general.architecture')}.context_length")
    if not isinstance(trained, int):
        return None
    # A window that differs from the loaded model's makes Ollama load it again.
    running = (await connection.ask(f"{connection.root}/api/ps")).get("models") or []
    loaded = [
        one.get("context_length", 0) for one in running if one.get("name") in (model, f"{model}:latest")
    ]
    in_modelfile = map(int, re.findall(r"(?m)^num_ctx +(\d+)", shown.get("parameters") or ""))
    return min(given or max(DEFAULT_CONTEXT_TOKENS, 0, *loaded, *in_modelfile), trained)


class OllamaDialect(ChatDialect):
    """Translates from OpenAI's form and back. Ollama takes JSON schemas, but no grammar."""

    can_steer = False

    def __init__(self, connection: Connection, model: str, window: int) -> None:
        super().__init__(connection, model)
        self._window = window

    async def stream(self, path: str, body: Json) -> AsyncGenerator[Json]:
        sampling = {name: body.get(name, value) for name, value in asdict(GREEDY).items()}
        # Code repeats itself, and Ollama's default penalises that.
        options = {"num_ctx": self._window, "num_predict": body["max_tokens"], "repeat_penalty": 1.0}
        chat = {
            "model": self._model,
            "messages": body["messages"],
            "options": options | {name: value for name, value in sampling.items() if value is not None},
            "truncate": False,
            "shift": False,
        }
        try:
            async with aclosing(
                self._connection.stream_lines(f"{self._connection.root}/api/chat", chat)
            ) as lines:
                async for line in lines:
                    yield self._chunk(line)
                    if line.get("done"):
                        return
        except Refused as refusal:
            if "memory" not in refusal.reason:
                raise
            raise ModelUnusable(
                f"Ollama cannot hold {self._model} with {self._window:,} tokens of context "
                f"({refusal.reason}): lower --context-tokens, or choose a smaller model."
            ) from None
        # Ollama ends a reply without a word once it has repeated one token thirty times.
        yield {"choices": [{"finish_reason": "length"}]}

    def _chunk(self, line: Json) -> Json:
        read, message = line.get("prompt_eval_count", 0), line.get("message") or {}
        if read >= self._window:  # Releases before 0.12.6 cut it whatever they are told.
            raise Refused(HTTPStatus.BAD_REQUEST, f"the prompt exceeds the context length of {self._window}")
        delta = {"content": message.get("content"), "reasoning": message.get("thinking")}
        return {
            "choices": [{"delta": delta, "finish_reason": line.get("done_reason")}],
            "usage": {"prompt_tokens": read, "completion_tokens": line.get("eval_count")},
        }
