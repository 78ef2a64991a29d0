"""What the server and its child processes say to each other. The pipeline's events go as they are."""

from dataclasses import dataclass, field
from pathlib import Path

from reposketch.engines.model import Usage
from reposketch.lsp.channel import Question
from reposketch_shared.conversation import GREEDY, Request, Sampling, Task
from reposketch_shared.protocol.models import EditorModelInfo, Settings
from reposketch_shared.protocol.project import ProjectChange
from reposketch_shared.protocol.work import Outcome, Work


@dataclass(frozen=True)
class BufferChanged:
    file: Path
    text: str | None
    """None when it is closed."""


@dataclass(frozen=True)
class Look(Question[ProjectChange | None]):
    root: Path
    has_last: bool
    """The answer then builds on the last one, and is None if nothing has changed."""


@dataclass(frozen=True)
class Do(Question[Outcome]):
    work: Work
    settings: Settings
    profile: str = "default"
    sampling: Sampling = GREEDY


@dataclass(frozen=True)
class EditBuffer(Question[bool]):
    file: Path
    old: str
    new: str


@dataclass(frozen=True)
class Agrees(Question[bool]):
    question: str


@dataclass(frozen=True)
class KeyFor(Question[str | None]):
    """None if the editor keeps no keys, so that the environment's counts."""

    endpoint: str


@dataclass(frozen=True)
class DescribeModel(Question[EditorModelInfo]):
    model: str


@dataclass(frozen=True)
class Converse(Question[bool]):
    """The pieces come as `ChatText`, and the answer says whether the reply was cut off."""

    number: int
    model: str
    request: Request


@dataclass(frozen=True)
class Writes:
    """Said just before a file of the project is written, on disk or in its buffer."""

    path: str
    old: str | None
    new: str | None
    moved_from: str = ""


@dataclass(frozen=True)
class ReplyBegan:
    number: int
    model: str
    task: Task
    path: str
    names: tuple[str, ...]
    prefix: str
    sampling: Sampling


@dataclass(frozen=True)
class ReplyGrew:
    number: int
    text: str


@dataclass(frozen=True)
class ReplyEnded:
    number: int
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class Checked:
    errors: tuple[str, ...]
    """The name of the exception in each run that failed by one."""
