"""Where a project stands, from its files and its lock alone: no model, and no code is run."""

from collections.abc import Iterator

from pydantic import BaseModel

from reposketch.pipeline.listing import left_files, listed_files, moves
from reposketch.pipeline.result import Verdict
from reposketch.pipeline.survey import Survey, unit_of
from reposketch.project.project import Project
from reposketch.project.proposals import waiting
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import signature_unit
from reposketch_shared.requirements import Requirements
from reposketch_shared.states import State
from reposketch_shared.tree import TREE_PATH

STATES = {state.value: state for state in State}


class Passage(BaseModel):
    line: int
    text: str
    is_new: bool
    """Added or edited since the last build."""


class Status(BaseModel):
    has_lock: bool
    units: list[Verdict]
    unserved: list[Passage]
    """README blocks that no function or resource is linked to."""
    proposals: list[str]


async def status(project: Project, requirements: Requirements | None = None) -> Status:
    requirements = requirements or project.requirements()
    survey, proposals = Survey(project, requirements), await waiting(project)
    lines = {block.id: block.line for block in requirements.readme.blocks}
    proposed = {name: reason for proposal in proposals for name, reason in proposal.stale.items()}
    units = [Verdict(path=path, name="", state=state, reason=why) for path, state, why in _files(project)]
    for target in survey.targets:
        state, reason = _state(project, survey, target)
        if str(target) in proposed:
            state, reason = State.STALE, proposed[str(target)]
        verdict = Verdict(path=target.path, name=target.name, state=state, reason=reason)
        keys = [unit_of(target), *([signature_unit(target.name)] if target.name else [])]
        verdict.is_users = not all(project.owns(target.path, key) for key in keys)
        verdict.lines = sorted(lines[block] for block in survey.trace.blocks(target))
        units.append(verdict)
    return Status(
        has_lock=project.has_lock,
        units=units,
        unserved=[
            Passage(line=block.line, text=block.text, is_new=block.id in survey.new_passages)
            for block in survey.trace.unserved()
        ],
        proposals=[proposal.title for proposal in proposals],
    )


def _files(project: Project) -> Iterator[tuple[str, State, str]]:
    moved = moves(project)
    if project.sketch is None:
        yield TREE_PATH, State.TO_DO, "not written"
    for path in left_files(project):
        if path in moved:
            yield path, State.STALE, f"to be moved to {moved[path]}"
        else:
            yield path, State.DROPPED, "no longer in the tree"
    for path in listed_files(project):
        if not project.exists(path) and path not in moved.values():
            yield path, State.TO_DO, "not written"
    for path in project.files:
        if is_python(path) and not project.summary(path).is_code:
            yield path, State.FAILING, "it does not parse"


def _state(project: Project, survey: Survey, target: FunctionId) -> tuple[State, str]:
    if target.name and project.summary(target.path).functions[target.name].is_placeholder:
        return State.TO_DO, "a placeholder"
    if target in survey.dropped:
        return State.DROPPED, "the README no longer asks for it"
    if stale := survey.stale.get(target):
        return State.STALE, stale.reason
    record = survey.record(target)
    if not record or not record.check:
        return State.UNCHECKED, ""
    if (record.checked or record.hash) != project.hash_of(target.path, unit_of(target)):
        return State.UNCHECKED, "edited since the last check"
    state, _, reason = record.check.partition(": ")
    return STATES.get(state, State.UNCHECKED), reason
