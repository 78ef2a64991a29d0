"""Trials side by side, by project and condition: the numbers of Tables VI and VII and Figures 5 and 6."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from statistics import fmean, stdev

from reposketch.tracker.errors import TRACKED
from reposketch.tracker.recording import Statistics
from reposketch.tracker.timing import EFFECTIVE
from reposketch.tracker.trial import Trial


@dataclass(frozen=True)
class Spread:
    mean: float
    deviation: float | None
    """The sample's standard deviation, which one value does not have."""
    count: int


def spread(values: Iterable[float | None]) -> Spread | None:
    if known := [value for value in values if value is not None]:
        return Spread(fmean(known), stdev(known) if len(known) > 1 else None, len(known))
    return None


@dataclass(frozen=True)
class Group:
    """As in the paper, the tables are about completed projects. The figures are about everybody."""

    condition: str
    trials: Sequence[Trial]

    @property
    def completed(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.last.completed]

    @property
    def times(self) -> list[Spread | None]:
        """In all, then by kind."""
        kinds = [EFFECTIVE, *([kind] for kind in EFFECTIVE)]
        return [spread(trial.seconds(*kind) for trial in self.completed) for kind in kinds]

    @property
    def requests(self) -> Spread | None:
        return spread(len(trial.requests) for trial in self.completed if trial.last.generation)

    @property
    def generated_share(self) -> Spread | None:
        return spread(trial.generated_share for trial in self.completed)

    @property
    def statistics(self) -> dict[str, Spread | None]:
        known = [trial.last.statistics for trial in self.completed if trial.last.statistics]
        return {name: spread(getattr(one, name) for one in known) for name in Statistics.model_fields}

    @property
    def grade(self) -> Spread | None:
        return spread(trial.grade for trial in self.completed)

    @property
    def errors(self) -> dict[str, Spread | None]:
        return {name: spread(trial.errors[name] for trial in self.trials) for name in TRACKED}

    @property
    def check_errors(self) -> int:
        return sum(trial.check_errors.total() for trial in self.trials)

    @property
    def survey(self) -> Counter[int]:
        return Counter(trial.survey for trial in self.trials if trial.survey)


def by_project(trials: Sequence[Trial]) -> dict[str, list[Group]]:
    """Two studies are never pooled, even where their conditions share a name."""
    is_one_study = len({trial.key.study for trial in trials}) == 1
    projects: dict[str, list[Group]] = {}
    in_order = sorted(trials, key=lambda trial: trial.key)
    for (study, project, condition), members in groupby(in_order, lambda trial: trial.key[:3]):
        title = project if is_one_study else f"{project} ({study})"
        projects.setdefault(title, []).append(Group(condition, list(members)))
    return projects
