"""What a build may not do by itself, worked out on a draft and left as a proposal."""

import ast
from collections.abc import Collection
from functools import partial

from reposketch.pipeline.job import Job
from reposketch.pipeline.listing import left_files, moves
from reposketch.pipeline.repair.keeper import Keeper
from reposketch.pipeline.repair.repairer import Repairer
from reposketch.pipeline.revision import Revision
from reposketch.pipeline.session import drafted
from reposketch.pipeline.survey import Survey
from reposketch.project.project import Project
from reposketch.project.proposals import offer, proposal_of, withdraw
from reposketch.verify.snapshot import is_test_code
from reposketch_shared.code.functions import FunctionId, functions, parse
from reposketch_shared.code.lines import lines_of
from reposketch_shared.code.modules import Import, is_python, module_name
from reposketch_shared.code.moving import without_imports
from reposketch_shared.code.names import bound_by, variables_in
from reposketch_shared.code.splice import remove_functions
from reposketch_shared.tree import TREE_PATH, with_entries

REMOVAL = "removal"
NAMED_IN_TITLE = 4


async def offer_revision(job: Job, revision: Revision) -> None:
    """For what is the user's and is stale or failing. Each cause is worked on once."""
    project, failing = job.project, await _failing(job)
    stale = {t: why for t, why in revision.stale.items() if why.reason and not revision.is_ours(t)}
    if not (failing or stale or revision.refused):
        return
    draft = await drafted(job)
    repairer = Repairer(draft)
    theirs = revision.on_draft(draft, repairer, stale)
    for path, passages in revision.refused.items():
        await theirs.revise_sketch(path, passages)
    for path in dict.fromkeys(target.path for target in theirs.stale):
        await theirs.revise_bodies(path)
    await repairer.repair()
    changed = [path for path, text in draft.project.files.items() if text != project.files.get(path)]
    survey = Survey(draft.project, job.requirements)
    survey.settle(t for t in survey.targets if t.path in changed and t not in survey.dropped)
    stale = {target: why for target, why in stale.items() if _differs(project, draft.project, target)}
    names = [*map(str, {*stale, *(t for t in failing if _differs(project, draft.project, t))})] or changed
    title = f"Update {_listed(names)}"
    if proposal := proposal_of(f"revision of {' '.join(sorted(names))}", title, project, draft.project):
        proposal.stale = {str(target): why.reason for target, why in stale.items()}
        await offer(project, proposal)


async def offer_removal(job: Job, survey: Survey) -> None:
    """For code that the README or the tree no longer asks for."""
    project, moving = job.project, moves(job.project)
    files = [path for path in left_files(project) if path not in moving and path in project.files]
    await withdraw(project, [REMOVAL])
    if not files and not survey.dropped:
        return
    draft = (await drafted(job)).project
    for path in files:
        await draft.replace(path, None)
    targets = {t for t in survey.dropped | survey.tests_of(survey.dropped) if t.path not in files}
    gone: set[Import] = set()
    for path in sorted({target.path for target in targets}):
        gone |= await _remove(project, draft, path, {t.name for t in targets if t.path == path})
    for path in [path for path in draft.files if gone and is_python(path) and draft.summary(path).is_code]:
        await draft.update(path, partial(without_imports, path=path, gone=gone))
    title = f"Remove {_listed([*files, *map(str, survey.dropped)])}"
    if proposal := proposal_of(REMOVAL, title, project, draft):
        await offer(project, proposal)


async def _failing(job: Job) -> set[FunctionId]:
    """The user's functions that are suspected of a failure which is new."""
    project = job.project
    tries_again = job.options.repair_seconds or job.options.repair_tokens
    failures = [f for f in await Keeper(job).failures() if tries_again or f.key not in project.lock.exhausted]
    suspects = {suspect for failure in failures for suspect in failure.suspects}
    return {s for s in suspects if s.name and not is_test_code(s.path) and not project.may_fill(s)}


def _differs(project: Project, draft: Project, target: FunctionId) -> bool:
    before, after = project.summary(target.path).hashes, draft.summary(target.path).hashes
    return any(before[key] != after.get(key) for key in before if key.partition(" ")[2] == target.name)


async def _remove(project: Project, draft: Project, path: str, names: set[str]) -> set[Import]:
    """Gives what other files can no longer import."""
    source = draft.files.get(path, "")
    rest = _without(source, names) if is_python(path) else ""
    holds_more = any(not isinstance(s, ast.Import | ast.ImportFrom | ast.Expr) for s in parse(rest).body)
    if is_python(path) and (holds_more or path.endswith("__init__.py") or not project.owns_file(path)):
        await draft.replace(path, rest)
    else:
        await draft.replace(path, None)
        await draft.update(TREE_PATH, partial(with_entries, changes={path: None}))
    gone = {*bound_by(parse(source))} - {*bound_by(parse(rest))} if is_python(path) else set()
    return {Import(module_name(path), name) for name in gone}


def _without(source: str, names: set[str]) -> str:
    """A class goes with its last method, unless the file still uses it."""
    emptied = {name.partition(".")[0] for name in names if "." in name}
    rest = remove_functions(source, names)
    emptied -= {name.partition(".")[0] for name in functions(rest)} | variables_in(parse(rest))
    lines = lines_of(rest)
    classes = [s for s in parse(rest).body if isinstance(s, ast.ClassDef) and s.name in emptied]
    for node in reversed(classes):
        start = min([node.lineno, *(decorator.lineno for decorator in node.decorator_list)]) - 1
        while start and not lines[start - 1].strip():
            start -= 1
        del lines[start : node.end_lineno]
    return "\n".join(lines) if classes else rest


def _listed(names: Collection[str]) -> str:
    more = len(names) - NAMED_IN_TITLE
    return ", ".join(sorted(names)[:NAMED_IN_TITLE]) + (f" and {more} more" if more > 0 else "")
