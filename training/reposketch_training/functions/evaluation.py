"""Gets an answer to each problem and checks it, leaving out what an earlier run finished."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from reposketch.engines.model import Model, PromptTooLong
from reposketch.pipeline.asking import OpenModel
from reposketch.verify.sandbox import Sandbox
from reposketch_shared.conversation import GREEDY, Sampling
from reposketch_shared.errors import BadInput, ModelUnusable
from reposketch_training.functions.asking import ask
from reposketch_training.functions.checking import failures
from reposketch_training.functions.extraction import code_in
from reposketch_training.functions.problems import Problem, ProblemSet
from reposketch_training.reports.runs import Record, RunFolder, Setup, open_run, own_commit

SECONDS = 10.0
PROBLEMS_A_SAVE = 50
MOST_FAULTS_IN_A_ROW = 3

Given = Mapping[str, Mapping[str, Sequence[str]]]
"""Ready answers, by the set's name and then the problem's id."""


class Row(Record):
    """`profile` is the data set. A row with an error counts as a wrong answer."""

    inputs: str
    """A hash of the problem and any ready answers: when they change, the row is made again."""
    question: str
    reference: str | None
    """The solution, for a problem that is scored as text."""
    answers: list[str]
    reply: str | None = None
    cut_off: bool = False
    failures: list[str] | None = None
    """For each answer that was run; empty text where it passed."""
    sandbox: str | None = None


@dataclass(frozen=True)
class Asked:
    open_model: OpenModel
    sampling: Sampling = GREEDY
    max_tokens: int | None = None


Case = tuple[Problem, Row]


def evaluate(
    sets: Sequence[ProblemSet],
    source: Asked | Given,
    setup: Setup,
    out: Path,
    sandbox: Sandbox | None,
    say: Callable[[str], None],
    seconds: float = SECONDS,
) -> list[Row]:
    """Only snippets can do without a sandbox. The model is started only if there is something to ask."""
    names = [problems.name for problems in sets]
    if len(set(names)) < len(names):
        raise BadInput(f"A data set is given twice ({', '.join(names)}): give each its own run and --out.")
    cases = _fresh_cases(sets, {} if isinstance(source, Asked) else source, setup)
    with open_run(out, Row, setup, names) as run:
        pending = [(problem, row) for problem, row in cases if not _is_answered(row, run)]
        if not isinstance(source, Asked):
            for _, row in pending:
                row.error = None if row.answers else "No completion was given for it."
                run.rows[row.profile, row.task] = row
            run.save()
        elif pending:
            asyncio.run(_ask_all(pending, source, run, say))
        cases = [(problem, run.rows[row.profile, row.task]) for problem, row in cases]
        unchecked = [(problem, row) for problem, row in cases if problem.is_run and row.failures is None]
        for start in range(0, len(unchecked), PROBLEMS_A_SAVE):
            assert sandbox
            say(f"Running the tests: {start:,} of {len(unchecked):,} problems done")
            _check(unchecked[start : start + PROBLEMS_A_SAVE], sandbox, seconds)
            run.save()
    return [row for _, row in cases]


def _fresh_cases(sets: Sequence[ProblemSet], given: Given, setup: Setup) -> list[Case]:
    commit, cases = own_commit(), []
    for problems in sets:
        for problem in problems.problems:
            answers = list(given.get(problems.name, {}).get(problem.id, []))
            row = Row(
                **dict(setup),
                profile=problems.name,
                task=problem.id,
                commit=commit,
                inputs=sha256(repr((problem, answers)).encode()).hexdigest()[:16],
                question=problem.question,
                reference=None if problem.is_run else problem.solution,
                answers=answers,
            )
            cases.append((problem, row))
    return cases


def _is_answered(fresh: Row, run: RunFolder[Row]) -> bool:
    return (
        run.is_done(fresh.profile, fresh.task) and run.rows[fresh.profile, fresh.task].inputs == fresh.inputs
    )


async def _ask_all(cases: list[Case], asked: Asked, run: RunFolder[Row], say: Callable[[str], None]) -> None:
    # HumanEval+ asks HumanEval's questions, and should judge the same replies.
    by_question: dict[str, list[Case]] = defaultdict(list)
    for problem, row in cases:
        by_question[problem.question].append((problem, row))
    waiting, faults = enumerate(by_question.values(), 1), 0

    async def work(model: Model) -> None:
        nonlocal faults
        for number, alike in waiting:
            reply, error = None, None
            try:
                reply, faults = await ask(model, alike[0][0], asked.sampling, asked.max_tokens), 0
            except PromptTooLong:
                error = "The question does not fit the model's window."
            except ModelUnusable as fault:
                error, faults = str(fault), faults + 1
                if faults >= MOST_FAULTS_IN_A_ROW:
                    raise
            for problem, row in alike:
                if reply:
                    row.answers = [code_in(reply.text, problem)]
                    row.reply, row.cut_off = reply.text, not reply.complete
                row.error = error
                run.add(row)
            say(f"{number:,} of {len(by_question):,}: {row.profile} {row.task}: {error or 'answered'}")

    try:
        async with asked.open_model() as model, asyncio.TaskGroup() as group:
            for _ in range(model.abilities.concurrency):
                group.create_task(work(model))
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def _check(cases: list[Case], sandbox: Sandbox, seconds: float) -> None:
    found = iter(
        failures([(problem, code) for problem, row in cases for code in row.answers], sandbox, seconds)
    )
    for _, row in cases:
        row.failures, row.sandbox = [next(found) for _ in row.answers], sandbox.name
