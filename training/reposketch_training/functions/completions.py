"""Answers that were made elsewhere, in the sample formats of HumanEval and EvalPlus."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from reposketch_shared.errors import BadInput
from reposketch_training.functions.extraction import code_in
from reposketch_training.functions.problems import Problem, ProblemSet
from reposketch_training.functions.records import read_records, validated
from reposketch_training.functions.sets import REPEAT


class Sample(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    task_id: str = Field(validation_alias=AliasChoices("task_id", "question_id"))
    solution: str | None = None
    completion: str | None = None
    reply: str | None = None

    @model_validator(mode="after")
    def _has_an_answer(self) -> Self:
        if self.solution is None and self.completion is None and self.reply is None:
            raise ValueError("it needs a solution, a completion or a reply")
        return self

    def code(self, problem: Problem) -> str:
        if self.solution is not None:
            return self.solution
        if self.completion is not None:
            return problem.start + self.completion
        return code_in(self.reply or "", problem)


def read_completions(file: Path, problems: ProblemSet, say: Callable[[str], None]) -> dict[str, list[str]]:
    """Code by problem id. Where problems share an id, they take its samples in turn, or by number: 7#2."""
    sharing: dict[str, list[Problem]] = defaultdict(list)
    for problem in problems.problems:
        for key in {_key(problem.id), _key(problem.id.partition(REPEAT)[0])}:
            sharing[key].append(problem)
    samples: dict[str, list[Sample]] = defaultdict(list)
    for sample in validated(read_records(file), Sample):
        samples[_key(sample.task_id)].append(sample)
    unknown = [samples.pop(key)[0].task_id for key in list(samples) if key not in sharing]
    if not samples:
        raise BadInput(
            f"No task_id in {file} is one of {problems.name}'s: it has {unknown[0]}, "
            f"and the set has ids such as {problems.problems[0].id}."
        )
    if unknown:
        say(f"{file}: leaving out {len(unknown):,} ids that {problems.name} lacks, such as {unknown[0]}")
    answers: dict[str, list[str]] = defaultdict(list)
    for key, given in samples.items():
        for turn, sample in enumerate(given):
            problem = sharing[key][turn % len(sharing[key])]
            if answers[problem.id] and not problem.is_run:
                raise BadInput(f"{file} has more snippets than problems for {key}: give one for each.")
            answers[problem.id].append(sample.code(problem))
    return dict(answers)


def _key(task_id: str) -> str:
    """MBPP's ids are written both as 11 and as Mbpp/11, and a data frame may write 11.0."""
    return task_id.lower().removeprefix("mbpp/").removesuffix(".0")
