import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reposketch.tracker.events import Answered, Asked, Signal
from reposketch.tracker.rules import Rules
from reposketch.tracker.timing import Spent, timeline
from reposketch_shared.conversation import GREEDY

KINDS = ["resume", "pause", "focus", "blur", "edit", "activity", "tick", "asked", "answered"]


def event(at, kind):
    if kind == "asked":
        return Asked(at, 1, "bodies", "model", "default", GREEDY)
    return Answered(at, 1, "accepted") if kind == "answered" else Signal(at, kind)


def seconds(script, *, ticks=True, **rules):
    """From words such as `edit@12.5`, with a tick every second."""
    words = [word.split("@") for word in f"resume@0 {script}".split()]
    events = [event(round(float(at) * 1000), kind) for kind, at in words]
    events += [Signal(at, "tick") for at in range(1000, events[-1].at, 1000) if ticks]
    line = timeline(events, Rules(**rules))
    return {kind.name.lower(): line.total(kind) / 1000 for kind in Spent if line.total(kind)}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("pause@0", {}),
        ("edit@4 pause@9", {"reading": 9}),
        ("edit@2 edit@5 edit@6 edit@30 edit@31 pause@40", {"reading": 35, "writing": 5}),
        ("edit@0 edit@10 pause@10", {"writing": 10}),
        ("edit@0 edit@10.001 pause@10.001", {"reading": 10.001}),
        ("edit@1 pause@2 resume@5 edit@6 pause@7", {"reading": 4, "paused": 3}),
        ("asked@5 answered@25 pause@30", {"reading": 10, "waiting": 20}),
        ("asked@0 edit@5 edit@8 answered@20 pause@20", {"waiting": 17, "writing": 3}),
        ("asked@0 asked@5 answered@10 answered@15 pause@20", {"waiting": 15, "reading": 5}),
        ("asked@0 pause@5 answered@50 resume@60 pause@61", {"waiting": 5, "paused": 55, "reading": 1}),
        ("blur@10 focus@70 pause@80", {"reading": 80}),
        ("blur@10 blur@40 focus@71 pause@80", {"reading": 19, "away": 61}),
        ("blur@10 pause@100", {"reading": 10, "away": 90}),
        ("activity@20 activity@321 pause@330", {"reading": 29, "away": 301}),
        ("activity@200 activity@400 pause@600", {"reading": 600}),
        ("asked@10 answered@610 edit@700 pause@700", {"reading": 100, "waiting": 600}),
    ],
)
def test_known_timelines(script, expected):
    assert seconds(script) == expected


def test_a_machine_that_sleeps_is_not_reading():
    assert seconds("tick@5 tick@3605 edit@3607 edit@3609", ticks=False) == {
        "asleep": 3600,
        "writing": 2,
        "reading": 7,
    }
    glance = seconds("blur@10 tick@20 tick@3620 focus@3625", ticks=False)
    assert glance == {"asleep": 3600, "reading": 25}


def test_the_thresholds_apply_afterwards():
    script = "edit@0 edit@15 blur@15 focus@20 edit@45"
    assert seconds(script) == {"reading": 45}
    assert seconds(script, reading=20) == {"writing": 15, "reading": 30}
    assert seconds(script, unfocused=0) == {"away": 5, "reading": 40}


@settings(max_examples=150, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 40_000), st.sampled_from(KINDS)), min_size=1, max_size=40),
    st.integers(0, 40),
)
def test_the_kinds_of_time_add_up(steps, threshold):
    events, now = [], 0
    for gap, kind in steps:
        events.append(event(now := now + gap, kind))
    line, lenient = (timeline(events, Rules(limit, 20, 50)) for limit in (threshold, threshold + 5))
    assert sum(line.total(kind) for kind in Spent) == now - events[0].at
    assert min(line.total(kind) for kind in Spent) >= 0
    assert line.total(Spent.WRITING) <= lenient.total(Spent.WRITING)
    assert line.total(Spent.WRITING) <= max(0, sum(e.kind == "edit" for e in events) - 1) * threshold * 1000
