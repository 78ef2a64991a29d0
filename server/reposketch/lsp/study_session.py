"""One recording in the editor: turns the server's work and the extension's observations into events."""

import asyncio
from contextlib import suppress
from pathlib import Path

from reposketch.lsp.messages import Checked, Do, Writes
from reposketch.lsp.presets import profile_for
from reposketch.project.workspace import OWN_FOLDER, DiskWorkspace, store
from reposketch.tracker import events
from reposketch.tracker.authorship import OTHER_BUILD, PERSON
from reposketch.tracker.errors import TRACKED
from reposketch.tracker.following import Follower, builds_in
from reposketch.tracker.recorder import Recorder
from reposketch.tracker.recording import Log
from reposketch.tracker.runs import Runs
from reposketch_shared.errors import RepoSketchError
from reposketch_shared.protocol.study import Observed, StudyEnd, StudyState
from reposketch_shared.protocol.work import Action, Ending, Outcome, Work
from reposketch_shared.tree import TREE_PATH

WAKER_PATH = f"{OWN_FOLDER}recording"
WAKER_TEXT = "This file only wakes RepoSketch when the folder is opened. It cannot start a recording.\n"
LAYERS: dict[Action, events.RequestLayer] = {
    Action.TREE: "tree",
    Action.SKETCH: "sketches",
    Action.RESKETCH: "sketches",
    Action.FILL: "bodies",
    Action.BUILD: "bodies",
    Action.REGENERATE: "bodies",
    Action.REPAIR: "repair",
    Action.FIX: "repair",
}
"""The actions that are requests to the assistant."""
STOPPED: dict[Ending, events.Outcome] = {Ending.CANCELLED: "cancelled", Ending.ERROR: "failed"}


class Session:
    def __init__(self, recorder: Recorder, follower: Follower) -> None:
        self.recorder, self.follower = recorder, follower
        follower.report = recorder.changed
        self._runs = Runs()
        self._request: int | None = None
        self._author = OTHER_BUILD
        self._has_written = False
        self._builds_before: set[str] = set()
        self._set_waker(WAKER_TEXT)

    def state(self) -> StudyState:
        settings = self.recorder.settings
        return StudyState(
            phase="paused" if self.recorder.is_paused else "recording",
            root=str(self.follower.root),
            model=Path(settings.model).name if settings.model else settings.endpoint or "",
            **self.recorder.log.recording.model_dump(
                include={"participant", "project", "condition", "generation"}
            ),
        )

    def starting(self, asked: Do) -> Do:
        """With the condition's settings in place of the person's."""
        work, condition, settings = asked.work, self.recorder.settings, asked.settings
        if not self._is_recorded(work):
            # The editor offers no choice of model during a study, and the default is a large download.
            if work.action in LAYERS and not (settings.model or settings.endpoint):
                raise RepoSketchError("This folder is not in the study: run Choose Model to work in it.")
            return asked
        if not condition.generation and work.action in (*LAYERS, Action.ACCEPT):
            raise RepoSketchError("Generation is switched off in this condition of the study.")
        if condition.model or condition.endpoint:
            named = {"model": condition.model or "", "endpoint": condition.endpoint or ""}
            settings = settings.model_copy(
                update={**named, "engine": "", "context_tokens": None, "steer": None}
            )
        profile = str(condition.profile or profile_for(settings))
        asked = Do(work, settings, profile, condition.sampling or asked.sampling)
        self.follower.settle()
        self.follower.is_building, self._has_written = True, False
        self._builds_before = set(builds_in(Path(work.root)))
        if layer := LAYERS.get(work.action):
            layer = "tree" if work.action is Action.RESKETCH and work.path in ("", TREE_PATH) else layer
            model = settings.model or "default"
            self._request = self._author = self.recorder.asked(layer, model, asked.profile, asked.sampling)
        elif work.action is Action.ACCEPT:
            self._author = self.recorder.request_behind(work.root, work.name) or OTHER_BUILD
        elif work.action is Action.UNDO:
            self._author = PERSON
        return asked

    def heard(self, work: Work, message: Writes | Checked) -> None:
        if not self._is_recorded(work):
            return
        if isinstance(message, Checked):
            self.recorder.raised((TRACKED[name] for name in message.errors if name in TRACKED), "check")
            return
        self._has_written = True
        if not message.moved_from:  # A move shows on disk, where it is followed like anybody's.
            self.follower.will_write(Path(work.root, message.path), message.old, message.new, self._author)

    def ended(self, work: Work, outcome: Outcome) -> None:
        if not self._is_recorded(work):
            return
        self.follower.is_building = False
        self.follower.settle(rereading=True)
        builds = set(builds_in(Path(work.root)))
        if self._request:
            unwritten: events.Outcome = "proposed" if outcome.proposal else "unchanged"
            usual = "accepted" if self._has_written else unwritten
            self.recorder.answered(self._request, STOPPED.get(outcome.ending, usual))
            if outcome.proposal:
                self.recorder.produced(self._request, work.root, outcome.proposal)
        else:
            self._decided(work, outcome, self._builds_before - builds)
        for build in builds - self._builds_before:
            self.recorder.produced(self._author, work.root, build)
        self._request, self._author, self._builds_before = None, OTHER_BUILD, builds

    def observed(self, batch: Observed, arrived: float) -> None:
        for signal in batch.signals:
            self.recorder.signal(signal.kind, arrived - signal.age_ms / 1000)
        for output in batch.outputs:
            self.recorder.raised(*self._runs.read(output))

    def pause(self) -> None:
        self._runs.pause()
        self.recorder.pause()

    def save(self) -> None:
        self.follower.settle()
        self.recorder.save()

    def end(self, answers: StudyEnd) -> Log:
        if self.follower.is_building:
            raise RepoSketchError("RepoSketch is still working: wait for it, or cancel it.")
        self.follower.settle(rereading=True)
        return self.recorder.end(self.follower.files, completed=answers.completed, survey=answers.survey)

    def close(self) -> None:
        self.recorder.release()
        self._set_waker(None)

    def _is_recorded(self, work: Work) -> bool:
        """The window's other folders are not the study's business, nor is their code its endpoint's."""
        return Path(work.root).is_relative_to(self.follower.root)

    def _decided(self, work: Work, outcome: Outcome, gone_builds: set[str]) -> None:
        """A proposal is accepted once it is written, whatever becomes of the checks that follow."""
        if work.action is Action.UNDO:
            for build in gone_builds:
                if (request := self.recorder.request_behind(work.root, build) or PERSON) > PERSON:
                    self.recorder.decided(request, "rejected")
        elif work.action in (Action.ACCEPT, Action.REJECT):
            request = self.recorder.request_behind(work.root, work.name) or PERSON
            if (self._has_written or outcome.ending not in STOPPED) and self.recorder.is_proposal(request):
                self.recorder.decided(request, "accepted" if work.action is Action.ACCEPT else "rejected")

    def _set_waker(self, text: str | None) -> None:
        """A control group's folder has nothing else that would start the extension after a restart."""
        with suppress(RepoSketchError, OSError):
            asyncio.run(store(DiskWorkspace(self.follower.root), WAKER_PATH, text))
