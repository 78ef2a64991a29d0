"""What a recording is made of. No event has a field for source text, terminal text, a prompt or a path."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from reposketch_shared.conversation import Sampling

LONGEST_RECORDING_MS = 10**12
Moment = Annotated[int, Field(ge=0, le=LONGEST_RECORDING_MS)]
"""Milliseconds since the recording began, on a clock that cannot be set."""

SignalKind = Literal["resume", "pause", "focus", "blur", "edit", "activity", "tick"]
ErrorName = Literal["ImportError", "ModuleNotFoundError", "FileNotFoundError"]
Source = Literal["terminal", "task", "debug", "test", "check"]
"""A check is RepoSketch's own run, and the rest are the person's."""
RequestLayer = Literal["tree", "sketches", "bodies", "repair"]
Outcome = Literal["accepted", "proposed", "unchanged", "cancelled", "failed"]
Decision = Literal["accepted", "rejected", "edited"]


@dataclass(slots=True)
class Signal:
    """An edit is a person's change to a file, activity any other sign of them, and a tick a sign of the
    machine alone. A recording begins with a resume and ends with a pause."""

    at: Moment
    kind: SignalKind


@dataclass(slots=True)
class Asked:
    at: Moment
    request: int
    layer: RequestLayer
    model: str
    profile: str
    sampling: Sampling
    kind: Literal["asked"] = "asked"


@dataclass(slots=True)
class Answered:
    """What is written straight into the files is accepted."""

    at: Moment
    request: int
    outcome: Outcome
    kind: Literal["answered"] = "answered"


@dataclass(slots=True)
class Decided:
    at: Moment
    request: int
    decision: Decision
    kind: Literal["decided"] = "decided"


@dataclass(slots=True)
class Raised:
    at: Moment
    error: ErrorName
    source: Source
    kind: Literal["raised"] = "raised"


Event = Signal | Asked | Answered | Decided | Raised
EVENT = TypeAdapter[Event](Annotated[Event, Field(discriminator="kind")])
