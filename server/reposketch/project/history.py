"""Every write of the last builds, recorded before it is made, so that it can be finished or taken back."""

import shutil
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reposketch.project.lock import Owner
from reposketch.project.workspace import Workspace
from reposketch_shared.errors import BadInput

HISTORY_FOLDER = ".reposketch/history"
KEPT_BUILDS = 20


class Step(BaseModel):
    """None stands for no file."""

    version: int = 1
    path: str
    old: str | None = None
    new: str | None = None
    moved_from: str = ""
    """For a move, which has no texts."""
    owner: Owner = Owner.GENERATED
    lock: str = ""
    """The version of the lock as it stood, to tell whether it has caught up."""


class History:
    """A folder for each build, with the lock that it started from and a file for each step."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._build: str | None = None
        self._steps = 0

    async def record(self, step: Step, lock_text: str) -> None:
        if self._build is None:
            builds = self.builds()
            for old in builds[: 1 - KEPT_BUILDS]:
                self.forget(old)
            build = f"{int(builds[-1]) + 1 if builds else 1:06}"
            self.forget(build)
            await self._write(f"{build}/lock", lock_text)
            self._build = build
        await self._write(f"{self._build}/{self._steps + 1:06}.json", step.model_dump_json())
        self._steps += 1

    def builds(self) -> list[str]:
        """Without one that was stopped before its first step."""
        return sorted(step.parent.name for step in self._folder.glob(f"{'[0-9]' * 6}/000001.json"))

    async def steps(self, build: str) -> list[Step]:
        return [await self._step(build, name) for name in self._names(build)]

    async def last_step(self) -> Step | None:
        builds = self.builds()
        return await self._step(builds[-1], self._names(builds[-1])[-1]) if builds else None

    async def lock_before(self, build: str) -> str:
        return await self._read(f"{build}/lock")

    def forget(self, build: str) -> None:
        """The first step goes first, so that a build is never half there."""
        if (self._folder / build).is_symlink():
            (self._folder / build).unlink()
        (self._folder / build / "000001.json").unlink(missing_ok=True)
        shutil.rmtree(self._folder / build, ignore_errors=True)

    @property
    def _folder(self) -> Path:
        if reason := self._workspace.refusal(f"{HISTORY_FOLDER}/build"):
            raise BadInput(f"{reason}: move it away.")
        return self._workspace.root / HISTORY_FOLDER

    def _names(self, build: str) -> list[str]:
        return sorted(file.name for file in (self._folder / build).glob("[0-9]*.json"))

    async def _step(self, build: str, name: str) -> Step:
        try:
            return Step.model_validate_json(await self._read(f"{build}/{name}"))
        except ValidationError:
            raise BadInput(f"{HISTORY_FOLDER}/{build} is damaged: delete that folder.") from None

    async def _read(self, name: str) -> str:
        document = await self._workspace.read(f"{HISTORY_FOLDER}/{name}")
        return document.text if document else ""

    async def _write(self, name: str, text: str) -> None:
        await self._workspace.apply(f"{HISTORY_FOLDER}/{name}", text, None)
