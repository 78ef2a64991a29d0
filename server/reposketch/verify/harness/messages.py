"""What goes into the sandbox and what comes back."""

from dataclasses import dataclass, field
from typing import Literal

PLAN_FILE = "plan.json"
PROJECT_FOLDER = "project"

JobKind = Literal["import", "python", "command", "write", "read", "pages", "tests"]
Stop = Literal["", "loop", "idle", "stdin", "server", "window", "crash"]


@dataclass
class Job:
    kind: JobKind
    name: str
    target: str = ""
    """A module, a path, an entry point such as `shop.cli:main`, or Python source."""
    arguments: list[str] = field(default_factory=list)
    """A command's arguments, the imports that source leaves out, addresses, or test files."""
    text: str | None = None
    """A command's standard input, or a file's content."""
    shows_value: bool = False
    stdin_file: str = ""
    stdout_file: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    patience: float = 1
    """Scales the time that a statement or a command may take."""


@dataclass
class Observation:
    job: str
    part: str = ""
    """The test or the address, where a job has several."""
    stdout: str = ""
    stderr: str = ""
    status: int = 0
    """A command's exit status, or a page's HTTP status."""
    value: str | None = None
    """The repr of the result, if it is not None."""
    value_text: str = ""
    errors: list[str] = field(default_factory=list)
    """The exception's class, then its bases."""
    message: str = ""
    missing: str = ""
    """The name, module or file that the exception says is missing."""
    error_at: tuple[str, int] | None = None
    import_at: tuple[str, int] | None = None
    """The line that the innermost unfinished import had reached in its module."""
    stop: Stop = ""
    """Why it was ended from outside."""
    lacks: str = ""
    """Something that it reached for and a sandbox does not have."""
    entered: list[tuple[str, int]] = field(default_factory=list)
    """The path and first line of each function called."""
    opened: list[str] = field(default_factory=list)
    loaded: list[str] = field(default_factory=list)
    """For an import, the project's files that it loaded."""
