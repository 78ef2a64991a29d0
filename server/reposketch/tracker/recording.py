"""One person's work on one project: who, under which condition, and how it ended."""

import unicodedata
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field

from reposketch.tracker.events import Event

LONGEST_LABEL = 80
SURVEY_ANSWERS = ("Extremely ineffective", "Ineffective", "Moderate", "Effective", "Extremely effective")
"""From 1 to 5."""


def tidy(label: str) -> str:
    """So that the same code, typed twice, is the same participant."""
    return " ".join(unicodedata.normalize("NFC", label).split())


def _checked_label(text: str) -> str:
    if not 0 < len(label := tidy(text)) <= LONGEST_LABEL:
        raise ValueError(f"must have 1 to {LONGEST_LABEL} characters")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in label):
        raise ValueError("must have no control characters")
    return label


Label = Annotated[str, AfterValidator(_checked_label)]
Count = Annotated[int, Field(ge=0, le=10**12)]


class Tokens(BaseModel):
    """The code's tokens, by who put them there."""

    generated: Count = 0
    written: Count = 0
    earlier: Count = 0
    """They were there when the recording began."""

    @property
    def total(self) -> int:
        return self.generated + self.written + self.earlier


class Statistics(BaseModel):
    directories: Count
    files: Count
    lines: Count
    classes: Count
    functions: Count
    pylint: float | None = Field(ge=0, le=10)


class TrialKey(NamedTuple):
    study: str
    project: str
    condition: str
    participant: str


class Recording(BaseModel):
    kind: Literal["recording"] = "recording"
    id: str = Field(pattern=r"^[0-9a-f]{32}$")
    study: Label
    participant: Label
    project: Label
    condition: Label
    generation: bool = True
    simulated: bool = False
    started: AwareDatetime
    """Only for ordering and display. No duration comes from the wall clock."""
    tokens: Tokens = Tokens()
    ended: bool = False
    completed: bool = False
    """Whether the person says that the project is done."""
    survey: int | None = Field(default=None, ge=1, le=len(SURVEY_ANSWERS))
    statistics: Statistics | None = None
    grades: dict[Label, Annotated[float, Field(ge=0, le=100)]] = {}
    """By proctor."""

    @property
    def trial(self) -> TrialKey:
        return TrialKey(self.study, self.project, self.condition, self.participant)


@dataclass
class Log:
    recording: Recording
    events: list[Event]


def merged(known: Log, other: Log) -> Log:
    """Of two copies of a recording the later one stands, with the grades of both."""
    later = max(known, other, key=lambda log: (len(log.events), log.recording.ended))
    grades = other.recording.grades | known.recording.grades
    return Log(later.recording.model_copy(update={"grades": grades}), later.events)
