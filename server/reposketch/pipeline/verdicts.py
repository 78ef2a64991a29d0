"""From a round of checks to a verdict on each function."""

from collections import Counter
from collections.abc import Iterable, Iterator

from reposketch.pipeline.repair.failures import ENTERED, Failure, described, failures_in
from reposketch.pipeline.result import FAILED, NOT_RUN, Result, Verdict
from reposketch.project.project import Project
from reposketch.verify.report import Outcome, Report, Trial
from reposketch.verify.snapshot import is_test_code
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import body_unit
from reposketch_shared.states import State


def judged(project: Project, report: Report, missing: Iterable[str]) -> Result:
    """`missing` holds the files of the tree that are not there."""
    failures = failures_in(report, project.files)
    verdicts = [Verdict(path=path, name="", state=State.TO_DO, reason="not written") for path in missing]
    verdicts += _verdicts(project, report, failures)
    not_run = Counter(run.detail for run in report.runs if run.outcome is Outcome.NOT_RUN)
    examples = [run for run in report.runs if run.trial is Trial.EXAMPLE]
    pending = [described(run) for run in report.runs if run.outcome is Outcome.PENDING]
    is_unfilled = any(verdict.state is State.TO_DO for verdict in verdicts)
    return Result(
        exit_status=FAILED if failures or pending or is_unfilled else NOT_RUN if not_run else 0,
        functions=verdicts,
        failures=[failure.text for failure in failures] + ([] if is_unfilled else pending),
        not_run=[
            f"{reason} ({count} {'check' if count == 1 else 'checks'})" for reason, count in not_run.items()
        ],
        obstacles={run.obstacle for run in report.runs if run.obstacle},
        needs=list(report.needs),
        examples_passed=sum(run.outcome is Outcome.PASSED for run in examples),
        examples=len(examples),
    )


def _verdicts(project: Project, report: Report, failures: list[Failure]) -> Iterator[Verdict]:
    passed = [run for run in report.runs if run.trial is Trial.TEST and run.outcome is Outcome.PASSED]
    blamed = {suspect: failure.text for failure in reversed(failures) for suspect in _most_blamed(failure)}
    states = {function: State.TESTED for run in passed for function in run.executed}
    states |= dict.fromkeys(report.verified, State.VERIFIED) | dict.fromkeys(blamed, State.FAILING)
    for path in filter(is_python, project.files):
        for name, function in project.summary(path).functions.items():
            target = FunctionId(path, name)
            if function.is_placeholder or not is_test_code(path):
                yield Verdict(
                    path=path,
                    name=name,
                    state=State.TO_DO if function.is_placeholder else states.get(target, State.STATIC),
                    reason=blamed.get(target, ""),
                    is_users=not project.owns(path, body_unit(name)),
                )


def _most_blamed(failure: Failure) -> list[FunctionId]:
    """A function that passes other examples is blamed only if nothing else can be."""
    bar = min(max(failure.suspects.values(), default=0), ENTERED)
    return [suspect for suspect, weight in failure.suspects.items() if weight >= bar]
