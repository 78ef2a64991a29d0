"""The projects in the editor's folders, each with a view that follows its files and buffers."""

import asyncio
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

from pygls.uris import from_fs_path

from reposketch.lsp.buffer import Buffer
from reposketch.lsp.channel import Closed
from reposketch.lsp.child import Child
from reposketch.lsp.messages import BufferChanged, Look
from reposketch.lsp.server import Server, file_of
from reposketch_shared.protocol.project import (
    PROJECT,
    PROJECT_CLOSED,
    FileView,
    ProjectChange,
    ProjectView,
    Root,
)
from reposketch_shared.tree import TREE_PATH

OWN_FOLDER = Path(TREE_PATH).parent
VIEWED_RECORDS = ("repo.sketch", "lock.json", "proposals.json")
PAUSE_SECONDS = 0.1
"""Changes that come within this time share one look."""
REST_FOR_A_LOOK, LONGEST_REST_SECONDS = 3, 2
"""A build writes all the time, and needs the processor more than the view does. Typing does not wait."""
IDLE_SECONDS = 120


@dataclass(eq=False)
class Project:
    root: Path
    view: ProjectView
    files: dict[str, FileView] = field(default_factory=dict)
    is_known: bool = False
    """Whether the view is the last one that the viewer worked out."""
    due: asyncio.Task[None] | None = None
    rests_until: float = 0

    def uri(self, path: str) -> str:
        return from_fs_path(str(self.root / path)) or ""


@dataclass(frozen=True)
class Document:
    """An open file of a project."""

    project: Project
    path: str
    buffer: Buffer

    @property
    def is_readme(self) -> bool:
        return self.path == self.project.view.readme


class Projects:
    def __init__(self, server: Server) -> None:
        self.by_root: dict[Path, Project] = {}
        self.on_view: list[Callable[[Project], None]] = []
        self.viewer = Child(IDLE_SECONDS, self.open_buffers, _unexpected, _unexpected)
        self._server = server

    def open_buffers(self) -> Iterator[BufferChanged]:
        return (BufferChanged(file, buffer.source) for file, buffer in self._server.buffers.items())

    def follow_folders(self) -> None:
        folders = self._folders()
        for root in [root for root in self.by_root if not any(map(root.is_relative_to, folders))]:
            closed = self.by_root.pop(root)
            self._show(closed, ProjectView(root=str(root)))
            self._server.tell(PROJECT_CLOSED, Root(root=str(root)))
        for folder in folders:
            self._project_at(folder)

    def project_of(self, file: Path) -> Project | None:
        """The nearest folder above the file that is sketched, or else the editor's folder."""
        folders = self._folders()
        if not any(map(file.is_relative_to, folders)):
            return None
        root = next((p for p in file.parents if p in folders or (p / OWN_FOLDER).is_dir()), None)
        return self._project_at(root) if root else None

    def document(self, uri: str) -> Document | None:
        file = file_of(uri)
        if file and file in self._server.buffers and (project := self.project_of(file)):
            return Document(project, file.relative_to(project.root).as_posix(), self._server.buffers[file])
        return None

    def changed(self, file: Path) -> None:
        folders = [folder for folder in self._folders() if file.is_relative_to(folder)]
        hidden = [part for part in file.relative_to(folders[0]).parts if part[0] == "."] if folders else []
        is_record = hidden == [OWN_FOLDER.name] and file.name in (*VIEWED_RECORDS, OWN_FOLDER.name)
        if (is_record or hidden in ([], [".gitignore"])) and (project := self.project_of(file)):
            self.look_soon(project, PAUSE_SECONDS if file in self._server.buffers else None)

    def look_soon(self, project: Project, pause: float | None = None) -> None:
        """By default, once the viewer has rested."""
        if pause is None:
            pause = max(PAUSE_SECONDS, project.rests_until - time.monotonic())

        async def later() -> None:
            await asyncio.sleep(pause)
            async with self.viewer.turn:  # What changes while another look goes on shares this one.
                project.due = None
            await self.look(project)

        project.due = project.due or asyncio.create_task(later())

    async def look(self, project: Project) -> None:
        start = time.monotonic()
        try:
            change = await self._change(project)
        except (Closed, RuntimeError) as fault:
            error = f"RepoSketch could not read the project ({str(fault) or 'its process stopped'})."
            change = ProjectChange.between(project.view, project.view.model_copy(update={"error": error}))
            project.is_known = False
        end = time.monotonic()
        project.rests_until = end + min(REST_FOR_A_LOOK * (end - start), LONGEST_REST_SECONDS)
        if change and self.by_root.get(project.root) is project:
            self._show(project, change.applied_to(project.view))
            self._server.tell(PROJECT, change)

    async def _change(self, project: Project) -> ProjectChange | None:
        look, project.is_known = Look(project.root, has_last=project.is_known), True
        with suppress(Closed):
            return await self.viewer.ask(look)
        return await self.viewer.ask(look)

    def _show(self, project: Project, view: ProjectView) -> None:
        project.view, project.files = view, {file.path: file for file in view.files}
        for listener in self.on_view:
            listener(project)

    def _project_at(self, root: Path) -> Project:
        if root not in self.by_root:
            self.by_root[root] = Project(root, ProjectView(root=str(root)))
            self.look_soon(self.by_root[root], pause=0)
        return self.by_root[root]

    def _folders(self) -> list[Path]:
        workspace = self._server.workspace
        uris = [folder.uri for folder in workspace.folders.values()] or [workspace.root_uri or ""]
        return [folder for uri in uris if (folder := file_of(uri))]


def _unexpected(message: object) -> NoReturn:
    raise AssertionError(f"A process that only looks has sent {message}")
