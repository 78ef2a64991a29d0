"""From an observation to an outcome."""

import ast
import re
from dataclasses import dataclass, replace

from reposketch.verify.excuses import Excuses
from reposketch.verify.expectations import difference, what_came
from reposketch.verify.failed_imports import import_suspects, is_failed_import
from reposketch.verify.harness.messages import Observation
from reposketch.verify.missing_inputs import file_names
from reposketch.verify.report import Obstacle, Outcome, Run, Trial
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.systems import other_system
from reposketch_shared.code.functions import parse
from reposketch_shared.code.names import variables_in
from reposketch_shared.readme.example import Example, ExampleKind
from reposketch_shared.readme.scripts import bound_names
from reposketch_shared.readme.typos import typo_in

WAITS = ("stdin", "server", "window", "idle")
BUILDS_ON = "it builds on "


@dataclass(frozen=True)
class Step:
    """An example that has been judged."""

    run: Run
    touched: set[str]
    """The variables and files that it used."""
    changes_them: bool
    """False for a step that shows a result, which most often only looks."""
    builds_on: set[int]
    names_nothing: bool


class Judge:
    def __init__(self, snapshot: Snapshot, excuses: Excuses) -> None:
        self._snapshot = snapshot
        self._excuses = excuses
        self._steps: list[Step] = []
        self._makers: dict[str, Run] = {}
        """The step that last bound each name."""
        self._imported: set[str] = set()

    def run(self, trial: Trial, name: str, seen: Observation, example: Example | None = None) -> Run:
        """The verdict on one observation, taken alone."""
        if example and example.kind is ExampleKind.BROKEN:
            return Run(
                trial, name, Outcome.NOT_RUN, typo_in(example), example=example, obstacle=Obstacle.README
            )
        entered = self._snapshot.functions_at(seen.entered)
        detail = difference(seen, example)
        run = Run(
            trial,
            name,
            Outcome.FAILED if detail else Outcome.PASSED,
            detail,
            got=what_came(seen, example),
            error=seen.errors[0] if seen.errors and detail else "",
            error_at=seen.error_at if detail else None,
            executed=tuple(entered),
            example=example,
        )
        if unfilled := [function.name for function in entered.values() if function.is_placeholder]:
            return replace(run, outcome=Outcome.PENDING, detail=f"{unfilled[0]} is not filled in yet")
        if "NotImplementedError: TODO" in seen.message + seen.stderr:
            return replace(run, outcome=Outcome.PENDING, detail="it reaches a placeholder in another process")
        if seen.stop in WAITS:
            return self._waiting(run, seen)
        if detail and trial is Trial.IMPORT and (system := other_system(name)):
            return run.excused(Obstacle.MACHINE, f"needs {system}")
        if detail and (excuse := self._excuses.excuse(seen, example)):
            return run.excused(*excuse)
        if detail and is_failed_import(seen):
            at_fault, feeders = import_suspects(seen, entered, self._snapshot)
            return replace(run, executed=at_fault, prepared_by=feeders)
        return run

    def next_example(self, name: str, seen: Observation, example: Example) -> Run:
        """The verdict on an example, given those before it."""
        run = self.run(Trial.EXAMPLE, name, seen, example)
        touched = self._touched(example, seen)
        fresh = _started_afresh(example)
        direct = {index for index, step in enumerate(self._steps) if step.touched & (touched - fresh)}
        builds_on = direct.union(*(self._steps[index].builds_on for index in direct))
        earlier = [self._steps[index] for index in sorted(builds_on)]
        if run.outcome is not Outcome.FAILED or not is_failed_import(seen):
            prepared_by = dict.fromkeys(function for step in earlier for function in step.run.executed)
            run = replace(run, prepared_by=tuple(prepared_by))
        run = self._in_context(run, seen, earlier)
        for step in self._steps:
            step.touched.difference_update(fresh)
        self._steps.append(Step(run, touched, example.expected is None, builds_on, not touched))
        if example.kind is ExampleKind.PYTHON:
            self._makers |= dict.fromkeys(bound_names(example.source), run)
        return run

    def _waiting(self, run: Run, seen: Observation) -> Run:
        example = run.example
        is_program = run.trial is Trial.IMPORT or (example and example.kind is ExampleKind.COMMAND)
        if (is_program or seen.stop == "server") and not (example and example.expected):
            # It started, which is all that was asked; no function ran to its end, so none is verified.
            return replace(run, outcome=Outcome.PASSED, executed=(), error_at=None, was_stopped=True)
        is_meant = not example or self._excuses.is_interactive or "input(" in example.source
        if seen.stop == "stdin" and not is_meant:
            return run
        return replace(run, was_stopped=True).excused(Obstacle.UNFINISHED, run.detail)

    def _in_context(self, run: Run, seen: Observation, earlier: list[Step]) -> Run:
        if run.outcome is Outcome.PENDING:
            return run
        if "NameError" in seen.errors and not seen.error_at and (maker := self._makers.get(seen.missing)):
            if maker.outcome is Outcome.PASSED:
                return run.excused(Obstacle.UNFINISHED, f"`{seen.missing}` was lost or never set")
            return _following(replace(run, error=maker.error, error_at=maker.error_at), maker)
        has_failed = run.outcome is not Outcome.PASSED
        for step in earlier + self._hidden_influences(run) if has_failed else earlier:
            is_pending = step.run.outcome is Outcome.PENDING and (has_failed or step.changes_them)
            if is_pending or (has_failed and step.changes_them and step.run.outcome is Outcome.NOT_RUN):
                return _following(run, step.run)
        return run

    def _hidden_influences(self, run: Run) -> list[Step]:
        """Unfinished steps that name no variable or file, and so may have been meant to change anything."""
        kind = run.example and run.example.kind
        return [
            step
            for step in self._steps
            if step.run.outcome is Outcome.PENDING
            and step.names_nothing
            and step.run.example
            and step.run.example.kind is kind
            and (step.changes_them or kind is ExampleKind.COMMAND)
        ]

    def _touched(self, example: Example, seen: Observation) -> set[str]:
        if example.kind is ExampleKind.BROKEN:
            return (self._makers.keys() & re.findall(r"\w+", example.source)) - self._imported
        files = {f"./{name}" for name in [*file_names(example), *seen.opened]}
        if example.kind is not ExampleKind.PYTHON:
            return files
        bound = bound_names(example.source)
        if example.source.startswith(("import ", "from ")):
            self._imported |= bound
        return files | (
            (bound | (variables_in(parse(example.source)) & self._makers.keys())) - self._imported
        )


def _started_afresh(example: Example) -> set[str]:
    """After a second `cart = Cart()`, what happened to the first cart no longer matters."""
    match parse(example.source).body if example.kind is ExampleKind.PYTHON else []:
        case [ast.Assign([ast.Name(name)], value)]:
            return {name} - variables_in(value)
    return set()


def _following(run: Run, cause: Run) -> Run:
    # A chain of steps names its first cause only.
    is_whole = cause.obstacle in (Obstacle.PACKAGE, Obstacle.MACHINE) or cause.detail.startswith(BUILDS_ON)
    detail = cause.detail if is_whole else f"{BUILDS_ON}{cause.name}: {cause.detail}"
    return replace(run, outcome=cause.outcome, obstacle=cause.obstacle, detail=detail)
