"""Every write of the last builds, recorded before it is made, so that it can be finished or taken back."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt, ValidationError

from reposketch.project.lock import Owner
from reposketch.project.workspace import Workspace
from reposketch_shared.diffs import shared_end, shared_start
from reposketch_shared.errors import BadInput, RepoSketchError

HISTORY_FOLDER = ".reposketch/history"
STEPS = "steps.jsonl"
FIRST_STEP_IN_VERSION_1 = "000001.json"
"""That had a file for each step."""
KEPT_BUILDS = 20


class Step(BaseModel):
    """None stands for no file."""

    version: int = 2
    path: str
    old: str | None = None
    new: str | None = None
    moved_from: str = ""
    """For a move, which has no texts."""
    owner: Owner = Owner.GENERATED
    lock: str = ""
    """The version of the lock as it stood, to tell whether it has caught up."""
    splice: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """Only as stored: where `new` goes in the file's last text, and how many characters it replaces."""


class History:
    """A folder for each build, with the lock that it started from and a line for each step."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._build = ""
        self._size = 0
        self._texts: dict[str, str | None] = {}

    async def record(self, step: Step, lock_text: str) -> None:
        if self._build and (file := self._file(self._build, STEPS)).exists():
            self._append(file, _line(_shortened(step, self._texts.get(step.path))).encode())
        else:
            await self._start_build(_line(step), lock_text)
        self._texts[step.path] = step.new

    def builds(self) -> list[str]:
        """Without one that was stopped before its first step."""
        patterns = (f"{'[0-9]' * 6}/{name}" for name in (STEPS, FIRST_STEP_IN_VERSION_1))
        return sorted({file.parent.name for pattern in patterns for file in self._folder.glob(pattern)})

    def steps(self, build: str) -> list[Step]:
        return list(_whole([_step(build, line) for line in self._lines(build)]))

    def last_step_at(self, lock_version: str) -> Step | None:
        """The last step of all, if the lock has not changed since."""
        for build in self.builds()[-1:]:
            if any(_step(build, line).lock == lock_version for line in self._lines(build)[-1:]):
                return self.steps(build)[-1]
        return None

    async def lock_before(self, build: str) -> str:
        document = await self._workspace.read(f"{HISTORY_FOLDER}/{build}/lock")
        return document.text if document else ""

    def forget(self, build: str) -> None:
        """The steps go first, so that a build is never half there."""
        if (self._folder / build).is_symlink():
            (self._folder / build).unlink()
        for name in (STEPS, FIRST_STEP_IN_VERSION_1):
            (self._folder / build / name).unlink(missing_ok=True)
        shutil.rmtree(self._folder / build, ignore_errors=True)

    async def _start_build(self, first_line: str, lock_text: str) -> None:
        builds = self.builds()
        for old in builds[: 1 - KEPT_BUILDS]:
            self.forget(old)
        build = f"{int(builds[-1]) + 1 if builds else 1:06}"
        self.forget(build)
        await self._workspace.apply(f"{HISTORY_FOLDER}/{build}/lock", lock_text, None)
        await self._workspace.apply(f"{HISTORY_FOLDER}/{build}/{STEPS}", first_line, None)
        self._build, self._size, self._texts = build, len(first_line.encode()), {}

    def _append(self, file: Path, line: bytes) -> None:
        try:
            with file.open("r+b") as stream:
                stream.truncate(stream.seek(self._size))  # A write that failed may have left a part.
                stream.write(line)
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise RepoSketchError(
                f"{HISTORY_FOLDER} cannot be written ({error.strerror}): fix that and try again."
            ) from None
        self._size += len(line)

    def _lines(self, build: str) -> list[bytes]:
        """A line that a kill has cut short, or a power cut has holed, is of a write that was never made."""
        if not (file := self._file(build, STEPS)).exists():
            steps = sorted(file.parent.glob("[0-9]*.json"))
            return [self._file(build, step.name).read_bytes() for step in steps]
        return file.read_bytes().partition(b"\0")[0].split(b"\n")[:-1]

    @property
    def _folder(self) -> Path:
        return self._file("build").parent

    def _file(self, *names: str) -> Path:
        path = "/".join([HISTORY_FOLDER, *names])
        if reason := self._workspace.refusal(path):
            raise BadInput(f"{reason}: move it away.")
        return self._workspace.root / path


def _line(step: Step) -> str:
    return step.model_dump_json(exclude_none=True) + "\n"


def _step(build: str, line: bytes) -> Step:
    try:
        return Step.model_validate_json(line)
    except ValidationError:
        raise BadInput(f"{HISTORY_FOLDER}/{build} is damaged: delete that folder.") from None


def _shortened(step: Step, last: str | None) -> Step:
    """A file is written once for each function, so whole texts would grow with the square of its size."""
    if last is None or step.new is None or step.old != last:
        return step
    start = shared_start(last, step.new)
    end = shared_end(last[start:], step.new[start:])
    middle = step.new[start : len(step.new) - end]
    return step.model_copy(update={"old": None, "new": middle, "splice": (start, len(last) - end - start)})


def _whole(stored: list[Step]) -> Iterator[Step]:
    texts: dict[str, str | None] = {}
    for step in stored:
        if step.splice:
            (start, length), old = step.splice, texts.get(step.path) or ""
            step.old, step.new, step.splice = (
                old,
                old[:start] + (step.new or "") + old[start + length :],
                None,
            )
        texts[step.path] = step.new
        yield step
