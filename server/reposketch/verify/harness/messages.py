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
    has_waited: bool = False
    """With the same code it waited to the end of its time, so it gets little."""
    is_in_package: bool = False
    """Of an import: the module's folder has an `__init__.py`."""

    @property
    def is_importable(self) -> bool:
        """Of an import: it can go by its name. Any other is run by its path."""
        return self.target != "__main__" and "." not in self.arguments[0].removesuffix(".py")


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
    written: list[str] = field(default_factory=list)
    """Those of `opened` that were opened for writing."""
    loaded: list[str] = field(default_factory=list)
    """For an import, the project's files that it loaded."""
    sought: list[str] = field(default_factory=list)
    """For an import, the last name of each module that it searched for."""
    looks_around: bool = False
    """For an import: it did more with files or processes than to load modules."""
    is_unsure: bool = False
    """For an import's second try: it went another way, perhaps over files that the first tries left."""

    @property
    def is_of_the_text(self) -> bool:
        """Whether it raised an error that no value can have caused."""
        return not {"ImportError", "NameError", "SyntaxError"}.isdisjoint(self.errors)
