"""How a request is put to each kind of server."""

import math
from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import asdict
from typing import Any, ClassVar

from reposketch.engines.connection import Broken, Connection, Json
from reposketch_shared.conversation import GREEDY, Request

# Code and English run to about four bytes a token, Chinese to three or more.
FEWEST_BYTES_A_TOKEN = 3
REMEMBERED_COUNTS = 4096


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / FEWEST_BYTES_A_TOKEN)


class ChatDialect:
    """OpenAI's chat API. It has no way to steer, so a prefix and a grammar go in vLLM's fields."""

    can_steer: bool | None = None
    """None if only a trial can tell."""

    def __init__(self, connection: Connection, model: str) -> None:
        self._connection = connection
        self._model = model

    async def phrase(self, request: Request) -> tuple[str, Json]:
        """The path to post to, and the body."""
        body = {"messages": _messages(request), **_common_fields(request)}
        if request.prefix:
            body["messages"].append({"role": "assistant", "content": request.prefix})
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        if request.grammar:
            body["structured_outputs"] = {"grammar": request.grammar}
        return "/chat/completions", body

    def stream(self, path: str, body: Json) -> AsyncGenerator[Json]:
        return self._connection.stream(path, {"model": self._model, **body})

    async def count_tokens(self, text: str) -> int:
        return estimate_tokens(text)


class TemplateDialect(ChatDialect, ABC):
    """For a server that counts tokens, and shows what its chat template makes of a conversation."""

    can_steer = True
    own_fields: ClassVar[Json]

    def __init__(self, connection: Connection, model: str) -> None:
        super().__init__(connection, model)
        self._counts: dict[str, int] = {}

    async def phrase(self, request: Request) -> tuple[str, Json]:
        body = _common_fields(request) | self.own_fields
        if not request.prefix and not request.grammar:
            return "/chat/completions", body | {"messages": _messages(request)}

        # A chat template may trim a message, so the prefix is added to the finished prompt.
        chat = {"messages": _messages(request), "chat_template_kwargs": {"enable_thinking": False}}
        body["prompt"] = await self._rendered(chat) + request.prefix
        return "/completions", body | (self._constraint(request.grammar) if request.grammar else {})

    async def count_tokens(self, text: str) -> int:
        if text not in self._counts:
            tokens = await self._tokens(text)
            if len(self._counts) >= REMEMBERED_COUNTS:
                self._counts.clear()
            self._counts[text] = len(tokens)
        return self._counts[text]

    async def _ask(self, path: str, body: Json, field: str) -> Any:
        answer = await self._connection.ask(f"{self._connection.root}/{path}", {"model": self._model, **body})
        if field not in answer:
            raise Broken(f"its answer to /{path} has no {field}")
        return answer[field]

    @abstractmethod
    async def _rendered(self, chat: Json) -> str: ...

    @abstractmethod
    async def _tokens(self, text: str) -> list[int]: ...

    @abstractmethod
    def _constraint(self, grammar: str) -> Json: ...


class LlamaCppDialect(TemplateDialect):
    """llama.cpp's server, embedded or not."""

    own_fields: ClassVar[Json] = {
        "cache_prompt": True,
        "timings_per_token": True,  # a reply that is ended early gets no usage chunk
        "return_progress": True,  # a long prompt is not taken for a stall
    }

    async def _rendered(self, chat: Json) -> str:
        return str(await self._ask("apply-template", chat, "prompt"))

    async def _tokens(self, text: str) -> list[int]:
        return list(await self._ask("tokenize", {"content": text}, "tokens"))

    def _constraint(self, grammar: str) -> Json:
        return {"grammar": grammar}


class VllmDialect(TemplateDialect):
    own_fields: ClassVar[Json] = {
        "stream_options": {"include_usage": True, "continuous_usage_stats": True},
        "add_special_tokens": False,  # the chat template has added them
        "repetition_penalty": 1.0,  # vLLM would take the model's own, and code repeats itself
    }

    async def _rendered(self, chat: Json) -> str:
        tokens = await self._ask("tokenize", chat, "tokens")
        return str(await self._ask("detokenize", {"tokens": tokens}, "prompt"))

    async def _tokens(self, text: str) -> list[int]:
        return list(await self._ask("tokenize", {"prompt": text, "add_special_tokens": False}, "tokens"))

    def _constraint(self, grammar: str) -> Json:
        return {"structured_outputs": {"grammar": grammar}}


def _messages(request: Request) -> list[Json]:
    return [asdict(message) for message in request.messages]


def _common_fields(request: Request) -> Json:
    changed = {
        name: value for name, value in asdict(request.sampling).items() if value != getattr(GREEDY, name)
    }
    return {
        "max_tokens": request.max_tokens,
        "temperature": request.sampling.temperature,
        "stream": True,
        "stream_options": {"include_usage": True},
        **changed,
    }
