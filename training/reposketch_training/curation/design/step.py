"""The recipe's step `design`."""

import ast
import re
import warnings
from collections.abc import Sequence
from typing import Literal

from pydantic import StrictBool

from reposketch_training.curation.design.annotating import annotated, signature
from reposketch_training.curation.design.asking import from_reply, request
from reposketch_training.curation.design.names import NoRule
from reposketch_training.curation.design.rules import Draft, by_rule
from reposketch_training.curation.design.shapes import main_function, shape_of, undefined_names
from reposketch_training.curation.design.wording import summary_of
from reposketch_training.curation.pairs import CODE_MARK, TEXT_MARK, Pair
from reposketch_training.curation.steps import Step
from reposketch_training.curation.workshop import Workshop, at_mark

HINT = "Reply with this Python function, in one code block: `{signature}`"
OTHER_LANGUAGE = "the code is not Python"
FAILS = "the function fails the tests"

Outcome = Pair | NoRule


class Design(Step, frozen=True):
    name = "design"

    otherwise: Literal["drop", "keep"] = "drop"
    """For a pair that cannot be given the design."""
    use_model: StrictBool = True
    """Where one is given."""
    run_tests: StrictBool = True

    def apply(self, pairs: Sequence[Pair], workshop: Workshop) -> list[Pair]:
        outcomes = self._tested(pairs, [self._by_rule(pair) for pair in pairs], workshop)
        hard = [
            i for i, outcome in enumerate(outcomes) if isinstance(outcome, NoRule) and _is_python(pairs[i])
        ]
        if hard and self.use_model and workshop.has_model:
            asked = [pairs[index] for index in hard]
            for index, outcome in zip(hard, self._by_model(asked, workshop), strict=True):
                outcomes[index] = outcome
        give_up = Pair.dropped if self.otherwise == "drop" else Pair.left
        return [
            give_up(pair, self.name, *outcome.args) if isinstance(outcome, NoRule) else outcome
            for pair, outcome in zip(pairs, outcomes, strict=True)
        ]

    def _by_rule(self, pair: Pair) -> Outcome:
        if pair.sketch:  # A build's replies have a design of their own.
            return pair
        try:
            if pair.language != "python":
                raise NoRule(OTHER_LANGUAGE)
            return self._finished(pair, by_rule(pair, summary_of(pair.intent)))
        except NoRule as reason:
            return reason
        except (SyntaxError, RecursionError, ValueError) as error:
            return NoRule("the code cannot stand in a function", type(error).__name__)

    def _by_model(self, pairs: Sequence[Pair], workshop: Workshop) -> list[Outcome]:
        requests = [request(pair, workshop.model.abilities.steered) for pair in pairs]
        outcomes: list[Outcome] = []
        for pair, asked, reply in zip(pairs, requests, workshop.ask(requests), strict=True):
            try:
                draft = from_reply(pair, asked, reply, is_tested=self.run_tests and bool(pair.tests))
                outcomes.append(self._finished(pair, draft, workshop.model.name))
            except NoRule as reason:
                outcomes.append(NoRule("the model's function was rejected", str(reason)))
            except (SyntaxError, RecursionError, ValueError) as error:
                outcomes.append(NoRule("the model's function was rejected", type(error).__name__))
        # Unlike a rule, a model is not excused by tests that failed before, as Python 2's all do.
        written = {i: outcome for i, outcome in enumerate(outcomes) if isinstance(outcome, Pair)}
        failures = workshop.failures(list(written.values())) if self.run_tests else []
        for index, failure in zip(written, failures, strict=False):
            if failure:
                outcomes[index] = NoRule(FAILS, failure)
        return outcomes

    def _finished(self, pair: Pair, draft: Draft, model: str = "") -> Pair:
        """Both ways end in the same checks."""
        tests = _with_usage(pair.tests, draft.usage)
        code = annotated(draft.code, summary_of(pair.intent), pair.intent, tests)
        with warnings.catch_warnings(action="ignore"):
            compile(
                code, "pair", "exec"
            )  # It finds what a parser does not, such as `import *` in a function.
        function = main_function(code, tests)
        if not function or shape_of(code) != "function" or undefined_names(code):
            raise NoRule("the result is not a complete function")
        if not ast.get_docstring(function):
            raise NoRule("the intent has no short statement of the task")
        if model:
            pair = pair.changed(self.name, "rewritten as a function by a model", model=model, code=code)
            if not (tests and self.run_tests):
                pair = pair.warned(self.name, "no tests check the model's function")
        elif code.strip() != pair.code.strip():
            pair = pair.changed(
                self.name, f"{shape_of(pair.code)} made an annotated function by rule", code=code
            )
        hint = pair.hint or HINT.format(signature=signature(function))
        pair = pair.changed(self.name, "signature added to the prompt", hint=hint)
        pair = pair.changed(self.name, "tests made to call the function", tests=tests)
        return pair.model_copy(update={"language": "python"})

    def _tested(self, pairs: Sequence[Pair], outcomes: list[Outcome], workshop: Workshop) -> list[Outcome]:
        if not self.run_tests:
            return outcomes
        changes = {
            index: (pairs[index], outcome)
            for index, outcome in enumerate(outcomes)
            if isinstance(outcome, Pair) and outcome.code != pairs[index].code
        }
        verdicts = workshop.checked(self.name, list(changes.values()))
        for index, (after, failure) in zip(changes, verdicts, strict=True):
            outcomes[index] = NoRule(FAILS, failure) if failure else after
        return outcomes


def _is_python(pair: Pair) -> bool:
    """Or was meant to be: Python 2, or code amid prose."""
    return pair.language == "python" or bool(re.search(r"\bpython", pair.intent, re.IGNORECASE))


def _with_usage(tests: str, usage: str) -> str:
    if not (tests and usage):
        return tests
    if TEXT_MARK in tests:
        return tests.replace(TEXT_MARK, f"{TEXT_MARK} + {chr(10) + usage!r}")
    return at_mark(tests, usage) if CODE_MARK in tests else f"{usage}\n{tests}"
