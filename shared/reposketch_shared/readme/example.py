"""One step of a README's examples. Steps run in order and share their variables and files."""

from dataclasses import dataclass
from enum import StrEnum

RAISES = "raises "
"""Starts an expected exception: `raises KeyError`, or with its message, `raises KeyError: 'a'`."""


class ExampleKind(StrEnum):
    PYTHON = "python"
    """One statement, or several whose output the README shows as a whole."""
    COMMAND = "command"
    """One command line that calls the project."""
    FILE = "file"
    """An input file that the README shows: `source` is its name and `expected` its text."""
    WRITTEN_FILE = "written file"
    """Like FILE, but earlier steps must have written it."""
    BROKEN = "broken"
    """Python with a syntax error. It is never run, only reported."""


@dataclass(frozen=True)
class Example:
    kind: ExampleKind
    source: str
    expected: str | None
    """What the step shows, prints or raises; None when it only has to succeed."""
    block: str
    """The id of the README block that holds it."""
    line: int
    exit_status: int | None = 0
    """What a command must end with; None when it may be an error and the README names no status."""
    on_stderr: bool = False
    """Whether the README says that this command's message goes to standard error."""
    from_prose: bool = False
    """Read from a sentence or a table, where a bare name may turn out to be a method's."""
