"""What an editor asks the server to do, and what it hears while that is done."""

from enum import StrEnum

from reposketch_shared.protocol.base import Message, Nothing, Notification, Request

RUN_COMMAND = "reposketch.run"
"""Takes one `Work`, so that a lens can start it in any editor."""
SHOW_COMMAND = "reposketch.show"
"""Takes one `Place`."""


class Action(StrEnum):
    TREE = "tree"
    SKETCH = "sketch"
    """One file, or all of them."""
    FILL = "fill"
    """One function or one file."""
    BUILD = "build"
    RESKETCH = "resketch"
    """A file's sketch, or the repository's, once more."""
    REGENERATE = "regenerate"
    REPAIR = "repair"
    FIX = "fix"
    CHECK = "check"
    ACCEPT = "accept"
    REJECT = "reject"
    UNDO = "undo"
    ADOPT = "adopt"


class Work(Message):
    root: str
    """The project's folder."""
    action: Action
    path: str = ""
    name: str = ""
    """Of a function, or the kind of a proposal."""
    text: str = ""
    """An instruction or a symptom."""
    needs_text: bool = False
    """The editor is to ask the user for the text first."""
    install: list[str] = []
    """Packages that the user has agreed to."""


class Offer(Message):
    title: str
    work: Work


class Place(Message):
    root: str
    path: str
    name: str = ""
    line: int = 1
    """From 1, as are all lines here. It counts where there is no name."""


class Remedy(StrEnum):
    NONE = "none"
    CHOOSE_MODEL = "choose model"
    SET_KEY = "set key"
    RETRY = "retry"
    RESTART = "restart"
    """A process has crashed. The server has then already tried once more."""
    SHOW_LOG = "show log"


class Ending(StrEnum):
    DONE = "done"
    WANTING = "wanting"
    """It was done, and a check fails or could not be run."""
    CANCELLED = "cancelled"
    ERROR = "error"


class Outcome(Message):
    ending: Ending
    message: str
    remedy: Remedy = Remedy.NONE
    next: Offer | None = None
    show: str = ""
    """The path that the user should look over."""
    proposal: str = ""
    """The kind of the proposal that now waits."""


class Activity(Message):
    is_busy: bool = False
    title: str = ""
    step: str = ""
    percent: int | None = None
    model: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0


class Writing(Message):
    """A piece of a reply. Replies that overlap are sent one after the other."""

    place: Place
    heading: str = ""
    """Only with the first piece."""
    text: str = ""
    is_over: bool = False


RUN = Request("reposketch/run", Work, Outcome)
CANCEL = Notification("reposketch/cancel", Nothing)
ACTIVITY = Notification("reposketch/activity", Activity)
WRITING = Notification("reposketch/writing", Writing)
