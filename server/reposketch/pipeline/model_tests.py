"""Tests that a capable model writes for features that have no example in the README."""

from functools import partial

from reposketch.pipeline.asking import DoesNotFit, Question
from reposketch.pipeline.job import Job
from reposketch.pipeline.repair.keeper import MODEL_TESTS
from reposketch_shared.code.distributions import canonical, third_party_imports
from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import FunctionId, functions
from reposketch_shared.code.merging import sketch_changes
from reposketch_shared.code.sketches import outline
from reposketch_shared.conversation import Task
from reposketch_shared.events import Notice, Written
from reposketch_shared.layers import Layer
from reposketch_shared.prompts import instructions
from reposketch_shared.prompts.sections import imported_sections, paragraph
from reposketch_shared.repair.imports import with_missing_imports
from reposketch_shared.replies import python_blocks
from reposketch_shared.trace import Trace

TESTS_TOKENS = 8192
HEADER = (
    '"""Model-written tests of features that have no README example. Edit or delete any that is wrong."""\n'
)


async def write_tests(job: Job, written: set[FunctionId]) -> None:
    """The model sees sketches only, so that it tests the README and not the code."""
    project = job.project
    were_deleted = MODEL_TESTS in project.lock.files and not project.exists(MODEL_TESTS)
    if not written or not job.options.run or were_deleted or await job.asker.is_steered():
        return
    report = await job.inspector.report(project.files)
    untested = _described(job, written - report.verified)
    if not untested or not (code := await _ask(job, untested)):
        return
    code = with_missing_imports({**project.files, MODEL_TESTS: code}, MODEL_TESTS)
    if needs := _new_needs(job, code):
        job.emit(Notice(f"The model's tests are left out: they need {', '.join(needs)}."))
    elif await project.edit(MODEL_TESTS, partial(_extended, code=code)):
        job.emit(Written(Layer.BODIES, MODEL_TESTS))


def _described(job: Job, targets: set[FunctionId]) -> list[FunctionId]:
    """The public functions of which the README says something."""
    trace = Trace(job.requirements, job.project.files, job.project.summaries)
    return sorted(t for t in targets if trace.blocks(t) and not t.name.rpartition(".")[2].startswith("_"))


async def _ask(job: Job, untested: list[FunctionId]) -> str | None:
    paths = dict.fromkeys(target.path for target in untested)
    sections = [
        *job.background(names=[target.name for target in untested]),
        *imported_sections({path: outline(job.project.files[path]) for path in paths}),
        paragraph(instructions.tests([target.name for target in untested])),
    ]
    try:
        reply = await job.asker.ask(Question(Task.TESTS, sections, TESTS_TOKENS, MODEL_TESTS))
    except DoesNotFit:
        job.emit(Notice("No tests were written: the request does not fit the model's window."))
        return None
    code = max(python_blocks(reply.text), key=len, default="")
    has_tests = any(function.node.name.startswith("test_") for function in functions(code).values())
    return code if reply.complete and has_tests else None


def _new_needs(job: Job, code: str) -> list[str]:
    """Packages that only the tests would import, and that are not installed."""
    files, installed = job.project.files, job.inspector.environment.installed()
    added = third_party_imports({**files, MODEL_TESTS: code}) - third_party_imports(files)
    return sorted(name for name in added if canonical(name) not in installed)


def _extended(source: str | None, code: str) -> str:
    if not source:
        return formatted(HEADER + code)
    for change in sketch_changes(source, code, ()):
        source = change(source)
    return source
