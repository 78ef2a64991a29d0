"""Results that no right program repeats, because they depend on chance or the clock."""

import re
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime

from reposketch.verify.expectations import shortened, what_came
from reposketch.verify.harness.messages import Observation
from reposketch.verify.observing import Observed
from reposketch.verify.report import Obstacle, Outcome, Run
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.diffs import shared_end, shared_start
from reposketch_shared.readme.document import Readme

ASKS_FOR_IT = re.compile(
    r"(?i)random|u[ul]id|unique id|shuffl|\bdice\b|\bfake|aleatori|随机"
    r"|\bnow\(|\btoday|current (?:time|date)|timestamp|elapsed"
)
FIXED = re.compile(r"\blen\(|seed")
MOMENT = re.compile(r"\d{4}-\d\d-\d\d|\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?|\(\d{4}(?:, \d+){2,6}")
WORD = re.compile(r"[\w.-]+|\S")
RUNS_AGAINST_CHANCE = 3
"""A die, or one item of a sample, often comes out the same twice."""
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
    may_repeat = any("random" in text or "secrets" in text for text in snapshot.files.values())
    later = [run_again().by_job for _ in range(RUNS_AGAINST_CHANCE if may_repeat else 1)]
    dated = {run.example.block for run in runs if run.example and YEAR.search(run.example.source)}
    varying = {
        run.name
        for run in differing
        if _varies(run, [seen for observed in later for seen in observed.get(run.name, [])], dated)
    }
    reason = "the example shows a result that depends on chance or the clock"
    return [run.excused(Obstacle.README, reason) if run.name in varying else run for run in runs]


def _shows_another_result(run: Run) -> bool:
    is_shown = run.example and run.example.expected and not FIXED.search(run.example.source)
    return run.outcome is Outcome.FAILED and not run.error and bool(is_shown)


def _varies(run: Run, later: Iterable[Observation], dated: Collection[str]) -> bool:
    """Whether all that is wrong changes from run to run. The `dated` blocks give their own dates."""
    assert run.example
    texts = [shortened(run.example.expected or ""), run.got, *(what_came(s, run.example) for s in later)]
    if run.example.block not in dated and _shows_today(run.got):
        texts = [MOMENT.sub("0", text) for text in texts]
    expected, *results = (WORD.findall(text.replace('"', "'")) for text in texts)
    first = results[0]
    if all(result == first for result in results):
        return expected == first and bool(MOMENT.search(run.got))
    start = min(shared_start(first, result) for result in results)
    end = min(shared_end(first[start:], result[start:]) for result in results)
    shown = expected[start : len(expected) - end]
    is_framed_alike = expected == [*first[:start], *shown, *first[len(first) - end :]]
    return is_framed_alike and _kind(shown) in {_kind(r[start : len(r) - end]) for r in results}


def _shows_today(text: str) -> bool:
    days = (datetime.now(UTC).date(), datetime.now().date())
    return any(str(day) in text or f"({day.year}, {day.month}, {day.day}" in text for day in days)


def _kind(words: list[str]) -> str:
    text = " ".join(words)
    if text in ("True", "False"):
        return "truth"
    if text in ("", "None"):
        return text
    return "text" if re.search(r"[^\W\d]", text) else "number"
