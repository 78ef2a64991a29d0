"""A training run as a YAML file. docs/training.md explains each field."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    ValidationError,
    model_validator,
)

from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained
from reposketch_training.yaml_files import read_fields

SHIPPED = files("reposketch_training.tuning") / "recipes"

# Strict, or `epochs: yes` would be read as 1.
Count = Annotated[int, Field(strict=True, ge=1)]
Place = Annotated[Path, AfterValidator(Path.expanduser)]
Fraction = Annotated[float, Field(ge=0, lt=1)]


class Recipe(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    model: str = Field(min_length=1)
    data: Place
    out: Place
    seed: int = Field(0, strict=True, ge=0, lt=2**32)

    method: Literal["full", "lora"] = "full"
    lora_rank: Count = 16
    lora_alpha: Count = 32
    lora_dropout: Fraction = 0
    rope_scaling: Literal["linear", "yarn"] | None = None
    rope_factor: float = Field(1, ge=1)

    max_tokens: Count = 8192
    min_reply_tokens: dict[str, Count] = {}
    repositories: Count | None = None
    samples_per_repository: Count | None = None
    repeat: dict[str, Annotated[int, Field(strict=True, ge=0)]] = {}
    validation_samples: Count | None = None

    optimizer: Literal["adamw", "adafactor"] = "adamw"
    learning_rate: float = Field(5e-5, gt=0, lt=1)
    schedule: Literal["cosine", "linear", "constant"] = "cosine"
    warmup_steps: int = Field(0, strict=True, ge=0)
    betas: tuple[Fraction, Fraction] = (0.9, 0.99)
    epsilon: PositiveFloat = 1e-8
    weight_decay: NonNegativeFloat = 0
    epochs: float = Field(1, strict=True, gt=0)
    max_steps: Count | None = None
    batch_size: Count = 1
    accumulation: Count = 1

    device: Literal["auto", "cpu"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    gradient_checkpointing: bool = False
    sharding: Literal["deepspeed", "fsdp"] | None = None
    save_steps: Count = 25
    evaluation_steps: float | None = Field(None, strict=True, gt=0)
    keep: Literal["last", "best"] = "last"

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        if (self.rope_scaling is None) != (self.rope_factor == 1):
            raise ValueError("rope_scaling and a rope_factor above 1 must be given together")
        if self.keep == "best" and not self.evaluation_steps:
            raise ValueError("`keep: best` needs evaluation_steps")
        if self.evaluation_steps and self.evaluation_steps > 1 and self.evaluation_steps % 1:
            raise ValueError("evaluation_steps must be a whole number, or a share of the run below 1")
        return self


def read_recipe(name: str, settings: Sequence[str] = (), **given: object) -> Recipe:
    """`name` is a file or a shipped recipe. `settings` hold FIELD=VALUE, and they and `given` outrank it."""
    fields, lines = read_fields(name, SHIPPED, "learning_rate: 5e-5")
    overrides = dict(map(_setting, settings)) | {
        key: value for key, value in given.items() if value is not None
    }
    try:
        return Recipe.model_validate(fields | overrides)
    except ValidationError as error:
        field = str(next(iter(error.errors()[0]["loc"]), ""))
        if error.errors()[0]["type"] == "missing" and field not in fields | overrides:
            raise BadInput(f"{name} gives no {field}: add that field, or pass --{field}.") from None
        place = "--set" if field in overrides else f"{name}, line {lines[field]}" if field in lines else name
        raise BadInput(f"{place}: {explained(error)}. Correct that field.") from None


def _setting(text: str) -> tuple[str, object]:
    field, equals, value = text.partition("=")
    try:
        if equals:
            return field.strip(), yaml.safe_load(value)
    except yaml.YAMLError, ValueError:
        pass
    raise BadInput(f"--set {text} cannot be read: write FIELD=VALUE, as in --set epochs=2.")
