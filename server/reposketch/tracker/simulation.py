"""Made-up recordings, to try a report before a study. Every condition is drawn from the same dice."""

from datetime import UTC, datetime
from itertools import cycle, product
from random import Random
from typing import get_args

from reposketch.tracker import events as e
from reposketch.tracker.recording import LONGEST_LABEL, Log, Recording, Statistics, Tokens
from reposketch.tracker.study_file import Condition, Study
from reposketch_shared.conversation import GREEDY

PROCTORS = ("A", "B", "C")
SUFFIX = ": simulated"
"""Under another name, they are never pooled with the real study's recordings."""


def simulate(study: Study, participants: int, events_each: int) -> list[Log]:
    places = zip(range(1, participants + 1), cycle(product(study.projects, study.conditions)))
    name, logs = study.name[: LONGEST_LABEL - len(SUFFIX)] + SUFFIX, []
    for number, (project, condition) in places:
        dice, settings = Random(f"{name} {project} {condition} {number}"), study.conditions[condition]
        size = dice.randint(100, 400)
        generated = dice.randint(3, 6) * size * settings.generation
        recording = Recording(
            id=f"{dice.getrandbits(128):032x}",
            study=name,
            participant=f"simulated-{number:02}",
            project=project,
            condition=condition,
            generation=settings.generation,
            simulated=True,
            started=datetime(2000, 1, 1, tzinfo=UTC),
            tokens=Tokens(generated=generated, written=8 * size - generated),
            ended=True,
            completed=dice.random() < 0.9,
            survey=dice.randint(1, 5),
            statistics=Statistics(
                directories=size // 150,
                files=size // 40,
                lines=size,
                classes=size // 60,
                functions=size // 10,
                pylint=round(dice.uniform(5, 9), 2),
            ),
            grades={proctor: dice.randint(60, 95) for proctor in PROCTORS},
        )
        logs.append(Log(recording, _events(dice, settings, events_each)))
    return logs


def _events(dice: Random, settings: Condition, count: int) -> list[e.Event]:
    events: list[e.Event] = [e.Signal(0, "resume")]

    def go_on(kind: e.SignalKind, times: int, milliseconds: int) -> int:
        for _ in range(times):
            events.append(e.Signal(events[-1].at + milliseconds, kind))
        return events[-1].at

    request, burst = 0, dice.randint(60, 240)
    while len(events) < count:
        go_on("tick", dice.randint(11, 120), 1000)
        now = go_on("edit", dice.randint(1, burst), dice.randint(150, 700))
        if dice.random() < 0.2:
            source = dice.choice(get_args(e.Source)[: None if settings.generation else -1])
            events.append(e.Raised(now, dice.choice(get_args(e.ErrorName)), source))
        if settings.generation and dice.random() < 0.4:
            request += 1
            layer, profile = dice.choice(get_args(e.RequestLayer)), settings.profile or "default"
            events.append(e.Asked(now, request, layer, "simulated", profile, settings.sampling or GREEDY))
            now = go_on("tick", dice.randint(5, 60), 1000)
            events.append(e.Answered(now, request, "accepted"))
            events.append(e.Decided(now, request, dice.choice(get_args(e.Decision))))
    return [*events, e.Signal(events[-1].at, "pause")]
