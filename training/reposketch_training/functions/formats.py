"""The records of each data set, as their makers publish them in files and on the Hugging Face hub."""

import json
from abc import abstractmethod
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from reposketch_shared.readme.blocks import fenced
from reposketch_training.functions.problems import Comparison, Problem

COMPLETE = "Complete this Python function. Reply with the whole function in one code block.\n\n{code}"
SOLVE = "{task}\n\nReply with the Python code in one code block. It must pass:\n\n{tests}"
SNIPPET = "Write one line of Python, in a code block, for this: {intent}"

Code = Annotated[str, Field(min_length=1)]
# One MBPP+ record has {} for no inputs.
Inputs = Annotated[list[list[Any]], BeforeValidator(lambda inputs: inputs or [])]


class Format(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: ClassVar[str]
    marks: ClassVar[set[str]]
    """The fields that tell it from the formats after it in `FORMATS`."""

    @abstractmethod
    def problem(self) -> Problem: ...


class HumanEval(Format):
    name, marks = "HumanEval", {"entry_point"}

    task_id: str
    prompt: Code
    entry_point: Code
    canonical_solution: str
    test: Code

    def problem(self) -> Problem:
        tests = f"{self.test}\ncheck({self.entry_point})\n"
        solution = self.prompt + self.canonical_solution
        return Problem(self.task_id, _to_complete(self.prompt), solution, self.prompt, tests)


class EvalPlus(Format):
    task_id: str
    prompt: Code
    entry_point: Code
    canonical_solution: str
    base_input: Annotated[Inputs, Field(min_length=1)]
    plus_input: Inputs
    atol: float

    def comparison(self, solution: str, assertions: str = "") -> Comparison:
        inputs = json.dumps(self.base_input + self.plus_input)
        return Comparison(self.entry_point, solution, inputs, assertions, self.atol)


class HumanEvalPlus(EvalPlus):
    name, marks = "HumanEval+", {"plus_input"}

    def problem(self) -> Problem:
        solution = self.prompt + self.canonical_solution
        question = _to_complete(self.prompt)
        return Problem(self.task_id, question, solution, self.prompt, comparison=self.comparison(solution))


class MbppPlus(EvalPlus):
    name, marks = "MBPP+", {"plus_input", "assertion"}

    assertion: str

    def problem(self) -> Problem:
        lines = self.prompt.strip().strip('"').strip().splitlines()
        shown = [line for line in lines if line.startswith("assert ")]
        question = _to_solve("\n".join(line for line in lines if line not in shown), shown)
        comparison = self.comparison(self.canonical_solution, "\n".join([*shown, self.assertion]))
        return Problem(self.task_id, question, self.canonical_solution, comparison=comparison)


class Mbpp(Format):
    name, marks = "MBPP", {"test_list"}

    task_id: str
    text: str
    code: str
    test_list: Annotated[list[Code], Field(min_length=1)]
    test_setup_code: str = ""

    def problem(self) -> Problem:
        tests = "\n".join([self.test_setup_code, *self.test_list])
        return Problem(self.task_id, _to_solve(self.text, self.test_list), self.code, tests=tests)


class HubMbppPlus(Format):
    name, marks = "MBPP+", {"test_list", "test"}

    task_id: str
    prompt: str
    code: str
    test_list: list[str]
    test: Code

    def problem(self) -> Problem:
        return Problem(self.task_id, _to_solve(self.prompt, self.test_list[:1]), self.code, tests=self.test)


class Conala(Format):
    name, marks = "CoNaLa", {"snippet"}

    question_id: str
    intent: str
    rewritten_intent: str | None = None
    snippet: Code

    def problem(self) -> Problem:
        question = SNIPPET.format(intent=self.rewritten_intent or self.intent)
        return Problem(self.question_id, question, self.snippet)


class Odex(Format):
    name, marks = "ODEX", {"intent", "canonical_solution"}

    task_id: str
    intent: str
    canonical_solution: Code

    def problem(self) -> Problem:
        return Problem(self.task_id, SNIPPET.format(intent=self.intent), self.canonical_solution)


FORMATS: tuple[type[Format], ...] = (MbppPlus, HumanEvalPlus, HubMbppPlus, Mbpp, Odex, Conala, HumanEval)


def _to_complete(start: str) -> str:
    return COMPLETE.format(code=fenced(start.strip(), "python"))


def _to_solve(task: str, tests: list[str]) -> str:
    return SOLVE.format(task=task, tests=fenced("\n".join(tests), "python"))
