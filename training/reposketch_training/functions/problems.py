"""A problem, whichever data set it comes from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path


@dataclass(frozen=True)
class Comparison:
    """EvalPlus's test: on each input, an answer must return what the solution returns."""

    entry_point: str
    solution: str
    inputs: str
    """As JSON, since only the sandbox reads them."""
    assertions: str
    tolerance: float


@dataclass(frozen=True)
class Problem:
    id: str
    question: str
    solution: str
    """The set's own answer, whole."""
    start: str = ""
    """Code that an answer continues."""
    tests: str = ""
    comparison: Comparison | None = None

    @property
    def is_run(self) -> bool:
        """Otherwise an answer is a snippet, and is compared with the solution as text."""
        return bool(self.tests or self.comparison)


@dataclass(frozen=True)
class ProblemSet:
    name: str
    problems: Sequence[Problem]
    files: tuple[Path, ...] = field(default=(), compare=False)

    def first(self, count: int | None) -> ProblemSet:
        return replace(self, problems=self.problems[:count])

    def solutions(self) -> dict[str, list[str]]:
        return {problem.id: [problem.solution] for problem in self.problems}
