"""The measures of one participant on one project, from one recording or several."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

from reposketch.tracker import events as e
from reposketch.tracker.recording import Log, Recording, TrialKey
from reposketch.tracker.rules import Rules
from reposketch.tracker.timing import EFFECTIVE, Spent, Timeline, timeline


@dataclass
class Request:
    asked: e.Asked
    outcome: str = "running"
    seconds: float | None = None
    was_edited: bool = False


class Trial:
    def __init__(self, logs: Iterable[Log], rules: Rules) -> None:
        self.logs = sorted(logs, key=lambda log: log.recording.started)
        self.last: Recording = self.logs[-1].recording
        self.key = self.last.trial
        self._events = _joined(self.logs)
        self.timeline: Timeline = timeline(self._events, rules)
        self.raised = [event for event in self._events if isinstance(event, e.Raised)]

    def seconds(self, *kinds: Spent) -> float:
        return self.timeline.total(*kinds or EFFECTIVE) / 1000

    @cached_property
    def requests(self) -> list[Request]:
        return [request for log in self.logs for request in _requests(log)]

    @property
    def errors(self) -> Counter[str]:
        """In the person's own runs."""
        return Counter(event.error for event in self.raised if event.source != "check")

    @property
    def check_errors(self) -> Counter[str]:
        return Counter(event.error for event in self.raised if event.source == "check")

    @property
    def generated_share(self) -> float | None:
        """What a later recording found in place is taken to be generated in the share that it was left."""
        share = 0.0
        for tokens in (log.recording.tokens for log in self.logs if log.recording.tokens.total):
            share = (tokens.generated + tokens.earlier * share) / tokens.total
        return share if self.last.generation and self.last.tokens.total else None

    @property
    def survey(self) -> int | None:
        return next((log.recording.survey for log in reversed(self.logs) if log.recording.survey), None)

    @property
    def grade(self) -> float | None:
        grades = {proctor: grade for log in self.logs for proctor, grade in log.recording.grades.items()}
        return fmean(grades.values()) if grades else None


def trials(logs: Iterable[Log], rules: Rules) -> list[Trial]:
    grouped: dict[TrialKey, list[Log]] = defaultdict(list)
    for log in logs:
        grouped[log.recording.trial].append(log)
    return [Trial(grouped[key], rules) for key in sorted(grouped)]


def _joined(logs: list[Log]) -> list[e.Event]:
    """One after the other, with nothing left open between them."""
    events = list(logs[0].events)
    for log in logs[1:]:
        end = max((event.at for event in events), default=0)
        kinds = Counter(event.kind for event in events)
        events += [e.Answered(end, 0, "failed")] * (kinds["asked"] - kinds["answered"])
        events += [e.Signal(end, "pause"), *(replace(event, at=event.at + end) for event in log.events)]
    return events


def _requests(log: Log) -> list[Request]:
    requests: dict[int, Request] = {}
    for event in (event for event in log.events if not isinstance(event, e.Signal | e.Raised)):
        if isinstance(event, e.Asked):
            requests[event.request] = Request(event)
        elif request := requests.get(event.request):
            if isinstance(event, e.Answered):
                request.outcome, request.seconds = event.outcome, (event.at - request.asked.at) / 1000
            elif event.decision == "edited":
                request.was_edited = True
            else:
                request.outcome = event.decision
            request.was_edited &= request.outcome != "rejected"  # Taking it back is not editing it.
    return list(requests.values())
