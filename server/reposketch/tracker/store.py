"""The recordings on this machine."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from reposketch.tracker.authorship import Marks
from reposketch.tracker.database import Database
from reposketch.tracker.events import EVENT, Event
from reposketch.tracker.recording import Log, Recording, merged
from reposketch.tracker.study_file import Condition
from reposketch_shared.code.units import digest

UPSERT = """INSERT INTO recordings VALUES (?, ?, ?)
    ON CONFLICT DO UPDATE SET participant = excluded.participant, recording = excluded.recording"""


class Store(Database):
    def recordings(self) -> list[Recording]:
        """Oldest first."""
        with self.transaction(writes=False) as sql:
            found = [
                Recording.model_validate_json(row)
                for [row] in sql.execute("SELECT recording FROM recordings")
            ]
        return sorted(found, key=lambda recording: recording.started)

    def recording(self, identifier: str) -> Recording | None:
        with self.transaction(writes=False) as sql:
            row = sql.execute("SELECT recording FROM recordings WHERE id = ?", [identifier]).fetchone()
            return Recording.model_validate_json(row[0]) if row else None

    def log(self, recording: Recording) -> Log:
        with self.transaction(writes=False) as sql:
            rows = sql.execute("SELECT event FROM events WHERE recording = ? ORDER BY rowid", [recording.id])
            return Log(recording, [EVENT.validate_json(row) for [row] in rows])

    def add(self, log: Log) -> bool:
        """Whether it brought anything new."""
        with self.transaction() as sql:
            stored = self.recording(log.recording.id)
            known = self.log(stored) if stored else None
            if known and (log := merged(known, log)) == known:
                return False
            row = log.recording.id, log.recording.participant, log.recording.model_dump_json()
            sql.execute(UPSERT, row)
            self.append(log.recording.id, log.events[len(known.events) if known else 0 :])
        return True

    def append(self, identifier: str, events: Iterable[Event]) -> None:
        with self.transaction() as sql:
            rows = ((identifier, EVENT.dump_json(event).decode()) for event in events)
            sql.executemany("INSERT INTO events VALUES (?, ?)", rows)

    def amend(self, identifier: str, **fields: object) -> None:
        """Leaves the other fields as they are stored, whoever has changed them."""
        with self.transaction() as sql:
            if stored := self.recording(identifier):
                amended = stored.model_copy(update=fields).model_dump_json()
                sql.execute("UPDATE recordings SET recording = ? WHERE id = ?", [amended, identifier])

    def delete(self, participant: str) -> int:
        """Gives the number of recordings that went."""
        with self.transaction() as sql:
            count = sql.execute("DELETE FROM recordings WHERE participant = ?", [participant]).rowcount
        self.wipe_deleted()
        return count

    def begin(self, recording: Recording, folder: Path, settings: Condition) -> None:
        with self.transaction() as sql:
            self.add(Log(recording, []))
            row = recording.id, digest(folder.as_uri()), settings.model_dump_json()
            sql.execute("INSERT INTO unfinished VALUES (?, ?, ?)", row)

    def unfinished(self, folder: Path) -> list[tuple[Recording, Condition]]:
        """Newest first."""
        query = """SELECT recordings.recording, settings FROM unfinished JOIN recordings
            ON id = unfinished.recording WHERE folder = ? ORDER BY unfinished.rowid DESC"""
        with self.transaction(writes=False) as sql:
            return [
                (Recording.model_validate_json(recording), Condition.model_validate_json(settings))
                for recording, settings in sql.execute(query, [digest(folder.as_uri())])
            ]

    def marks(self, identifier: str) -> dict[str, Marks]:
        with self.transaction(writes=False) as sql:
            rows = sql.execute("SELECT path, marks FROM marks WHERE recording = ?", [identifier])
            return {path: json.loads(marks) for path, marks in rows}

    def keep_marks(self, identifier: str, marks: Mapping[str, Marks]) -> None:
        with self.transaction() as sql:
            rows = ((identifier, path, json.dumps(lines)) for path, lines in marks.items())
            sql.executemany("INSERT OR REPLACE INTO marks VALUES (?, ?, ?)", rows)

    def request_behind(self, identifier: str, result: str) -> int | None:
        query = "SELECT request FROM results WHERE recording = ? AND result = ?"
        with self.transaction(writes=False) as sql:
            row = sql.execute(query, [identifier, result]).fetchone()
        return row[0] if row else None

    def keep_result(self, identifier: str, result: str, request: int) -> None:
        with self.transaction() as sql:
            sql.execute("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", [identifier, result, request])

    def finish(self, identifier: str) -> None:
        with self.transaction() as sql:
            sql.execute("DELETE FROM unfinished WHERE recording = ?", [identifier])
        self.wipe_deleted()
