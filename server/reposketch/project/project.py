"""A project's files with their lock. Every write goes through here, obeys ownership, and is recorded."""

import asyncio
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from reposketch.project import ownership
from reposketch.project.bookkeeping import Books, enter
from reposketch.project.cache import Summaries
from reposketch.project.draft import DraftWorkspace
from reposketch.project.history import Step
from reposketch.project.lock import Lock, Owner, Unit
from reposketch.project.readme_file import NoReadme, is_readme, readme_among
from reposketch.project.workspace import NotText, Workspace
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.summaries import Summary
from reposketch_shared.code.units import body_unit, unit_hashes
from reposketch_shared.errors import BadInput
from reposketch_shared.paths import clash, refusal
from reposketch_shared.requirements import Requirements, read_requirements
from reposketch_shared.tree import TREE_PATH, oversize

Change = Callable[[str | None], str | None]
"""From a file's current text to its new text. None stands for no file."""


class Project:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._books = Books(workspace)
        self.summaries = Summaries(workspace.root)
        self.lock = Lock()
        self.stored_lock = self._books.stored_lock
        self.has_lock = False
        """Whether there was one at the start."""
        self.files: dict[str, str] = {}
        """The text files, as last read or written."""
        self.assets: dict[str, Path] = {}
        """The other files."""
        self.sketch: str | None = None
        """The text of the repository sketch."""
        self.was_saved_meanwhile = False
        """Whether somebody else has changed a file since the project was loaded."""
        self.may_change_users_text = False
        """Only ever set on a draft, or for a change that the user has accepted."""
        self._readme_path = ""
        self._writing = asyncio.Lock()

    async def load(self) -> None:
        if lock := await self.stored_lock.read():
            self.lock, self.has_lock = lock, True
        step = self._books.unrecorded_step()
        if is_behind := step is not None and await self._was_made(step):
            enter(step, self.lock)
        self._books.open(self.lock, is_behind=is_behind)
        await self.refresh()
        self.was_saved_meanwhile = False

    async def refresh(self) -> None:
        files, assets = {}, {}
        async with self._writing:
            for path in await self._paths():
                try:
                    if document := await self.workspace.read(path):
                        files[path] = document.text
                except NotText:
                    if is_python(path) or is_readme(path):
                        raise
                    assets[path] = self.workspace.root / path
            document = await self.workspace.read(TREE_PATH)
            sketch = document.text if document else None
            if reason := oversize(sketch or ""):
                raise BadInput(reason)
            self.was_saved_meanwhile |= (files, sketch) != (self.files, self.sketch)
            self.files, self.assets, self.sketch, self._readme_path = files, assets, sketch, ""

    @property
    def readme_path(self) -> str:
        if self._readme_path not in self.files:
            self._readme_path = readme_among(self.files) or ""
        if not self._readme_path:
            raise NoReadme(self.workspace.root)
        return self._readme_path

    def requirements(self, *, keep_minor: bool = True, restored: Collection[str] = ()) -> Requirements:
        path = self.readme_path
        return read_requirements(self.files[path], path, keep_minor=keep_minor, restored=restored)

    @property
    def is_draft(self) -> bool:
        return isinstance(self.workspace, DraftWorkspace)

    def exists(self, path: str) -> bool:
        return path in self.files or path in self.assets

    def may_create(self, path: str) -> bool:
        """A file that the user deleted is not brought back."""
        is_known = self.exists(path) or path in self.lock.files
        return not (is_known or clash(path, [*self.files, *self.assets]) or self.workspace.refusal(path))

    def text(self, path: str) -> str | None:
        return self.sketch if path == TREE_PATH else self.files.get(path)

    def summary(self, path: str) -> Summary:
        text = self.text(path)
        return Summary(False, {}, {}, []) if text is None else self.summaries(path, text)

    def unit(self, path: str, key: str) -> Unit | None:
        return self._records(path).get(key)

    def hash_of(self, path: str, key: str) -> str:
        return self.summary(path).hashes.get(key, "")

    def owns(self, path: str, key: str) -> bool:
        """Whether the unit is generated and unchanged."""
        return ownership.is_generated(self.unit(path, key), self.hash_of(path, key))

    def owns_file(self, path: str) -> bool:
        is_whole = path in self.lock.files and not self.deleted(path)
        return is_whole and all(self.owns(path, key) for key in self.summary(path).hashes)

    def may_fill(self, function: FunctionId) -> bool:
        """A placeholder is anybody's to fill. Any other body must be the product's own."""
        found = self.summary(function.path).functions.get(function.name)
        is_free = found and (found.is_placeholder or self.may_change_users_text)
        return bool(is_free) or self.owns(function.path, body_unit(function.name))

    def deleted(self, path: str) -> set[str]:
        """The recorded units that the user has removed from a file."""
        recorded = {*self._records(path), *(self.lock.listed if path == TREE_PATH else ())}
        return recorded - self.summary(path).hashes.keys()

    def permits(self, path: str, old: str | None, new: str | None) -> bool:
        """The ownership rule: a write keeps all the user's units, and brings back none that they deleted."""
        if old is None or self.may_change_users_text:
            return True
        if new is not None and ownership.revives(self._records(path), path, old, new):
            return False
        return not ownership.touches_users_text(self._records(path), path, old, new)

    @contextmanager
    def consenting(self) -> Iterator[None]:
        before, self.may_change_users_text = self.may_change_users_text, True
        try:
            yield
        finally:
            self.may_change_users_text = before

    async def edit(self, path: str, change: Change, *, owner: Owner = Owner.GENERATED) -> bool:
        """Apply the change to the latest text, again if the user saves meanwhile. True if it was made."""
        async with self._writing:
            while True:
                document = await self.workspace.read(path)
                old = document.text if document else None
                self.was_saved_meanwhile |= old != self.text(path)
                self._keep(path, old)
                try:
                    new = _with_line_ends_of(old, change(old))
                except SyntaxError:
                    return False  # The user is in the middle of an edit.
                if new == old or not self.permits(path, old, new):
                    return False
                step = Step(path=path, old=old, new=new, owner=owner)
                await self._books.announce(step, self.lock)
                if await self.workspace.apply(path, new, document.version if document else None):
                    break
            self._keep(path, new)
            await self._books.store(self.lock, enter(step, self.lock))
            return True

    async def update(self, path: str, change: Callable[[str], str]) -> bool:
        """An edit of a file that must exist."""
        return await self.edit(path, lambda text: None if text is None else change(text))

    async def create(self, path: str, text: str, *, owner: Owner = Owner.GENERATED) -> bool:
        return await self.edit(path, lambda existing: text if existing is None else existing, owner=owner)

    async def replace(self, path: str, text: str | None) -> bool:
        """The whole file, unless it was saved since it was last read, or only its layout would change."""
        seen = self.text(path)
        if seen is not None and text is not None and unit_hashes(path, seen) == unit_hashes(path, text):
            return False
        return await self.edit(path, lambda current: text if current == seen else current)

    async def move(self, old_path: str, new_path: str, *, is_recorded: bool = True) -> bool:
        """With its records. Only an undo keeps it out of the history."""
        async with self._writing:
            step = Step(path=new_path, moved_from=old_path)
            if is_recorded:
                await self._books.announce(step, self.lock)
            if not await self.workspace.move(old_path, new_path):
                return False
            self._keep(new_path, self.files.pop(old_path, None))
            if self.assets.pop(old_path, None):
                self.assets[new_path] = self.workspace.root / new_path
            await self._books.store(self.lock, enter(step, self.lock))
            return True

    async def draft(self) -> Project:
        """A copy whose writes stay in memory."""
        copy = Project(DraftWorkspace(self.workspace))
        copy.lock, copy.has_lock = Lock.model_validate(self.lock.model_dump()), self.has_lock
        copy.summaries = self.summaries
        await copy.refresh()
        copy.was_saved_meanwhile = False
        return copy

    async def save_lock(self, only: str = "") -> None:
        """`only` names the one file whose records have changed, which is quicker."""
        async with self._writing:
            await self._books.store(self.lock, [only] if only else ())

    async def fold_journal(self) -> None:
        """Leaves a lock file that is whole, ready to be committed."""
        if not self.stored_lock.is_whole:
            await self.save_lock()

    async def _paths(self) -> list[str]:
        """A generated file stays in view even if the user's .gitignore covers it."""
        listed = await self.workspace.paths()
        ignored = sorted(self.lock.files.keys() - {*listed})
        return listed + [path for path in ignored if not (refusal(path) or self.workspace.refusal(path))]

    def _records(self, path: str) -> ownership.Records:
        return self.lock.files.get(path, {})

    def _keep(self, path: str, text: str | None) -> None:
        if path == TREE_PATH:
            self.sketch = text
        elif text is None:
            self.files.pop(path, None)
        else:
            self.files[path] = text

    async def _was_made(self, step: Step) -> bool:
        if self.workspace.refusal(step.path):
            return False
        if step.path != TREE_PATH and step.path not in await self._paths() and refusal(step.path):
            return False
        try:
            document = await self.workspace.read(step.path)
        except NotText:
            return False
        return bool(document) if step.moved_from else (document and document.text) == step.new


def _with_line_ends_of(old: str | None, new: str | None) -> str | None:
    is_crlf = old and "\r\n" in old and "\n" not in old.replace("\r\n", "")
    return new.replace("\r\n", "\n").replace("\n", "\r\n") if new and is_crlf else new
