"""A build from start to end. It can be cancelled at any point, and the next one goes on from there."""

import asyncio
from collections.abc import Iterable

from reposketch.pipeline import baselines
from reposketch.pipeline.file_sketcher import is_documented
from reposketch.pipeline.job import Job
from reposketch.pipeline.layers import Layers
from reposketch.pipeline.listing import settle_listing
from reposketch.pipeline.model_tests import write_tests
from reposketch.pipeline.moves import move_files
from reposketch.pipeline.offers import offer_removal, offer_revision
from reposketch.pipeline.options import Profile
from reposketch.pipeline.outdated import drop_outdated_tests
from reposketch.pipeline.packaging import package
from reposketch.pipeline.repair.keeper import Keeper
from reposketch.pipeline.repair.repairer import Repairer
from reposketch.pipeline.repo_sketcher import sketch_repository
from reposketch.pipeline.result import FAILED, Result, Verdict
from reposketch.pipeline.revision import Revision
from reposketch.pipeline.stored_tree import stored_tree, sync_tree
from reposketch.pipeline.survey import Survey
from reposketch.pipeline.verdicts import judged
from reposketch.project.project import Project
from reposketch.project.proposals import waiting
from reposketch.verify.lint_score import pylint_score
from reposketch.verify.report import Outcome, Report, Trial
from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import body_unit, digest
from reposketch_shared.events import Notice, TreeReady
from reposketch_shared.layers import Layer
from reposketch_shared.repair.imports import without_unused_imports
from reposketch_shared.states import State
from reposketch_shared.tree import format_tree
from reposketch_shared.wording import opening

MOST_LINTED_LINES = 2_000
"""pylint takes several times as long as all the checks together."""


async def build(job: Job) -> Result:
    project, options = job.project, job.options
    if options.profile is not Profile.DEFAULT:
        await (baselines.paper if options.profile is Profile.PAPER else baselines.vanilla)(job)
        if options.repairs and options.until is Layer.BODIES:
            await Repairer(job).repair()
        return await _finish(job) if options.until is Layer.BODIES else _unfinished(job)
    if not project.has_lock and project.sketch and any(map(is_python, project.files)):
        job.emit(Notice("The lock file is missing, so all the code that is here counts as yours."))
    await sketch_repository(job)
    await move_files(job)
    repairer = Repairer(job)
    revision = Revision(job, repairer)
    project.lock.blocks = project.lock.blocks or revision.survey.blocks
    await revision.revise_tree()
    settle_listing(project)
    await project.save_lock()
    if options.until is Layer.TREE:
        job.emit(TreeReady(format_tree(job.tree), 0))
        return Result()
    layers = Layers(job, repairer, revision)
    if options.until is Layer.SKETCHES:
        await layers.run()
        await sync_tree(project)
        return _unfinished(job)
    before = await _first_report(job)
    await layers.run()
    outdated = await drop_outdated_tests(job, revision, before)
    if options.repairs:
        await repairer.repair()
        await write_tests(job, layers.written | outdated)
        await repairer.repair()
    await _prune_imports(job, repairer)
    await offer_revision(job, revision)
    await _settle(job, revision)
    return await _finish(job, before, map(_not_acted_on, revision.unplaced))


async def check(job: Job) -> Result:
    """Writes nothing but the verdicts in the lock."""
    job.tree = stored_tree(job.project) if job.project.sketch else {}
    return _failed_by(await _judge(job, Report()), _no_code(job))


async def _first_report(job: Job) -> Report:
    """How the project stood before this build. If it is as the last build left it, no repair starts again."""
    project = job.project
    found = (project.summary(path).functions.values() for path in project.files if is_python(path))
    if all(function.is_placeholder for functions in found for function in functions):
        return Report()
    report = await job.inspector.report(project.files)
    if _state(job) in project.lock.exhausted:  # A failure's text may differ from run to run.
        project.lock.exhausted += [failure.key for failure in await Keeper(job).failures()]
    return report


def _state(job: Job) -> str:
    project = job.project
    code = sorted(path for path in project.files if is_python(path) or path in project.lock.files)
    hashes = (value for path in code for value in sorted(project.summary(path).hashes.values()))
    return digest(*(block.id for block in job.requirements.readme.blocks), *hashes)


async def _finish(job: Job, before: Report | None = None, failures: Iterable[str] = ()) -> Result:
    """`failures` are those that no check can find."""
    project = job.project
    if job.options.profile is Profile.DEFAULT:
        report, failing = await job.inspector.report(project.files), await Keeper(job).failures()
        await package(project, job.requirements, report)
        await sync_tree(project)
        if job.options.repairs:
            _note_exhausted(job, report, {failure.key for failure in failing})
    return _failed_by(await _judge(job, before or Report()), [*_no_code(job), *failures])


def _no_code(job: Job) -> list[str]:
    return [] if any(map(is_python, job.project.files)) else ["No Python file was written."]


def _failed_by(result: Result, further: list[str]) -> Result:
    if further:
        result.exit_status, result.failures = FAILED, [*result.failures, *further]
    return result


def _not_acted_on(passage: str) -> str:
    return (
        f'"{opening(passage)}" names no function, so a small model could not act on it: '
        "if it is a rule, name the functions that it concerns"
    )


def _note_exhausted(job: Job, report: Report, keys: set[str]) -> None:
    """Only a build that ran every check knows all that fails."""
    lock = job.project.lock
    if not job.options.run or any(run.outcome is Outcome.NOT_RUN for run in report.runs):
        keys |= {*lock.exhausted}
    elif keys:
        keys.add(_state(job))
    lock.exhausted = sorted(keys)


async def _judge(job: Job, before: Report) -> Result:
    project = job.project
    linted = dict(project.files) if _is_linted(job) else {}
    report, score = await asyncio.gather(
        job.inspector.report(project.files),
        asyncio.to_thread(job.inspector.memory.lint_score, pylint_score, linted),
    )
    result = judged(project, report, (path for path in job.tree if not project.exists(path)))
    passed = {run.name for run in before.runs if run.trial is Trial.TEST and run.outcome is Outcome.PASSED}
    result.failures += [
        f"{run.name} passed before this build, and `reposketch undo` takes the build back"
        for run in report.runs
        if run.name in passed and run.outcome is Outcome.FAILED
    ]
    result.lint_score, result.proposals = score, [proposal.title for proposal in await waiting(project)]
    for verdict in result.functions:
        _note_verdict(project, verdict)
    if project.lock.files:
        await project.save_lock()
    return result


def _is_linted(job: Job) -> bool:
    lines = sum(text.count("\n") for path, text in job.project.files.items() if is_python(path))
    return lines <= MOST_LINTED_LINES if job.options.lint is None else job.options.lint


def _note_verdict(project: Project, verdict: Verdict) -> None:
    if record := project.unit(verdict.path, body_unit(verdict.name)):
        current = project.hash_of(verdict.path, body_unit(verdict.name))
        record.check = f"{verdict.state}: {verdict.reason}"[:300] if verdict.reason else verdict.state.value
        record.checked = "" if current == record.hash else current


def _unfinished(job: Job) -> Result:
    """After the sketches, only a file that is missing or does not parse is a failure."""
    files = job.project.files
    wanted = [path for path in job.tree if is_python(path) and job.options.until is Layer.SKETCHES]
    bad = [path for path in wanted if path not in files or not parses(files[path])]
    verdicts = [
        Verdict(path=path, name="", state=State.TO_DO, reason="it has no sketch that parses") for path in bad
    ]
    return Result(exit_status=FAILED if bad else 0, functions=verdicts)


async def _prune_imports(job: Job, repairer: Repairer) -> None:
    """A computed sketch imports all that its bodies might need."""
    for path in sorted({target.path for target in repairer.keeper.doubted}):
        if not path.endswith("__init__.py") and await is_documented(job, path):
            await repairer.keeper.offer({path: without_unused_imports}, if_equal=True)


async def _settle(job: Job, revision: Revision) -> None:
    """What was dropped keeps its old inputs, so that it is listed until it is removed.

    So does what the user may have made stale while the build ran.
    """
    survey = Survey(job.project, job.requirements)
    await offer_removal(job, survey)
    kept = set(survey.dropped)
    if job.project.was_saved_meanwhile:
        kept |= {t for t, why in survey.stale.items() if not why.passages and t not in revision.stale}
    survey.settle(target for target in survey.targets if target not in kept)
    survey.settle_readme()
