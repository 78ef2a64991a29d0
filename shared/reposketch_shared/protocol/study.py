"""How the extension runs a recording, and what it forwards while one is on."""

from typing import Literal

from pydantic import Field

from reposketch_shared.protocol.base import Message, Nothing, Notification, Request


class StudyPath(Message):
    path: str


class ConditionView(Message):
    name: str
    description: str
    endpoint: str


class AssignmentView(Message):
    participant: str
    project: str
    condition: str


class StudyView(Message):
    name: str
    projects: list[str]
    conditions: list[ConditionView]
    assignments: list[AssignmentView]


class StudyStart(Message):
    root: str
    participant: str
    project: str
    study_file: str = ""
    """Without one, a person records their own work under their own settings."""
    condition: str = ""
    consents: bool = False
    confirmed_endpoint: str = ""


class StudyState(Message):
    phase: Literal["off", "recording", "paused"] = "off"
    root: str = ""
    participant: str = ""
    project: str = ""
    condition: str = ""
    generation: bool = True
    model: str = ""
    """The condition's model or endpoint, if it names one."""


class StudyPause(Message):
    is_paused: bool


class StudyEnd(Message):
    completed: bool
    survey: int | None = Field(default=None, ge=1, le=5)


class StudySignal(Message):
    kind: Literal["edit", "activity", "focus", "blur"]
    age_ms: float = Field(ge=0, allow_inf_nan=False)
    """How long before the batch was sent, so that the two sides need no common clock."""


class RunOutput(Message):
    """A piece of what one of the person's runs has shown. The server reads it and does not keep it."""

    run: str
    place: Literal["terminal", "task", "debug"]
    command: str = ""
    text: str = ""
    stopped_at: str = ""
    """The exception at which a debugger stopped. The text is then its message."""
    is_over: bool = False


class Observed(Message):
    signals: list[StudySignal] = []
    outputs: list[RunOutput] = []


class StudyPage(Message):
    html: str


class Participants(Message):
    codes: list[str]


class Participant(Message):
    code: str


class StudyExport(Message):
    code: str
    folder: str


READ_STUDY = Request("reposketch/study/read", StudyPath, StudyView)
START = Request("reposketch/study/start", StudyStart, Nothing)
REOPEN = Request("reposketch/study/reopen", Nothing, Nothing)
PAUSE = Request("reposketch/study/pause", StudyPause, Nothing)
END = Request("reposketch/study/end", StudyEnd, Nothing)
DASHBOARD = Request("reposketch/study/dashboard", Nothing, StudyPage)
PARTICIPANTS = Request("reposketch/study/participants", Nothing, Participants)
EXPORT = Request("reposketch/study/export", StudyExport, StudyPath)
DELETE = Request("reposketch/study/delete", Participant, Nothing)
STATE = Notification("reposketch/study/state", StudyState)
OBSERVED = Notification("reposketch/study/observed", Observed)
