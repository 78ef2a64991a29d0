"""Results that no right program repeats, because they depend on chance or the clock."""

import re
from collections.abc import Callable, Collection
from datetime import UTC, datetime

from reposketch.verify.expectations import shortened, what_came
from reposketch.verify.harness.messages import Observation
from reposketch.verify.observing import Observed
from reposketch.verify.report import Obstacle, Outcome, Run
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.readme.document import Readme

ASKS_FOR_IT = re.compile(
    r"(?i)random|u[ul]id|unique id|shuffl|\bdice\b|\bfake|aleatori|随机"
    r"|\bnow\(|\btoday|current (?:time|date)|timestamp|elapsed"
)
FIXED = re.compile(r"\blen\(|seed")
YEAR = re.compile(r"\b(?:19|20)\d\d\b")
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
    again = run_again().by_job
    dated = {run.example.block for run in runs if run.example and YEAR.search(run.example.source)}
    varying = {run.name for run in differing for seen in again.get(run.name, []) if _varies(run, seen, dated)}
    reason = "the example shows a result that depends on chance or the clock"
    return [run.excused(Obstacle.README, reason) if run.name in varying else run for run in runs]


def _shows_another_result(run: Run) -> bool:
    is_shown = run.example and run.example.expected and not FIXED.search(run.example.source)
    return run.outcome is Outcome.FAILED and not run.error and bool(is_shown)


def _varies(run: Run, second: Observation, dated: Collection[str]) -> bool:
    """Whether each wrong word has changed in a second run. The `dated` blocks give their own dates."""
    assert run.example
    shown = (shortened(run.example.expected or ""), run.got, what_came(second, run.example))
    expected, got, other = (text.split() for text in shown)
    days = (datetime.now(UTC).date(), datetime.now().date())
    is_of_today = run.example.block not in dated and any(str(day) in run.got for day in days)

    def is_explained(wanted: str, word: str, next_time: str) -> bool:
        has_changed = word != next_time and _kind(wanted) == _kind(word)
        is_a_moment = is_of_today and re.sub(r"\d+", "0", wanted) == re.sub(r"\d+", "0", word)
        return has_changed or is_a_moment

    if not len(expected) == len(got) == len(other):
        return False
    wrong = [words for words in zip(expected, got, other, strict=True) if words[0] != words[1]]
    return bool(wrong) and all(is_explained(*words) for words in wrong)


def _kind(word: str) -> str:
    if re.search("True|False|None", word):
        return word
    return "text" if re.search(r"[^\W\d]", word) else "number"
