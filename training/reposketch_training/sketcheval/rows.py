"""What is recorded of one generator on one repository."""

from pydantic import BaseModel

from reposketch_training.evaluation.building import Usage
from reposketch_training.metrics.score import Score
from reposketch_training.reports.runs import Record
from reposketch_training.sketcheval.execution import Execution
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.repositories import Difficulty
from reposketch_training.sketcheval.sizes import Sizes


class Made(Usage):
    gave_up: str | None = None
    """Why the generator stopped early. That is a result, and what it had written is scored."""
    notices: tuple[str, ...] = ()
    """What the build said, such as the names of units that did not fit the window."""


class Scores(BaseModel):
    score: float | None = None
    """The measure's own: SketchBLEU, BLEU or CodeBLEU. None if the reference has nothing to compare."""
    parts: Score | None = None
    floor: float | None = None
    path_f1: float | None = None
    differing: list[str] | None = None
    """The reference's Python files that did not come out with the same syntax tree."""
    sizes: Sizes | None = None
    execution: Execution | None = None
    remarks: tuple[str, ...] = ()
    """What hid code from the metric, or kept it from being run."""


class Row(Scores, Made, Record):
    """Its task is the measure and the repository, as in `tree/flameshow`."""

    measure: Measure
    repository: str
    fingerprint: str
    """Of the reference's README and code."""
    language: str
    difficulty: Difficulty
    reference: Sizes
