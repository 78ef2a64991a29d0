"""What a round of checks found."""

from dataclasses import dataclass, replace
from enum import StrEnum

from reposketch_shared.code.functions import FunctionId
from reposketch_shared.readme.example import Example


class Problem(StrEnum):
    SYNTAX = "syntax"
    UNDEFINED_NAME = "undefined name"
    MISSING_MODULE = "missing module"
    MISSING_IMPORTED_NAME = "missing imported name"
    ARGUMENTS = "arguments"
    MISSING_ATTRIBUTE = "missing attribute"
    MISSING_RESOURCE = "missing resource"
    BROKEN_PROMISE = "broken promise"
    HARD_CODED = "hard-coded answer"
    TREE_MISMATCH = "tree mismatch"


@dataclass(frozen=True)
class Finding:
    """A fault seen without running anything."""

    problem: Problem
    path: str
    line: int
    message: str
    subject: str = ""
    """The name, module or path that is missing."""
    function: str = ""
    """The qualified name of the function that holds the line."""


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    PENDING = "pending"
    """It reached a placeholder, or builds on a step that did."""
    NOT_RUN = "not run"
    """The README's or the machine's fault: a broken example, a missing package, no sandbox."""


class Obstacle(StrEnum):
    """Why something was not run."""

    README = "readme"
    """The example cannot work as it is written."""
    PACKAGE = "package"
    """The project's environment lacks one."""
    MACHINE = "machine"
    """It lacks something else, such as the network, a display or a program."""
    UNFINISHED = "unfinished"
    """The step waited or was lost, or the round did not reach it."""


class Trial(StrEnum):
    IMPORT = "import"
    EXAMPLE = "example"
    TEST = "test"
    PAGE = "page"


@dataclass(frozen=True)
class Run:
    """The result of running one thing: a module's import, an example, a test or a web page."""

    trial: Trial
    name: str
    """The same in every round, and unique among runs."""
    outcome: Outcome
    detail: str = ""
    """Why it did not pass, for a person and a model alike: what was expected and what came."""
    got: str = ""
    error: str = ""
    """The name of the exception that ended it, if any."""
    error_at: tuple[str, int] | None = None
    """The project's innermost path and line in that exception's traceback."""
    executed: tuple[FunctionId, ...] = ()
    """The functions that it entered, in order of first call. Of a failed import, the one that raised."""
    prepared_by: tuple[FunctionId, ...] = ()
    """The functions entered by earlier steps whose objects or files it uses, or that fed a failed import."""
    example: Example | None = None
    was_stopped: bool = False
    """It was ended while it waited for input, requests or a window's events."""
    obstacle: Obstacle | None = None
    """For one that was not run."""

    def excused(self, obstacle: Obstacle, detail: str) -> Run:
        return replace(self, outcome=Outcome.NOT_RUN, obstacle=obstacle, detail=detail)


@dataclass(frozen=True)
class Report:
    findings: tuple[Finding, ...] = ()
    runs: tuple[Run, ...] = ()
    needs: tuple[str, ...] = ()
    """Third-party distributions that the code imports and the project's environment lacks."""

    @property
    def verified(self) -> set[FunctionId]:
        """The functions that a passing README example executed, and in which no fault was found.

        Only a round with the static checks can tell that a body merely recites the answer.
        """
        passed = [run for run in self.runs if run.trial is Trial.EXAMPLE and run.outcome is Outcome.PASSED]
        faulty = {FunctionId(finding.path, finding.function) for finding in self.findings}
        return {function for run in passed for function in run.executed} - faulty
