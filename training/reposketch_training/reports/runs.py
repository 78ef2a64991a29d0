"""A run's folder: one JSON line for each finished case, so that a second run goes on from there."""

import os
import subprocess
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, JsonValue, ValidationError

from reposketch_shared.errors import BadInput

RESULTS = "results.jsonl"
TO_RESUME = "Interrupted: run the same command to resume."
CHECKOUT = Path(__file__).parents[3]


class Setup(BaseModel):
    """Results that differ in any of these are never mixed."""

    model: str | None
    settings: dict[str, JsonValue] = {}
    seed: int = 0


class Record(Setup):
    profile: str
    """What is compared: a method, a data set or an outside generator."""
    task: str
    commit: str | None
    error: str | None = None
    """Why there is no result. The next run tries such a case again."""


class RunFolder[Row: Record]:
    def __init__(self, out: Path, row_type: type[Row]) -> None:
        self._file = out / RESULTS
        self.rows: dict[tuple[str, str], Row] = {}
        lines = self._file.read_bytes().splitlines() if self._file.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                row = row_type.model_validate_json(line)
            except ValidationError:
                raise BadInput(
                    f"Line {number} of {self._file} is not a result of this command: "
                    "delete that line, or choose another --out."
                ) from None
            self.rows[row.profile, row.task] = row

    def is_done(self, profile: str, task: str) -> bool:
        return (row := self.rows.get((profile, task))) is not None and not row.error

    def add(self, row: Row) -> None:
        self.rows[row.profile, row.task] = row
        self.save()

    def save(self) -> None:
        write_whole(self._file, "".join(row.model_dump_json() + "\n" for row in self.rows.values()))


@contextmanager
def open_run[Row: Record](
    out: Path, row_type: type[Row], setup: Setup, profiles: Collection[str]
) -> Iterator[RunFolder[Row]]:
    """Holds the folder's lock. Rows of other profiles are kept, whatever their setup."""
    for folder in (out / profile for profile in profiles):
        # A profile's folder may be emptied, so it must be the run's own.
        if folder.exists() and not (out / RESULTS).exists():
            raise BadInput(f"{folder} was not made by this command: choose another --out.")
    try:
        out.mkdir(parents=True, exist_ok=True)
        held = FileLock(out / "results.lock").acquire(blocking=False)
    except Timeout:
        raise BadInput(f"Another run is writing to {out}: wait for it, or choose another --out.") from None
    except OSError as error:
        raise BadInput(f"Cannot write to {out} ({error.strerror}): choose another --out.") from None
    with held:
        run = RunFolder(out, row_type)
        for key, row in list(run.rows.items()):
            if (
                row.profile in profiles
                and row.model_dump(include=set(Setup.model_fields)) != setup.model_dump()
            ):
                if not row.error:
                    raise BadInput(
                        f"{out} holds results of another model or other options: choose another --out."
                    )
                del run.rows[key]
        run.save()
        yield run


def grouped[Row: Record](rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def write_whole(file: Path, text: str) -> None:
    """An interruption leaves the old file or the new one, never half of one."""
    partial = file.with_suffix(".partial")
    with partial.open("w", encoding="utf-8", errors="backslashreplace") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
    partial.replace(file)


def own_commit() -> str | None:
    """RepoSketch's own commit, if it runs from a checkout."""
    if not (CHECKOUT / ".git").exists():
        return None
    # Not `describe --dirty`, which takes the index's lock from whoever is committing.
    git = ["git", "--no-optional-locks", "-C", str(CHECKOUT)]
    try:
        commit = subprocess.check_output([*git, "rev-parse", "--short=12", "HEAD"], text=True).strip()
        changes = subprocess.check_output([*git, "status", "--porcelain"])
    except OSError, subprocess.CalledProcessError:
        return None
    return f"{commit}-dirty" if changes else commit
