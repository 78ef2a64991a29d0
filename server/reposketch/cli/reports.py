"""Results as text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from reposketch.cli.run import Output
from reposketch.engines.model import Usage
from reposketch.pipeline.result import Result, Verdict
from reposketch_shared.layers import Layer
from reposketch_shared.states import State
from reposketch_shared.wording import counted, opening

if TYPE_CHECKING:
    from reposketch.pipeline.status import Passage, Status

LISTED_IN_FULL = 40
"""In a larger project, only the functions that need attention are listed."""
NEED_ATTENTION = (State.FAILING, State.TO_DO, State.STALE, State.DROPPED)
NEXT_STEPS = {
    Layer.TREE: "Look over .reposketch/repo.sketch, then build again.",
    Layer.SKETCHES: "Look over the file sketches, then build again.",
}


def result(found: Result, until: Layer, usage: Usage | None = None, heading: str = "") -> Output:
    lines = [heading, *_listing(found.functions, len(found.functions) <= LISTED_IN_FULL)]
    lines += [f"Failing: {failure}" for failure in found.failures]
    lines += [f"Not run: {reason}" for reason in found.not_run]
    if found.needs:
        lines.append(f"To run those, agree to: {' '.join(f'--install {name}' for name in found.needs)}")
    lines += _proposals(found.proposals)
    lines += [
        _tally(found.functions),
        "; ".join(_figures(found, usage)),
        "" if found.exit_status else NEXT_STEPS.get(until, ""),
    ]
    return Output("\n".join(filter(None, lines)), found.model_dump(mode="json"), found.exit_status)


def status(found: Status, everything: bool) -> str:
    lines = _listing(found.units, everything or len(found.units) <= LISTED_IN_FULL)
    lines += map(passage, found.unserved)
    if not found.has_lock and any(unit.name for unit in found.units):
        lines.append("The lock file is missing, so all the code that is here counts as yours.")
    return "\n".join(filter(None, [*lines, *_proposals(found.proposals), _tally(found.units)]))


def passage(unserved: Passage) -> str:
    state = "new" if unserved.is_new else "unserved"
    return f"  {state:<19}README line {unserved.line}: {opening(unserved.text, 70)}"


def line(verdict: Verdict) -> str:
    name = f"{verdict.path}::{verdict.name}" if verdict.name else verdict.path
    notes = ["yours"] if verdict.is_users else []
    if verdict.reason:
        notes.append(opening(verdict.reason, 160))
    if verdict.lines:
        notes.append(f"README {', '.join(map(str, verdict.lines[:6]))}")
    return f"  {verdict.state:<19}{name}" + (f"  ({'; '.join(notes)})" if notes else "")


def _figures(found: Result, usage: Usage | None) -> Iterator[str]:
    if found.examples:
        yield f"README examples: {found.examples_passed} of {found.examples} pass"
    if found.lint_score is not None:
        yield f"pylint: {found.lint_score:.1f}/10"
    if usage and usage.model_calls:
        yield f"{counted(usage.model_calls, 'request')}, {usage.output_tokens:,} tokens written"


def _listing(verdicts: Sequence[Verdict], everything: bool) -> list[str]:
    return [line(v) for v in verdicts if everything or v.state in NEED_ATTENTION or v.reason]


def _tally(verdicts: Sequence[Verdict]) -> str:
    counts = Counter(verdict.state for verdict in verdicts)
    return ", ".join(f"{counts[state]} {state}" for state in State if counts[state])


def _proposals(titles: Sequence[str]) -> list[str]:
    hint = ["`reposketch apply --show` shows the proposals, and `reposketch apply` accepts them."]
    return [f"Proposed: {title}" for title in titles] + hint * bool(titles)
