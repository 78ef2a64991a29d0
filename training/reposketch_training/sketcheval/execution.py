"""Whether a generated repository runs, which SketchBLEU cannot tell. Code runs only in the sandbox."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from reposketch.verify.checker import Checker
from reposketch.verify.environment import Environment
from reposketch.verify.lint_score import pylint_score
from reposketch.verify.report import Outcome, Run, Trial
from reposketch.verify.sandbox import Sandbox
from reposketch.verify.snapshot import is_test_code
from reposketch_shared.code.distributions import canonical
from reposketch_shared.requirements import read_requirements
from reposketch_training.evaluation.scoring import DEPENDENCY_ERRORS
from reposketch_training.sketcheval.repositories import Files, Reference, listed_paths


@dataclass(frozen=True)
class Runner:
    sandbox: Sandbox
    install: tuple[str, ...]
    """The packages that the user has agreed to."""


class Tally(BaseModel):
    passed: int = 0
    failed: int = 0
    not_run: int = 0
    """For want of a package, say, or because the example itself is broken."""


class Execution(BaseModel):
    imports: Tally
    examples: Tally
    tests: Tally
    """The reference's own."""
    dependency_errors: dict[str, int]
    """The checks that each of `DEPENDENCY_ERRORS` made fail."""
    missing_packages: list[str]
    pylint: float | None


def execute(reference: Reference, folder: Path, code: Files, runner: Runner) -> Execution:
    """`code` is what counts of `folder`. Its other files, such as templates, are there for the run."""
    others = (path for path in listed_paths(folder) if not path.endswith(".py") and not is_test_code(path))
    assets = {path: folder / path for path in others if path not in code}
    requirements = read_requirements(reference.readme)
    environment = Environment(folder)
    if wanted := [name for name in runner.install if canonical(name) not in environment.installed()]:
        environment.install(wanted)
    checker = Checker(requirements.readme, requirements.examples, runner.sandbox, environment)
    report = checker.check(code | reference.tests, assets, static=False)
    errors = Counter(run.error for run in report.runs if run.outcome is Outcome.FAILED)
    return Execution(
        imports=_tally(report.runs, Trial.IMPORT),
        examples=_tally(report.runs, Trial.EXAMPLE),
        tests=_tally(report.runs, Trial.TEST),
        dependency_errors={name: errors[name] for name in DEPENDENCY_ERRORS},
        missing_packages=list(report.needs),
        pylint=pylint_score(code),
    )


def _tally(runs: Iterable[Run], trial: Trial) -> Tally:
    outcomes = Counter(run.outcome for run in runs if run.trial is trial)
    failed = outcomes[Outcome.FAILED] + outcomes[Outcome.PENDING]
    return Tally(passed=outcomes[Outcome.PASSED], failed=failed, not_run=outcomes[Outcome.NOT_RUN])
