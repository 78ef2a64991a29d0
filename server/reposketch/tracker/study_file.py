"""The settings that an organiser hands out."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from reposketch.engines.choice import ModelChoice
from reposketch.pipeline.options import Profile
from reposketch.tracker.recording import Label
from reposketch_shared.conversation import GREEDY, Sampling
from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained

MAX_BYTES = 1_000_000
SAMPLING_RANGES = {
    "temperature": (0, 2),
    "top_p": (0.01, 1),
    "min_p": (0, 1),
    "frequency_penalty": (-2, 2),
    "presence_penalty": (-2, 2),
}


class _Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Condition(_Settings):
    """Whatever is None is left to the participant's own settings."""

    generation: bool = True
    model: str | None = None
    endpoint: str | None = None
    profile: Profile | None = None
    sampling: Sampling | None = None

    @model_validator(mode="after")
    def _is_usable(self) -> Self:
        if not self.generation and (self.model or self.endpoint or self.profile or self.sampling):
            raise ValueError("with generation off it can have no model, endpoint, profile or sampling")
        for name, (least, most) in SAMPLING_RANGES.items():
            if not least <= getattr(self.sampling or GREEDY, name) <= most:
                raise ValueError(f"{name} must be from {least} to {most}")
        try:
            ModelChoice(self.model, self.endpoint)
        except BadInput:
            raise ValueError("the endpoint must be a plain URL, with no password or query") from None
        return self

    def described(self) -> str:
        if not self.generation:
            return "RepoSketch generates nothing"
        stated = self.model_dump(exclude_defaults=True, exclude={"sampling"})
        if self.sampling:
            stated |= {
                name: value for name, value in vars(self.sampling).items() if value != vars(GREEDY)[name]
            }
            stated["temperature"] = self.sampling.temperature
        return ", ".join(f"{name} {value}" for name, value in stated.items()) or "your own settings"


class Assignment(_Settings):
    project: Label
    condition: Label


class Study(_Settings):
    name: Label
    projects: list[Label] = Field(min_length=1)
    conditions: dict[Label, Condition] = Field(min_length=1)
    participants: dict[Label, Assignment] = {}
    """With none listed, each person types a code and picks a project and a condition."""

    @model_validator(mode="after")
    def _assigns_what_exists(self) -> Self:
        for code, given in self.participants.items():
            if given.project not in self.projects:
                raise ValueError(f"participant {code} has the project {given.project}, which is not listed")
            if given.condition not in self.conditions:
                raise ValueError(
                    f"participant {code} has the condition {given.condition}, which is not listed"
                )
        return self


class Enrolment(_Settings):
    """What a recording starts from."""

    study: Label
    participant: Label
    project: Label
    condition: Label
    settings: Condition = Condition()


def enrol(file: Path | None, participant: str, project: str, condition: str) -> Enrolment:
    """With no study file, a person records their own work."""
    try:
        if not file:
            return Enrolment(
                study="My own work", participant=participant, project=project, condition="own settings"
            )
        study, chosen = read_study(file), Assignment(project=project, condition=condition)
        if project not in study.projects or condition not in study.conditions:
            raise BadInput(f"{file.name} has no project {project} with a condition {condition}.")
        if study.participants and study.participants.get(participant) != chosen:
            raise BadInput(f"{file.name} does not give {participant} this project and condition.")
        settings = study.conditions[condition]
        if settings.model and not settings.endpoint and (beside := file.parent / settings.model).exists():
            settings = settings.model_copy(update={"model": str(beside)})
        return Enrolment(study=study.name, participant=participant, settings=settings, **chosen.model_dump())
    except ValidationError as error:
        raise BadInput(f"The recording cannot start: {explained(error)}.") from None


def read_study(file: Path) -> Study:
    try:
        if file.stat().st_size > MAX_BYTES:
            raise BadInput(f"{file} is larger than {MAX_BYTES:,} bytes, so it is not a study file.")
        return Study.model_validate(tomllib.loads(file.read_text("utf-8-sig")))
    except OSError as error:
        raise BadInput(f"{file} cannot be read ({error.strerror}): check the path.") from None
    except UnicodeError:
        raise BadInput(f"{file} is not UTF-8 text: save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{file} is not valid TOML: {error}.") from None
    except ValidationError as error:
        raise BadInput(f"{file} is not a valid study file: {explained(error)}.") from None
