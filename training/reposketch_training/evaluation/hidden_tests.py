"""Runs a file of tests against a project in the sandbox, so that a hang or a crash costs one test."""

import ast
import json
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from reposketch.verify.sandbox import Finished
from reposketch_shared.code.modules import imports_in
from reposketch_shared.errors import BadInput
from reposketch_training.evaluation.scratch import Scratch

CHILD = Path(__file__).with_name("pytest_child.py")
START_SECONDS = 30


class Failure(BaseModel):
    error: str
    message: str = ""


class Event(BaseModel):
    event: Literal["collected", "started", "passed", "failed"]
    test: str = ""
    tests: list[str] = []
    error: str = ""
    message: str = ""


@dataclass(frozen=True)
class Attempt:
    tests: list[str]
    """Empty if they could not be collected."""
    outcomes: dict[str, Failure | None]
    ending: Failure
    """Why no test ran, if none did."""


def run_hidden_tests(tests: Path, scratch: Scratch, seconds: float) -> dict[str, Failure | None]:
    """Each test's failure, or None if it passed. `seconds` is the time for one test."""
    hidden = scratch.folder / "hidden"
    hidden.mkdir()
    copy, child = Path(shutil.copy(tests, hidden)), shutil.copy(CHILD, hidden)

    def attempt(done: list[str], stand_ins: list[str] | None = None) -> Attempt:
        paths = scratch.import_paths if stand_ins is None else []
        patience = seconds if stand_ins is None else START_SECONDS
        plan = {"tests": str(copy), "paths": paths, "done": done, "seconds": patience, "stand_ins": stand_ins}
        # The child's own clock comes first; this limit is for code that stops that clock.
        longest = START_SECONDS + seconds * (copy.read_bytes().count(b"def test") + 1)
        return _read(scratch.run(["-P", str(child), json.dumps(plan)], longest, [hidden]))

    outcomes: dict[str, Failure | None] = {}
    latest = attempt([])
    # When the project breaks collection, stand-ins for it let pytest still count parametrised tests.
    names = latest.tests or attempt([], _imported_by(tests)).tests
    if not names:
        raise BadInput(f"pytest finds no tests in {tests}: check that it runs against a correct solution.")
    while latest.outcomes:
        outcomes |= latest.outcomes
        if outcomes.keys() >= set(names):
            break
        latest = attempt(list(outcomes))
    return {name: outcomes.get(name, latest.ending) for name in names}


def _read(finished: Finished) -> Attempt:
    tests: list[str] = []
    outcomes: dict[str, Failure | None] = {}
    ending = sudden_end(finished)
    for event in _events(finished.stdout):
        failure = Failure(error=event.error, message=event.message)
        if event.event == "collected":
            tests = event.tests
        elif not event.test:
            return Attempt([], {}, failure)
        else:
            outcomes[event.test] = {"started": ending, "passed": None, "failed": failure}[event.event]
    return Attempt(tests, outcomes, ending)


def _events(output: str) -> list[Event]:
    events = []
    for line in output.splitlines():
        with suppress(ValidationError):  # a kill can cut the last line
            events.append(Event.model_validate_json(line))
    return events


def sudden_end(finished: Finished) -> Failure:
    if finished.exceeded == "time" or "\nTimeout (" in f"\n{finished.stderr}":
        return Failure(error="Timeout", message="it did not end in time")
    if finished.exceeded:
        return Failure(error="Limit", message=f"it passed the sandbox's limit on {finished.exceeded}")
    return Failure(error="Crash", message=f"the interpreter ended with status {finished.status}")


def _imported_by(tests: Path) -> list[str]:
    try:
        tree = ast.parse(tests.read_bytes())
    except SyntaxError as error:
        raise BadInput(f"{tests} is not valid Python ({error.msg}, line {error.lineno}): fix it.") from None
    return sorted({imported.module.partition(".")[0] for imported in imports_in(tree, tests.name)})
