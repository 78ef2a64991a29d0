"""What goes with every write: a step in the history before it, and the lock after it."""

from collections.abc import Collection

from reposketch.project import ownership
from reposketch.project.draft import DraftWorkspace
from reposketch.project.history import History, Step
from reposketch.project.lock import Lock, format_lock
from reposketch.project.stored_lock import StoredLock
from reposketch.project.workspace import OWN_FOLDER, Workspace
from reposketch_shared.tree import TREE_PATH

IGNORE_PATH = f"{OWN_FOLDER}.gitignore"
IGNORE_TEXT = "/*\n!/.gitignore\n!/lock.json\n!/repo.sketch\n"


class Books:
    """For a draft, nothing is stored."""

    def __init__(self, workspace: Workspace) -> None:
        self.history = None if isinstance(workspace, DraftWorkspace) else History(workspace)
        self.stored_lock = StoredLock(workspace)
        self._workspace = workspace
        self._first_lock = ""
        self._is_behind = False
        self._has_written = False

    def unrecorded_step(self) -> Step | None:
        """A process may have been killed between writing a file and writing the lock."""
        return self.history.last_step_at(self.stored_lock.version) if self.history else None

    def open(self, lock: Lock, *, is_behind: bool) -> None:
        """`is_behind` says that the lock has gained a step since it was read."""
        is_in_file = not is_behind and self.stored_lock.is_whole
        self._first_lock = self.stored_lock.text if is_in_file else format_lock(lock)
        self._is_behind = is_behind

    async def announce(self, step: Step, lock: Lock) -> None:
        if self.history:
            if not self._has_written:
                await keep_out_of_git(self._workspace)
            if self._is_behind:
                await self.store(lock)
            self.stored_lock.sync()
            step.lock = self.stored_lock.version
            await self.history.record(step, self._first_lock)
            self._has_written = True

    async def store(self, lock: Lock, paths: Collection[str] = ()) -> None:
        """`paths` are the only files whose records have changed."""
        if self.history:
            await (self.stored_lock.write_part(lock, paths) if paths else self.stored_lock.write(lock))
            self._is_behind = False


def enter(step: Step, lock: Lock) -> set[str]:
    """Gives the paths whose records have changed."""
    if step.moved_from:
        return lock.rename(step.moved_from, step.path)
    if step.new is None:
        lock.files.pop(step.path, None)
    else:
        records = lock.files.get(step.path, {})
        lock.files[step.path] = ownership.recorded(records, step.path, step.old, step.new, step.owner)
    if step.path == TREE_PATH and step.old is None:
        lock.listed = []
    return {step.path}


async def keep_out_of_git(workspace: Workspace) -> None:
    if not await workspace.read(IGNORE_PATH):
        await workspace.apply(IGNORE_PATH, IGNORE_TEXT, None)
