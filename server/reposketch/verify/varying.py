"""Results that no right program repeats, because they depend on chance or the clock."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime

from reposketch.verify.comparison import same_text
from reposketch.verify.expectations import what_came
from reposketch.verify.observing import Observed
from reposketch.verify.report import Obstacle, Outcome, Run
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.readme.document import Readme

ASKS_FOR_IT = re.compile(
    r"(?i)random|u[ul]id|unique id|shuffl|\bdice\b|\bfake|aleatori|随机"
    r"|\bnow\(|\btoday|current (?:time|date)|timestamp|elapsed"
)
DRAWS_ON_IT = re.compile(r"\b(?:random|secrets|uuid|urandom|time|datetime)\b")


def with_varying_excused(
    runs: list[Run], readme: Readme, snapshot: Snapshot, run_again: Callable[[], Observed]
) -> list[Run]:
    """A repair could pass such an example only by reciting it. The README must ask for such results."""
    differing = [run for run in runs if _shows_another_result(run)]
    texts = [block.text for block in readme.blocks]
    if not differing or not any(map(ASKS_FOR_IT.search, texts)):
        return runs
    if not any(map(DRAWS_ON_IT.search, [*snapshot.files.values(), *texts])):
        return runs
    varying = set(_varying(differing, run_again()))
    reason = "the example shows a result that depends on chance or the clock"
    return [run.excused(Obstacle.README, reason) if run.name in varying else run for run in runs]


def _shows_another_result(run: Run) -> bool:
    return run.outcome is Outcome.FAILED and not run.error and bool(run.example and run.example.expected)


def _varying(runs: Sequence[Run], again: Observed) -> Iterator[str]:
    for run in runs:
        others = (what_came(seen, run.example) for seen in again.by_job.get(run.name, []))
        if _differs_by_the_date(run) or not all(same_text(run.got, other) for other in others):
            yield run.name


def _differs_by_the_date(run: Run) -> bool:
    """It shows today, in a step that names no date, and only its digits differ."""
    assert run.example
    expected, days = run.example.expected or "", {datetime.now(UTC).date(), datetime.now().date()}
    is_today = any(str(day) in run.got and str(day) not in expected for day in days)
    is_given = re.search(r"\b(?:19|20)\d\d\b", run.example.source)
    return is_today and not is_given and same_text(*(re.sub(r"\d+", "0", t) for t in (expected, run.got)))
