"""A project as an editor shows it."""

from enum import StrEnum

from reposketch_shared.protocol.base import Message, Notification
from reposketch_shared.protocol.work import Offer
from reposketch_shared.states import State


class FunctionView(Message):
    name: str
    state: State
    reason: str
    is_users: bool
    serves: list[int]
    """The first lines of README passages."""
    run_by: list[int]
    """The README lines of the examples that executed it."""


class FileView(Message):
    path: str
    exists: bool
    state: State
    reason: str
    imports: list[str]
    """Paths."""
    names: list[str]
    """What other files can import from it."""
    serves: list[int]
    functions: list[FunctionView]


class Mark(StrEnum):
    SERVED = "served"
    UNSERVED = "unserved"
    LEFT_OUT = "left out"
    NONE = "none"
    """A heading, or the sentence under the title."""


class PassageView(Message):
    line: int
    mark: Mark
    text: str
    """For a part that is left out, the reason."""
    is_new: bool = False


class Trial(StrEnum):
    UNTRIED = "untried"
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"


class ExampleView(Message):
    line: int
    section: str
    source: str
    expected: str | None
    trial: Trial = Trial.UNTRIED
    got: str = ""
    detail: str = ""


class ProblemView(Message):
    path: str
    line: int
    line_text: str
    """The problem follows this text as it moves, and goes when it is edited."""
    kind: str
    message: str
    is_error: bool = True


class ChangeView(Message):
    path: str
    old_path: str
    old: str
    new: str


class ProposalView(Message):
    kind: str
    title: str
    changes: list[ChangeView]


class ProjectView(Message):
    root: str
    readme: str = ""
    """Its path, if there is one."""
    has_sketch: bool = False
    error: str = ""
    """Why the project cannot be read."""
    files: list[FileView] = []
    """In the order of generation."""
    passages: list[PassageView] = []
    examples: list[ExampleView] = []
    problems: list[ProblemView] = []
    proposals: list[ProposalView] = []
    next: Offer | None = None
    checked_at: float = 0


class ProjectChange(Message):
    """A view without the files that are as they were in the one before."""

    view: ProjectView
    paths: list[str]
    """Of all its files, in order."""

    @classmethod
    def between(cls, last: ProjectView | None, view: ProjectView) -> ProjectChange:
        known = {file.path: file for file in last.files} if last else {}
        changed = [file for file in view.files if known.get(file.path) != file]
        return cls(view=view.model_copy(update={"files": changed}), paths=[file.path for file in view.files])

    def applied_to(self, last: ProjectView) -> ProjectView:
        latest = {file.path: file for file in [*last.files, *self.view.files]}
        return self.view.model_copy(update={"files": [latest[path] for path in self.paths]})


class Root(Message):
    root: str


PROJECT = Notification("reposketch/project", ProjectChange)
PROJECT_CLOSED = Notification("reposketch/projectClosed", Root)
