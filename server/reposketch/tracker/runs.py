"""The person's runs that are going on, each with a reader of its output."""

from reposketch.tracker.errors import DebugErrors, ErrorReader, source_of
from reposketch.tracker.events import ErrorName, Source
from reposketch_shared.protocol.study import RunOutput


class Runs:
    def __init__(self) -> None:
        self._readers: dict[str, ErrorReader] = {}
        self._debug_sessions: dict[str, bool] = {}
        """Whether each is known to be going on."""
        self._debugger = DebugErrors()
        """It outlives its session, whose traceback may still be on its way through a terminal."""

    def read(self, output: RunOutput) -> tuple[list[ErrorName], Source]:
        if not (source := source_of(output.command, output.place)):
            return [], output.place
        if output.place == "debug":
            if output.run not in self._debug_sessions and not any(self._debug_sessions.values()):
                self._debugger = DebugErrors()
            if output.is_over or output.run not in self._debug_sessions:
                self._debug_sessions[output.run] = not output.is_over
        if output.stopped_at:
            return self._debugger.stopped(output.stopped_at, output.text), source
        errors = self._readers.setdefault(output.run, ErrorReader()).feed(output.text)
        if output.is_over:
            errors += self._readers.pop(output.run).close()
        return self._debugger.printed(errors) if source == "debug" else errors, source

    def pause(self) -> None:
        """Nothing is heard during a pause, not even that a run has ended."""
        self._debug_sessions = dict.fromkeys(self._debug_sessions, False)
