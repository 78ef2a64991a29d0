"""From a symptom to one proposal: a test that fails before and passes after, and the change that does it."""

import re

from reposketch.pipeline.asking import Question
from reposketch.pipeline.job import Job
from reposketch.pipeline.repair.failures import Failure
from reposketch.pipeline.repair.repairer import Repairer
from reposketch.pipeline.session import drafted
from reposketch.pipeline.stored_tree import existing_tree, stored_tree
from reposketch.project.proposals import Proposal, offer, proposal_of
from reposketch.verify.report import Outcome, Run, Trial
from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import FunctionId, function_at, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import outline
from reposketch_shared.code.units import digest
from reposketch_shared.conversation import Task
from reposketch_shared.errors import BadInput, RepoSketchError
from reposketch_shared.prompts import grammars, instructions
from reposketch_shared.prompts.continuation import Opening
from reposketch_shared.prompts.sections import imported_sections, paragraph
from reposketch_shared.repair.imports import with_missing_imports
from reposketch_shared.replies import python_blocks
from reposketch_shared.trace import Trace
from reposketch_shared.wording import opening

TEST_ATTEMPTS = 4
TEST_TOKENS = 2048
MAX_SYMPTOM = 20_000
FRAME = re.compile(r'File "([^"]+)", line (\d+)|^(\S+\.py):(\d+)', re.MULTILINE)
EXPECTATION = re.compile(r"`([\w.]+\(.*?\))`.*\b(?:should (?:be|give|return)|expected|instead of) `([^`]+)`")
# These show that a test is itself wrong, when the project's code was not where they arose.
SLIPS = ("NameError", "ImportError", "ModuleNotFoundError", "AttributeError", "TypeError")


async def fix(job: Job, symptom: str) -> Proposal:
    if not symptom.strip() or len(symptom) > MAX_SYMPTOM:
        raise BadInput(
            f"The symptom is empty or over {MAX_SYMPTOM:,} characters: "
            "give a sentence, a traceback or a test's name."
        )
    job.tree = stored_tree(job.project) if job.project.sketch else existing_tree(job.project)
    draft = await drafted(job)
    repairer = Repairer(draft)
    known = await repairer.keeper.failures()
    test = await _named_test(draft, symptom.strip()) or await _new_test(draft, symptom)
    draft.project.lock.exhausted = [failure.key for failure in known if not _is_about(failure, test)]
    draft.instructions = dict.fromkeys(test.executed, instructions.symptom(symptom))
    await repairer.repair(only_new=True)
    runs = (await draft.inspector.report(draft.project.files)).runs
    is_cured = any(run.name == test.name and run.outcome is Outcome.PASSED for run in runs)
    title = f"Fix: {opening(symptom.strip().splitlines()[-1])} ({test.name} fails before and passes after)"
    draft.project.lock.exhausted = []
    proposal = proposal_of(f"fix of {test.name}", title, job.project, draft.project)
    if not is_cured or not proposal:
        raise RepoSketchError(
            f"The fault is there ({test.detail}), but no repair cured it: "
            "raise --repair-seconds, or try a stronger model."
        )
    await offer(job.project, proposal)
    return proposal


def _is_about(failure: Failure, test: Run) -> bool:
    return bool(failure.run and failure.run.name == test.name)


async def _named_test(job: Job, symptom: str) -> Run | None:
    if not re.fullmatch(r"\S*test_\S+", symptom):
        return None
    report = await job.inspector.report(job.project.files)
    runs = [run for run in report.runs if run.trial is Trial.TEST and symptom in run.name]
    if failing := next((run for run in runs if run.outcome is Outcome.FAILED), None):
        return failing
    state = f"is {runs[0].outcome}" if runs else "is not among the project's tests"
    raise BadInput(f"{symptom} {state}: name a test that fails, or describe the fault.")


async def _new_test(job: Job, symptom: str) -> Run:
    project, name = job.project, digest(symptom)[:8]
    while project.exists(path := f"tests/test_fix_{name}.py"):
        name = digest(name)[:8]
    suspects = _suspects(job, symptom)
    for attempt in range(TEST_ATTEMPTS):
        code = await _test_code(job, symptom, suspects, path, attempt)
        if not code:
            continue
        files = {**project.files, path: code}
        files[path] = formatted(with_missing_imports(files, path))
        report = await job.inspector.report(files)
        runs = [run for run in report.runs if path in run.name or run.name == "pytest"]
        if not_run := next((run for run in runs if run.outcome is Outcome.NOT_RUN), None):
            raise RepoSketchError(f"A fix needs its test to be run, and {not_run.detail}.")
        for run in runs:
            is_slip = run.error in SLIPS and (not run.error_at or run.error_at[0] == path)
            if run.outcome is Outcome.FAILED and any(f.path != path for f in run.executed) and not is_slip:
                await project.create(path, files[path])
                job.frozen.add(path)
                return run
    raise RepoSketchError(
        "No test could be written that shows this fault: give a call, and the result that it should have."
    )


def _suspects(job: Job, symptom: str) -> list[FunctionId]:
    files = {path: text for path, text in job.project.files.items() if is_python(path) and parses(text)}
    found = []
    for frame in FRAME.finditer(symptom):
        name, line = (frame[1] or frame[3]).replace("\\", "/"), int(frame[2] or frame[4])
        for path in (path for path in files if f"/{name}".endswith(f"/{path}")):
            if function := function_at(files[path], line):
                found.append(FunctionId(path, function.name))
    return found or Trace(job.requirements, files).likeliest(symptom)


async def _test_code(
    job: Job, symptom: str, suspects: list[FunctionId], path: str, attempt: int
) -> str | None:
    stated = EXPECTATION.search(symptom) if not attempt else None
    if stated and parses(code := f"def test_fault():\n    assert {stated[1]} == {stated[2]}\n"):
        return code
    paths = [suspect.path for suspect in suspects] or [
        p for p in job.tree if is_python(p) and p in job.project.files
    ]
    sketches = imported_sections({other: outline(job.project.files[other]) for other in paths})
    asked = [*sketches, paragraph(instructions.symptom(symptom)), paragraph(instructions.SYMPTOM_TEST)]
    if not await job.asker.is_steered():
        reply = await job.asker.ask(
            Question(
                Task.TESTS, [*job.background(names=[symptom]), *asked], TEST_TOKENS, path, attempt=attempt
            )
        )
        return max(python_blocks(reply.text), key=len, default=None) if reply.complete else None
    start = Opening("", "def test_fault():", "    ")

    def is_over(written: str) -> bool:
        return start.is_over(written) or bool(re.search(r"\n    assert .*\n", written))

    question = Question(
        Task.TESTS,
        asked,
        TEST_TOKENS // 8,
        path,
        (),
        start.text,
        grammars.body(start.indent),
        attempt,
        is_over,
    )
    written = (await job.asker.ask(question)).text
    return start.code(written.rpartition("\n")[0], "test_fault")
