"""Whether a generated repository runs, which SketchBLEU cannot tell. Code runs only in the sandbox."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from reposketch.verify.checker import Checker
from reposketch.verify.environment import Environment
from reposketch.verify.lint_score import pylint_score
from reposketch.verify.report import Outcome, Run, Trial
from reposketch.verify.sandbox import Sandbox
from reposketch.verify.snapshot import is_test_code
from reposketch_shared.code.distributions import canonical, third_party_imports
from reposketch_shared.promises import declared_packages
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
    unknown_modules: list[str]
    """Imported, but neither written, nor imported by the reference, nor declared by its README."""
    pylint: float | None


def execute(reference: Reference, folder: Path, code: Files, runner: Runner) -> Execution:
    """`code` is what counts of `folder`. Its other files, such as templates, are there for the run."""
    others = (path for path in listed_paths(folder) if not path.endswith(".py") and not is_test_code(path))
    assets = {path: folder / path for path in others if path not in code}
    requirements = read_requirements(reference.readme, reference.readme_name)
    environment = Environment(folder)
    if wanted := [name for name in runner.install if canonical(name) not in environment.installed()]:
        environment.install(wanted)
    checker = Checker(requirements.readme, requirements.examples, runner.sandbox, environment)
    report = checker.check(code | reference.tests, assets, static=False)
    known = {*third_party_imports(reference.files | reference.tests), *declared_packages(requirements)}
    unknown = [name for name in report.needs if canonical(name) not in set(map(canonical, known))]
    # A check excuses any module that is not installed, also one that the generator forgot to write.
    inexcusable = {f"needs {name}" for name in unknown}
    runs = [
        replace(run, outcome=Outcome.FAILED, error="ModuleNotFoundError")
        if run.detail in inexcusable
        else run
        for run in report.runs
    ]
    errors = Counter(run.error for run in runs if run.outcome is Outcome.FAILED)
    return Execution(
        imports=_tally(runs, Trial.IMPORT),
        examples=_tally(runs, Trial.EXAMPLE),
        tests=_tally(runs, Trial.TEST),
        dependency_errors={name: errors[name] for name in DEPENDENCY_ERRORS},
        missing_packages=[name for name in report.needs if name not in unknown],
        unknown_modules=unknown,
        pylint=pylint_score(code),
    )


def _tally(runs: Iterable[Run], trial: Trial) -> Tally:
    outcomes = Counter(run.outcome for run in runs if run.trial is trial)
    failed = outcomes[Outcome.FAILED] + outcomes[Outcome.PENDING]
    return Tally(passed=outcomes[Outcome.PASSED], failed=failed, not_run=outcomes[Outcome.NOT_RUN])
