"""What the study commands do. All of it runs on one thread, which owns the database connection."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from reposketch.lsp.study_session import Session
from reposketch.tracker.database import Deleted
from reposketch.tracker.following import Follower
from reposketch.tracker.place import database_file
from reposketch.tracker.recorder import Recorder
from reposketch.tracker.recording import Log
from reposketch.tracker.rules import Rules
from reposketch.tracker.store import Store
from reposketch.tracker.study_file import enrol, read_study
from reposketch_shared.errors import BadInput
from reposketch_shared.protocol import study as p

Buffers = Mapping[Path, str]


class Desk:
    def __init__(self) -> None:
        self.session: Session | None = None
        self._ended: Log | None = None

    @cached_property
    def _store(self) -> Store:
        return Store(database_file())

    def state(self) -> p.StudyState:
        return self.session.state() if self.session else p.StudyState()

    def read(self, file: p.StudyPath) -> p.StudyView:
        study = read_study(Path(file.path))
        conditions = [
            p.ConditionView(name=name, description=condition.described(), endpoint=condition.endpoint or "")
            for name, condition in study.conditions.items()
        ]
        given = [
            p.AssignmentView(participant=code, **one.model_dump()) for code, one in study.participants.items()
        ]
        return p.StudyView(name=study.name, projects=study.projects, conditions=conditions, assignments=given)

    def start(self, start: p.StudyStart, buffers: Buffers) -> None:
        if self.session:
            raise BadInput("This window is recording already: end that recording first.")
        if not start.consents:
            raise BadInput("Nothing is recorded without your consent.")
        file = Path(start.study_file) if start.study_file else None
        enrolment = enrol(file, start.participant, start.project, start.condition)
        if (enrolment.settings.endpoint or "") != start.confirmed_endpoint:
            raise BadInput("The study file's endpoint is not one that you confirmed: start again.")
        follower = Follower(Path(start.root), buffers)
        self.session = Session(
            Recorder.start(self._store, enrolment, follower.root, follower.files), follower
        )

    def reopen(self, roots: list[Path], buffers: Buffers) -> None:
        for root in roots:
            if not self.session and self._store.unfinished(root):
                follower = Follower(root, buffers)
                recorder = Recorder.reopen(self._store, root, follower.files)
                self.session = Session(recorder, follower) if recorder else None

    def pause(self, wanted: p.StudyPause) -> None:
        session = self._running()
        (session.pause if wanted.is_paused else session.recorder.resume)()

    def end(self, answers: p.StudyEnd) -> None:
        self._ended = self._running().end(answers)
        self._close()

    def in_session(self, step: Callable[[Session], object]) -> None:
        try:
            if self.session:
                step(self.session)
        except Deleted:
            self._close()
            raise

    def dashboard(self) -> p.StudyPage:
        from reposketch.tracker.report import dashboard  # numpy and jinja2, which a recording does without.

        if self.session:
            return p.StudyPage(html=dashboard(self.session.recorder.log, self.state().phase.capitalize()))
        return p.StudyPage(html=dashboard(self._ended, "Ended") if self._ended else "")

    def participants(self) -> p.Participants:
        newest_first = reversed(self._store.recordings())
        return p.Participants(codes=list(dict.fromkeys(recording.participant for recording in newest_first)))

    def export(self, wanted: p.StudyExport) -> p.StudyPath:
        """Gives the recording's file, or the folder if the participant has several."""
        from reposketch.tracker.export import export

        self.in_session(Session.save)
        logs = [self._store.log(one) for one in self._store.recordings() if one.participant == wanted.code]
        if not logs:
            raise BadInput(f"There is no recording of {wanted.code}.")
        files = export(logs, Path(wanted.folder), Rules())
        return p.StudyPath(path=str(files[0]) if len(logs) == 1 else wanted.folder)

    def delete(self, participant: p.Participant) -> None:
        if self.state().participant == participant.code:
            self._close()
        self._ended = None
        self._store.delete(participant.code)

    def _running(self) -> Session:
        if not self.session:
            raise BadInput("Nothing is being recorded.")
        return self.session

    def _close(self) -> None:
        if self.session:
            self.session.close()
        self.session = None
