"""Which model the server is to use, and how it reaches the editor's own."""

from typing import Literal

from pydantic import Field

from reposketch_shared.protocol.base import Message, Nothing, Notification, Request

EDITOR_PREFIX = "editor:"
"""Starts the name of a model that the editor provides."""


class Settings(Message):
    model: str = ""
    endpoint: str = ""
    engine: Literal["", "embedded", "transformers", "vllm"] = ""
    engine_args: str = ""
    context_tokens: int | None = Field(default=None, ge=1)
    steer: bool | None = None
    run_checks: bool = True
    repair_seconds: float | None = Field(default=None, ge=0)


class StartOptions(Message):
    """The `initializationOptions`."""

    settings: Settings = Settings()
    is_extension: bool = False
    """The client speaks this protocol. Any other gets standard messages only."""


class Preset(Message):
    name: str
    repository: str
    is_default: bool
    """The first choice for this machine."""


class Presets(Message):
    presets: list[Preset]


class Endpoint(Message):
    url: str


class Key(Message):
    key: str


class ModelName(Message):
    model: str


class EditorModelInfo(Message):
    name: str
    context_tokens: int


class Turn(Message):
    role: Literal["system", "user", "assistant"]
    content: str


class Chat(Message):
    id: int
    model: str
    turns: list[Turn]
    temperature: float


class ChatText(Message):
    id: int
    text: str


class ChatEnd(Message):
    was_cut_off: bool


CONFIGURE = Notification("reposketch/configure", Settings)
KEY = Request("reposketch/key", Endpoint, Key)
DESCRIBE_MODEL = Request("reposketch/describeModel", ModelName, EditorModelInfo)
CHAT = Request("reposketch/chat", Chat, ChatEnd)
CHAT_TEXT = Notification("reposketch/chatText", ChatText)
PRESETS = Request("reposketch/presets", Nothing, Presets)
