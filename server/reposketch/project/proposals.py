"""Changes that wait for the user's consent, because they touch the user's text or remove something."""

from collections.abc import Collection
from functools import partial

from pydantic import BaseModel, TypeAdapter, ValidationError

from reposketch.project.bookkeeping import keep_out_of_git
from reposketch.project.draft import Changes, DraftWorkspace
from reposketch.project.lock import Lock
from reposketch.project.project import Project
from reposketch.project.workspace import OWN_FOLDER, store
from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.diffs import carried_over, diff_of_files
from reposketch_shared.errors import BadInput
from reposketch_shared.paths import refusal
from reposketch_shared.tree import TREE_PATH

PROPOSALS_PATH = f"{OWN_FOLDER}proposals.json"
KEPT_PROPOSALS = 20


class Proposal(BaseModel):
    kind: str
    """A new proposal replaces the waiting one of its kind."""
    title: str
    moves: dict[str, str] = {}
    """They come before the changes."""
    changes: Changes
    records: Lock = Lock()
    """What the lock gains with it."""
    stale: dict[str, str] = {}
    """The user's functions that it brings up to date, as `path::name`, each with the reason."""

    def diff(self) -> str:
        return diff_of_files(self.moves, self.changes)


PROPOSALS = TypeAdapter(list[Proposal])


def proposal_of(kind: str, title: str, project: Project, draft: Project) -> Proposal | None:
    """How a draft differs from its project. None if no file does."""
    assert isinstance(draft.workspace, DraftWorkspace)
    changes = {
        path: (old, new)
        for path, (old, new) in draft.workspace.changes.items()
        if old != new and (path == TREE_PATH or not path.startswith(OWN_FOLDER))
    }
    if not changes and not draft.workspace.moves:
        return None
    records = draft.lock.beyond(project.lock)
    return Proposal(kind=kind, title=title, moves=draft.workspace.moves, changes=changes, records=records)


async def waiting(project: Project) -> list[Proposal]:
    """Without those that the user's later edits have overtaken."""
    return [proposal for proposal in await stored(project) if fits(project, proposal)]


async def stored(project: Project) -> list[Proposal]:
    document = await project.workspace.read(PROPOSALS_PATH)
    try:
        return PROPOSALS.validate_json(document.text) if document else []
    except ValidationError:
        raise BadInput(f"{PROPOSALS_PATH} is damaged: delete it.") from None


async def offer(project: Project, proposal: Proposal) -> None:
    others = [other for other in await stored(project) if other.kind != proposal.kind]
    await keep_out_of_git(project.workspace)
    await _store(project, [*others, proposal][-KEPT_PROPOSALS:])


async def withdraw(project: Project, kinds: Collection[str]) -> None:
    proposals = await stored(project)
    if any(proposal.kind in kinds for proposal in proposals):
        await _store(project, [proposal for proposal in proposals if proposal.kind not in kinds])


async def accept(project: Project, proposal: Proposal) -> None:
    await project.refresh()
    if not fits(project, proposal):
        raise BadInput(f'"{proposal.title}" no longer fits the files: build again for a new proposal.')
    for old_path, new_path in proposal.moves.items():
        await project.move(old_path, new_path)
    with project.consenting():
        for path, (old, new) in proposal.changes.items():
            await project.edit(path, partial(_changed, path, old, new))
    _take_records(project, proposal.records)
    await project.save_lock()
    await withdraw(project, [proposal.kind])


def fits(project: Project, proposal: Proposal) -> bool:
    """Its paths are trusted no more than a model's, as the file could come with a cloned repository."""
    origins = {new: old for old, new in proposal.moves.items()}
    is_due = False
    for new_path, old_path in origins.items():
        if refusal(new_path) or project.exists(new_path) == project.exists(old_path):
            return False
        is_due |= project.exists(old_path)
    for path, (old, new) in proposal.changes.items():
        is_known = path == TREE_PATH or project.exists(path)
        current = project.text(path if is_known else origins.get(path, path))
        if (refusal(path) and not is_known) or path in project.assets:
            return False
        if current != new:  # An earlier attempt may have been killed half-way.
            if _changed(path, old, new, current) == current:
                return False
            is_due = True
    return is_due


def _changed(path: str, old: str | None, new: str | None, current: str | None) -> str | None:
    """`current` itself where the change does not fit."""
    if current == old:
        return new
    if old is None or new is None or current is None:
        return current
    merged, is_whole = carried_over(old, new, current)
    return merged if is_whole and (not is_python(path) or parses(merged)) else current


def _take_records(project: Project, records: Lock) -> None:
    lock = project.lock
    for path, units in records.files.items():
        for key, unit in units.items():
            if (unit.checked or unit.hash) == project.hash_of(path, key):
                lock.files.setdefault(path, {})[key] = unit
    lock.other_blocks |= records.other_blocks
    lock.set_blocks(records.blocks or lock.blocks)
    lock.exhausted = sorted({*lock.exhausted, *records.exhausted})


async def _store(project: Project, proposals: list[Proposal]) -> None:
    text = PROPOSALS.dump_json(proposals).decode() if proposals else None
    await store(project.workspace, PROPOSALS_PATH, text)
