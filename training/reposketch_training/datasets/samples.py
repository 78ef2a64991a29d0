"""The rows that `dataset` writes and `train` reads."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel, PositiveInt, field_validator, model_validator

from reposketch.engines.tuning_note import TrainedProfile
from reposketch_shared.conversation import Message

TRAIN, VALIDATION = "train", "validation"


class Sample(BaseModel, frozen=True):
    """Only the messages are needed, so any chat data can be trained on."""

    messages: tuple[Message, ...]
    repository: str = ""
    task: str = ""
    path: str = ""
    names: tuple[str, ...] = ()
    profile: TrainedProfile = "default"
    context_tokens: PositiveInt | None = None
    """The window that the prompt was fitted to."""
    fitted: bool = False
    """Whether the prompt lost sections to fit."""
    prompt_tokens: int = 0
    reply_tokens: int = 0

    @field_validator("messages")
    @classmethod
    def _is_a_conversation(cls, messages: tuple[Message, ...]) -> tuple[Message, ...]:
        roles = [message.role for message in messages]
        turns = roles[roles[:1] == ["system"] :]
        if not turns or turns != ["user", "assistant"] * (len(turns) // 2):
            raise ValueError("the user and the assistant must take turns, and the assistant must end")
        return messages

    @model_validator(mode="after")
    def _has_replies(self) -> Self:
        if not all(message.content.strip() for message in self.messages if message.role == "assistant"):
            raise ValueError("a reply is empty")
        return self


@dataclass(frozen=True)
class Dropped:
    unit: Literal["repository", "file", "sample"]
    reason: str
    """One of a few fixed phrases, so that they can be counted."""
    repository: str
    path: str = ""
    detail: str = ""


class Unusable(Exception):
    """A repository gives no samples. The run goes on."""

    def __init__(self, reason: str, detail: str = "") -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail
