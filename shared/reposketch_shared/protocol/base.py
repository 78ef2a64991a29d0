"""How a message and a method are declared."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel


class Message(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        json_schema_serialization_defaults_required=True,
        defer_build=True,  # for a quick start
    )


class Nothing(Message):
    pass


@dataclass(frozen=True)
class Notification[Params: Message]:
    name: str
    params: type[Params]


@dataclass(frozen=True)
class Request[Params: Message, Result: Message]:
    name: str
    params: type[Params]
    result: type[Result]
