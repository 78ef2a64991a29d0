"""The tracker's SQLite file: where it is, its schema, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from reposketch_shared.errors import BadInput

WAIT_FOR_OTHER_WRITERS_SECONDS = 30
MIGRATIONS = [
    """
    CREATE TABLE recordings (id TEXT PRIMARY KEY, participant TEXT NOT NULL, recording TEXT NOT NULL);
    CREATE TABLE events (
        recording TEXT NOT NULL REFERENCES recordings ON DELETE CASCADE,
        event TEXT NOT NULL
    );
    CREATE INDEX events_by_recording ON events (recording);
    -- What it takes to go on after a restart. It is never exported, and goes when the recording ends.
    CREATE TABLE unfinished (
        recording TEXT PRIMARY KEY REFERENCES recordings ON DELETE CASCADE,
        folder TEXT NOT NULL,
        settings TEXT NOT NULL
    );
    CREATE TABLE marks (
        recording TEXT NOT NULL REFERENCES unfinished ON DELETE CASCADE,
        path TEXT NOT NULL,
        marks TEXT NOT NULL,
        PRIMARY KEY (recording, path)
    );
    """,
    """
    -- The request behind each proposal and each build that the person may yet accept, reject or undo.
    CREATE TABLE results (
        recording TEXT NOT NULL REFERENCES unfinished ON DELETE CASCADE,
        result TEXT NOT NULL,
        request INTEGER NOT NULL,
        PRIMARY KEY (recording, result)
    );
    """,
]
"""Only ever appended to. The schema's version is the number that have been applied."""


class Deleted(BadInput):
    """Somebody has deleted the participant while they were being recorded."""


class Database:
    def __init__(self, file: Path) -> None:
        self.file = file
        with self._explaining():
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(
                file, timeout=WAIT_FOR_OTHER_WRITERS_SECONDS, isolation_level=None
            )
            # SQLite does not wait for another process while it changes the journal's mode.
            with FileLock(file.with_suffix(".lock")):
                for pragma in ("journal_mode = WAL", "foreign_keys = ON", "secure_delete = ON"):
                    self._connection.execute(f"PRAGMA {pragma}")
                self._migrate()

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[sqlite3.Connection]:
        if self._connection.in_transaction:
            yield self._connection
            return
        with self._explaining(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield self._connection

    def wipe_deleted(self) -> None:
        """The write-ahead log still holds deleted rows."""
        with self._explaining():
            self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def _migrate(self) -> None:
        [version] = self._connection.execute("PRAGMA user_version").fetchone()
        if version > len(MIGRATIONS):
            raise BadInput(f"{self.file} is from a newer RepoSketch (schema {version}): upgrade RepoSketch.")
        for number, script in enumerate(MIGRATIONS[version:], start=version + 1):
            with self._connection:
                self._connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number};")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.IntegrityError:
            raise Deleted("This recording has been deleted: start a new one.") from None
        except (OSError, sqlite3.OperationalError) as error:
            raise BadInput(f"{self.file} cannot be used ({error}): fix that and try again.") from None
        except sqlite3.DatabaseError, ValidationError:
            raise BadInput(f"{self.file} is damaged: move it away, and import your exports again.") from None
