"""A small model revises one body at a time, and only where no rule can."""

import ast
from collections.abc import Sequence

from reposketch.pipeline.file_sketcher import is_documented
from reposketch.pipeline.job import Job
from reposketch.pipeline.repair.repairer import Repairer
from reposketch.pipeline.sketch_filler import steered_body
from reposketch.pipeline.survey import Stale
from reposketch_shared.code.filling import in_its_class
from reposketch_shared.code.functions import Function, FunctionId, functions
from reposketch_shared.errors import ModelUnusable
from reposketch_shared.events import Notice
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import Rank, Section, paragraph
from reposketch_shared.repair.literals import with_new_literals

ATTEMPTS = 5


async def revise_steered(job: Job, repairer: Repairer, target: FunctionId, stale: Stale, before: str) -> None:
    """`before` is the function's file as the build found it."""
    search = repairer.search
    if _was_taken(job, target):
        return
    if not (stale.passages or stale.own_signature) and all(_still_fits(*pair) for pair in stale.callees):
        return
    await repairer.watch(target)
    was = functions(before)[target.name]
    function = functions(job.project.files[target.path])[target.name]
    if function.name == "main" and await is_documented(job, target.path):
        return  # It is computed with the sketch.
    if node := with_new_literals(function, was.docstring):
        await repairer.keeper.keep(
            search.patch(target, in_its_class(node, target.name)), f"updated {target.name}"
        )
    else:
        remarks = [
            *remarks_on([Stale(callees=stale.callees)]),
            paragraph(instructions.revise_body(_bare(was))),
        ]
        # Shown its old answer, a small model often just copies it. Then it gets the new docstring alone.
        for shown in (remarks, remarks[:-1]):
            code = await _revised_body(job, target, shown)
            if code and await search.consider(target, code, f"revised {target.name}", if_equal=True):
                break
            if _was_taken(job, target):
                return
        else:
            job.emit(Notice(f"The model found nothing better for {target} than its old body: look it over."))
    await repairer.settle(target)


def _was_taken(job: Job, target: FunctionId) -> bool:
    """Whether the user has changed, broken or removed it meanwhile."""
    return not job.project.may_fill(target) or target.name not in job.project.summary(target.path).functions


async def _revised_body(job: Job, target: FunctionId, remarks: Sequence[Section]) -> str | None:
    """Without an answer, the old body must not pass for one that was reviewed."""
    files = dict(job.project.files)
    for attempt in range(ATTEMPTS):
        if code := await steered_body(job, files, target, attempt, remarks):
            return code
    if job.project.may_change_users_text:
        return None  # There is just nothing to propose.
    raise ModelUnusable(
        f"The model wrote no usable revision of {target.name}: edit it yourself, or try another model."
    )


def remarks_on(stale: Sequence[Stale]) -> list[Section]:
    pairs = [pair for each in stale for pair in each.passages + each.callees]
    if any(each.own_signature for each in stale):
        pairs.append(("", "The function's own signature and docstring, as shown."))
    return [paragraph(instructions.changes(pairs), Rank.NEEDED)] if pairs else []


def _bare(function: Function) -> str:
    body = "\n".join(map(ast.unparse, function.statements)).replace("\n", "\n    ")
    return f"def {function.node.name}({', '.join(a.arg for a in function.node.args.args)}):\n    {body}"


def _still_fits(old: str, new: str) -> bool:
    """Whether every call that suited the old signature suits the new one."""
    before, after = (functions(f"def {signature}: pass").popitem()[1].node.args for signature in (old, new))
    names, required = [a.arg for a in before.args], len(before.args) - len(before.defaults)
    starts_alike = [a.arg for a in after.args][: len(names)] == names
    return starts_alike and len(after.args) - len(after.defaults) <= required
