"""Takes back the last build, as far as its text is still there."""

from dataclasses import dataclass, field
from functools import partial

from reposketch.project.history import History, Step
from reposketch.project.lock import Lock, parse_lock
from reposketch.project.project import Project
from reposketch.project.readme_file import is_readme
from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.names import bound_by, variables_in
from reposketch_shared.code.units import unit_hashes
from reposketch_shared.diffs import carried_over
from reposketch_shared.errors import BadInput
from reposketch_shared.paths import refusal
from reposketch_shared.tree import TREE_PATH


@dataclass
class Undone:
    restored: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """Files that are not as they were before the build, because they have changed since."""


async def undo(project: Project) -> Undone:
    history = History(project.workspace)
    if not (builds := history.builds()):
        raise BadInput("There is no build to take back.")
    steps = history.steps(builds[-1])
    old_lock = parse_lock(await history.lock_before(builds[-1]) or "{}")
    moves = {step.moved_from: step.path for step in steps if step.moved_from}
    writes: dict[str, list[Step]] = {}
    for step in reversed(steps):
        if not step.moved_from:
            writes.setdefault(moves.get(step.path, step.path), []).append(step)
    undone = Undone()
    for old_path, new_path in moves.items():
        may_move = project.exists(new_path) and not refusal(old_path)
        if may_move and await project.move(new_path, old_path, is_recorded=False):
            undone.restored.append(old_path)
        if project.exists(old_path) and not project.exists(new_path) and new_path in writes:
            writes[old_path] = writes.pop(new_path)
    for path, its_steps in writes.items():
        await _take_back(project, path, its_steps, undone)
    await project.refresh()
    _restore_records(project, old_lock, writes, undone)
    if project.has_lock:
        await project.save_lock()
    history.forget(builds[-1])
    return Undone(sorted({*undone.restored}), sorted(undone.kept))


async def _take_back(project: Project, path: str, steps: list[Step], undone: Undone) -> None:
    """The steps run from last to first."""
    is_known = path == TREE_PATH or path in project.files
    if not is_known and (refusal(path) or project.workspace.refusal(path) or path in project.assets):
        return  # History could come with a cloned repository, so its paths are not trusted.
    document = await project.workspace.read(path)
    text = current = document.text if document else None
    if current == steps[-1].old:
        return
    if _is_only_formatted(project, path, steps[0].new):
        text = steps[0].new
    for step in steps:
        text = _before(step, text)
    if text != current and await project.workspace.apply(path, text, document.version if document else None):
        undone.restored.append(path)
    if text != steps[-1].old:
        undone.kept.append(path)


def _is_only_formatted(project: Project, path: str, built: str | None) -> bool:
    if built is None or path not in project.files or not project.owns_file(path):
        return False
    return unit_hashes(path, built) == unit_hashes(path, project.files[path])


def _before(step: Step, text: str | None) -> str | None:
    if text in (step.new, step.old):
        return step.old
    if text is None or step.old is None or step.new is None or is_readme(step.path):
        return text
    return carried_over(step.new, step.old, text, partial(_keeps_edits, step, text))[0]


def _keeps_edits(step: Step, edited: str, merged: str) -> bool:
    """A unit goes back whole or not at all, and only if it is as the build left it."""
    if not is_python(step.path):
        return True
    if not (parses(merged) and parses(edited)):
        return False
    texts = (step.old or "", step.new or "", edited, merged)
    old, built, now, after = (unit_hashes(step.path, text) for text in texts)
    changed = [key for key in {*now, *after} if now.get(key) != after.get(key)]
    if not all(now.get(key) == built.get(key) and after.get(key) == old.get(key) for key in changed):
        return False
    lost_names = {*bound_by(parse(edited))} - {*bound_by(parse(merged))}
    return lost_names.isdisjoint(variables_in(parse(merged)))


def _restore_records(project: Project, old: Lock, writes: dict[str, list[Step]], undone: Undone) -> None:
    """On another branch nothing is restored, and its lock stays as it is."""
    lock = project.lock
    if not undone.restored and undone.kept:
        return
    for path, steps in writes.items():
        if project.text(path) is None and steps[-1].old is None:
            lock.files.pop(path, None)
        elif path in lock.files:
            present, earlier = project.summary(path).hashes, unit_hashes(path, steps[-1].old or "")
            added = unit_hashes(path, steps[0].new or "").keys() - earlier.keys()
            for key in added - present.keys():
                lock.files[path].pop(key, None)
    for path, units in old.files.items():
        for key, unit in units.items():
            if project.hash_of(path, key) in (unit.hash, unit.checked or unit.hash):
                lock.files.setdefault(path, {})[key] = unit
    lock.other_blocks |= old.other_blocks
    lock.set_blocks(old.blocks)
    lock.exhausted, lock.listed = old.exhausted, old.listed
