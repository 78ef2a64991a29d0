"""The recipe's step `refactor`."""

import re
import warnings
from collections.abc import Callable, Sequence

from pydantic import Field, StrictBool

from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import parses
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.refactoring.tools import TOOLS, Tool
from reposketch_training.curation.refactoring.trees import is_same
from reposketch_training.curation.steps import Step
from reposketch_training.curation.workshop import Workshop

MOST_CHARACTERS = 50_000
"""yapf takes minutes on larger code."""
FOR_SKETCHES: dict[Tool, Callable[[str], str]] = {"docformatter": TOOLS["docformatter"], "black": formatted}
"""They keep a build's own layout, and a file sketch's imports are for bodies that are not yet there."""


class Refactor(Step, frozen=True):
    name = "refactor"

    tools: tuple[Tool, ...] = Field(tuple(TOOLS), min_length=1)
    run_tests: StrictBool = True

    def apply(self, pairs: Sequence[Pair], workshop: Workshop) -> list[Pair]:
        results = [self._refactored(pair) for pair in pairs]
        if not self.run_tests:
            return results
        changed = [index for index, pair in enumerate(pairs) if results[index].code != pair.code]
        verdicts = workshop.checked(self.name, [(pairs[index], results[index]) for index in changed])
        for index, (after, failure) in zip(changed, verdicts, strict=True):
            rejected = pairs[index].left(self.name, "the tests fail after refactoring", failure)
            results[index] = rejected if failure else after
        return results

    def _refactored(self, pair: Pair) -> Pair:
        if pair.language != "python":
            return pair
        if len(pair.code) > MOST_CHARACTERS:
            return pair.left(self.name, f"the code has over {MOST_CHARACTERS:,} characters")
        if not parses(pair.code):
            return pair.left(self.name, "the code is not Python 3")
        code = pair.code
        used: list[Tool] = []
        mentioned = set(re.findall(r"\w+", f"{pair.intent} {pair.tests}"))
        for tool in [tool for tool in FOR_SKETCHES if tool in self.tools] if pair.sketch else self.tools:
            try:
                with warnings.catch_warnings(action="ignore"):
                    offer = (FOR_SKETCHES if pair.sketch else TOOLS)[tool](code)
                is_safe = offer == code or is_same(code, offer, mentioned)
            except Exception as error:  # Each tool has a parser of its own, and its own ways to fail.
                pair = pair.left(self.name, f"{tool} cannot read the code", type(error).__name__)
                continue
            if not is_safe:
                pair = pair.left(self.name, f"{tool} would change the syntax tree")
            elif offer != code:
                code, used = offer, [*used, tool]
        if code.rstrip("\n") == pair.code.rstrip("\n"):
            return pair
        return pair.changed(self.name, "refactored", ", ".join(used), code=code)
