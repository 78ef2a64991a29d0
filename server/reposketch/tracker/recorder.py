"""A recording in progress. The front end tells it what happens, and calls `save` twice a second."""

import re
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath

from filelock import BaseFileLock, FileLock, Timeout

from reposketch.tracker import events as e
from reposketch.tracker.authorship import EARLIER, PERSON, Authorship
from reposketch.tracker.recording import Log, Recording
from reposketch.tracker.statistics import project_statistics
from reposketch.tracker.store import Store
from reposketch.tracker.study_file import Condition, Enrolment
from reposketch_shared.code.units import digest
from reposketch_shared.conversation import Sampling
from reposketch_shared.errors import BadInput

TICK_MS = 600
"""Just over the time between two saves, so that each quiet second gets one tick."""
HANDOVER_SECONDS = 4
"""After a reload, the old window's server may be slower to go than the new one is to come."""
LOCAL_PATH = re.compile(r"(^|:)[/~.]|\\")

Clock = Callable[[], float]
Files = Mapping[str, str]


class Recorder:
    def __init__(self, store: Store, log: Log, settings: Condition, held: BaseFileLock, clock: Clock) -> None:
        self.log = log
        self.settings = settings
        self.is_paused = True
        self._store = store
        self._held = held
        self._clock = clock
        self._latest = max((event.at for event in log.events), default=0)
        self._zero = clock() - self._latest / 1000
        self._saved = len(log.events)
        self._authorship = Authorship()
        self._unsaved_paths: set[str] = set()
        self._requests = sum(isinstance(event, e.Asked) for event in log.events)
        self._decisions = {(one.request, one.decision) for one in log.events if isinstance(one, e.Decided)}

    @classmethod
    def start(
        cls, store: Store, enrolment: Enrolment, folder: Path, files: Files, clock: Clock = time.monotonic
    ) -> Recorder:
        recording = Recording(
            id=uuid.uuid4().hex,
            started=datetime.now(UTC),
            generation=enrolment.settings.generation,
            **enrolment.model_dump(exclude={"settings"}),
        )
        held = _hold(store, recording)
        store.begin(recording, folder, enrolment.settings)
        recorder = cls(store, Log(recording, []), enrolment.settings, held, clock)
        recorder.changed(files, EARLIER)
        recorder.resume()
        return recorder

    @classmethod
    def reopen(
        cls, store: Store, folder: Path, files: Files, clock: Clock = time.monotonic
    ) -> Recorder | None:
        """Goes on with the folder's unfinished recording, if it has one."""
        unfinished = store.unfinished(folder)
        for recording, settings in unfinished:
            try:
                held = _hold(store, recording)
            except Timeout:
                continue
            recorder = cls(store, store.log(recording), settings, held, clock)
            recorder._pick_up(files)
            return recorder
        if unfinished:
            raise BadInput(
                f"Another window has the recording of {folder.name}, so nothing is recorded in this one: "
                "close the other, and reload this one."
            )
        return None

    def pause(self) -> None:
        self.signal("pause")
        self.is_paused = True
        self.save()

    def resume(self) -> None:
        if self.is_paused:
            self.is_paused = False
            self.signal("resume")
            self.signal("focus")
            self.save()

    def signal(self, kind: e.SignalKind, when: float | None = None) -> None:
        """`when` is a reading of the recorder's clock."""
        if not self.is_paused:
            self._add(e.Signal(self._moment(when), kind))

    def raised(self, errors: Iterable[e.ErrorName], source: e.Source) -> None:
        for error in () if self.is_paused else errors:
            self._add(e.Raised(self._moment(), error, source))

    def asked(self, layer: e.RequestLayer, model: str, profile: str, sampling: Sampling) -> int:
        """Gives the request's number. It counts during a pause too, as its code stays."""
        self._requests += 1
        name = PureWindowsPath(model).name if LOCAL_PATH.search(model) else model
        self._add(e.Asked(self._moment(), self._requests, layer, name, profile, sampling))
        return self._requests

    def answered(self, request: int, outcome: e.Outcome) -> None:
        self._add(e.Answered(self._moment(), request, outcome))

    def decided(self, request: int, decision: e.Decision) -> None:
        """Once for each request and decision."""
        if (request, decision) not in self._decisions:
            self._decisions.add((request, decision))
            self._add(e.Decided(self._moment(), request, decision))

    def is_proposal(self, request: int) -> bool:
        answers = (event for event in reversed(self.log.events) if isinstance(event, e.Answered))
        return any(answer.request == request and answer.outcome == "proposed" for answer in answers)

    def produced(self, request: int, *result: str) -> None:
        """The result is a proposal or a build. Its name is not kept, as it may hold a path."""
        self._store.keep_result(self.log.recording.id, digest(*result), request)

    def request_behind(self, *result: str) -> int | None:
        return self._store.request_behind(self.log.recording.id, digest(*result))

    def changed(self, texts: Mapping[str, str | None], author: int = PERSON) -> None:
        """The new texts of files, with None for one that is gone."""
        altered = self._authorship.change(texts, author)
        self._unsaved_paths |= texts.keys()
        for request in sorted(altered) if author == PERSON else ():
            self.decided(request, "edited")

    def save(self) -> None:
        if self._moment() - self._latest >= TICK_MS:
            self.signal("tick")
        recording = self.log.recording
        with self._store.transaction():
            self._store.append(recording.id, self.log.events[self._saved :])
            if self._unsaved_paths:
                recording.tokens = self._authorship.tokens()
                self._store.amend(recording.id, tokens=recording.tokens)
                self._store.keep_marks(
                    recording.id, {p: self._authorship.marks(p) for p in self._unsaved_paths}
                )
        self._saved, self._unsaved_paths = len(self.log.events), set()

    def end(self, files: Files, *, completed: bool, survey: int | None) -> Log:
        self.pause()
        statistics = project_statistics(files)
        ending = {"ended": True, "completed": completed, "survey": survey, "statistics": statistics}
        self._store.amend(self.log.recording.id, **ending)
        self._store.finish(self.log.recording.id)
        self.release()
        return Log(self.log.recording.model_copy(update=ending), self.log.events)

    def release(self) -> None:
        """Lets another window go on with the recording."""
        self._held.release()

    def _pick_up(self, files: Files) -> None:
        events = self.log.events
        switches = [event.kind for event in events if event.kind in ("pause", "resume")]
        answered = {event.request for event in events if isinstance(event, e.Answered)}
        for request in sorted(set(range(1, self._requests + 1)) - answered):
            self._add(e.Answered(self._latest, request, "failed"))
        marks = self._store.marks(self.log.recording.id)
        self._authorship = Authorship.restored(files, marks)
        self._unsaved_paths = {*marks, *files}
        if switches[-1:] != ["pause"]:
            self._add(e.Signal(self._latest, "pause"))
            self.resume()

    def _moment(self, when: float | None = None) -> int:
        return max(0, round(((self._clock() if when is None else when) - self._zero) * 1000))

    def _add(self, event: e.Event) -> None:
        self.log.events.append(event)
        self._latest = max(self._latest, event.at)


def _hold(store: Store, recording: Recording) -> BaseFileLock:
    """The operating system lets go when the process ends, however it ends."""
    lock = FileLock(store.file.with_name(f"{recording.id}.lock"), HANDOVER_SECONDS, thread_local=False)
    lock.acquire()
    return lock
