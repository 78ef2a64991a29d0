"""Ollama's own API. Its OpenAI-compatible one cannot set the window, and cuts a prompt that does not fit."""

import re
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import asdict
from functools import partial
from http import HTTPStatus

from reposketch.engines.connection import Broken, Connection, Json, Refused
from reposketch.engines.dialects import ChatDialect
from reposketch.engines.guiding import END, Guide, Piece
from reposketch.engines.model import Abilities
from reposketch.engines.sizes import has_few_parameters
from reposketch.engines.window import DEFAULT_CONTEXT_TOKENS
from reposketch_shared.conversation import GREEDY, Request
from reposketch_shared.errors import ModelUnusable

OWNER = "library"
"""Of the models that Ollama itself publishes."""
SMALLEST_DEFAULT_WINDOW = 4096
MOST_RIVALS = 20
"""Of a token, that Ollama will name."""
AS_IT_IS = {"raw": True, "think": False}


async def abilities_of(connection: Connection, model: str, given_window: int | None) -> Abilities | None:
    """With the window to ask for. Another kind of server gives None, or refuses."""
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
    window = min(given_window or max(DEFAULT_CONTEXT_TOKENS, 0, *loaded, *in_modelfile), trained)
    return Abilities(window, steered=has_few_parameters(facts.get("general.parameter_count")))


class OllamaDialect(ChatDialect):
    """Translates from OpenAI's form and back. Ollama takes no grammar, so a `Guide` follows it here."""

    def __init__(self, connection: Connection, model: str, window: int) -> None:
        super().__init__(connection, model)
        self._window = window
        self._names_rivals = False

    async def phrase(self, request: Request) -> tuple[str, Json]:
        body = {
            "messages": [asdict(message) for message in request.messages],
            "max_tokens": request.max_tokens,
            "prefix": request.prefix,
            "grammar": request.grammar,
        }
        return "", {name: value for name, value in body.items() if value} | asdict(request.sampling)

    async def stream(self, path: str, body: Json) -> AsyncGenerator[Json]:
        async with aclosing(self._guided(body) if "grammar" in body else self._free(body)) as chunks:
            async for chunk in chunks:
                yield chunk
                if chunk["choices"][0]["finish_reason"]:
                    return
        # Ollama ends a reply without a word once it has repeated one token thirty times.
        yield _chunk("", "length")

    async def _free(self, body: Json) -> AsyncGenerator[Json]:
        if "prefix" in body:
            lines = self._lines("generate", body, {"prompt": await self._prompt(body), **AS_IT_IS})
        else:
            lines = self._lines("chat", body, {"messages": body["messages"]})
        async with aclosing(lines):
            async for line in lines:
                said = line.get("message") or {"content": line.get("response")}
                chunk = _chunk(said.get("content"), line.get("done_reason"), said.get("thinking"))
                read, written = line.get("prompt_eval_count"), line.get("eval_count")
                yield chunk | {"usage": {"prompt_tokens": read, "completion_tokens": written}}

    async def _guided(self, body: Json) -> AsyncGenerator[Json]:
        try:
            guide = Guide(body["grammar"], body.get("temperature", 0), body.get("seed"))
        except ValueError as error:
            raise Refused(HTTPStatus.BAD_REQUEST, f"the grammar cannot be read: {error}") from None
        go_on = partial(self._pieces, body, await self._prompt(body))
        async with aclosing(guide.reply(go_on, body["max_tokens"])) as texts:
            async for text in texts:
                yield _chunk(text, "stop" if text == END else None)

    async def _pieces(self, body: Json, prompt: str, written: str, limit: int) -> AsyncGenerator[Piece]:
        fields = {"prompt": prompt + written, "logprobs": True, "top_logprobs": MOST_RIVALS, **AS_IT_IS}
        async with aclosing(self._lines("generate", body | {"max_tokens": limit}, fields)) as lines:
            async for line in lines:
                if text := line.get("response"):
                    self._names_rivals |= "logprobs" in line
                    if not self._names_rivals:  # Releases before 0.12.11.
                        raise Broken("it does not name the likeliest tokens")
                    rivals = (line.get("logprobs") or [{}])[0].get("top_logprobs") or []
                    yield Piece(text, {rival["token"]: rival["logprob"] for rival in rivals})
                if line.get("done_reason") == "stop":
                    yield Piece(END)

    async def _prompt(self, body: Json) -> str:
        """Many of its templates close an assistant's message, so a prefix is added after the template."""
        fields = {"messages": body["messages"], "think": False, "_debug_render_only": True}
        lines = [line async for line in self._lines("chat", body | {"max_tokens": 1}, fields)]
        for line in lines:
            if prompt := (line.get("_debug_info") or {}).get("rendered_template"):
                return f"{prompt}{body.get('prefix', '')}"
        raise Broken("it does not show the prompt that it makes of a conversation")

    async def _lines(self, action: str, body: Json, fields: Json) -> AsyncGenerator[Json]:
        sampling = {name: body.get(name, value) for name, value in asdict(GREEDY).items()}
        # Code repeats itself, and Ollama's default penalises that.
        options = {"num_ctx": self._window, "num_predict": body["max_tokens"], "repeat_penalty": 1.0}
        options |= {name: value for name, value in sampling.items() if value is not None}
        whole = {"model": self._model, "options": options, "truncate": False, "shift": False, **fields}
        try:
            async with aclosing(
                self._connection.stream_lines(f"{self._connection.root}/api/{action}", whole)
            ) as lines:
                async for line in lines:
                    # Releases before 0.12.6 cut a prompt whatever they are told.
                    if line.get("prompt_eval_count", 0) >= self._window:
                        reason = f"the prompt exceeds the context length of {self._window}"
                        raise Refused(HTTPStatus.BAD_REQUEST, reason)
                    yield line
        except Refused as refusal:
            if "memory" not in refusal.reason:
                raise
            raise ModelUnusable(
                f"Ollama cannot hold {self._model} with {self._window:,} tokens of context "
                f"({refusal.reason}): lower --context-tokens, or choose a smaller model."
            ) from None


def _chunk(text: str | None, finish_reason: str | None, reasoning: str | None = None) -> Json:
    return {"choices": [{"delta": {"content": text, "reasoning": reasoning}, "finish_reason": finish_reason}]}
