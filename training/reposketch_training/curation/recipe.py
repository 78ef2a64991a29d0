"""A list of steps as a YAML file. docs/curation.md explains each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained
from reposketch_training.curation.correlation.steps import Correct, Score
from reposketch_training.curation.design.step import Design
from reposketch_training.curation.hygiene.screens import Duplicates, Leakage, Screen
from reposketch_training.curation.refactoring.step import Refactor
from reposketch_training.curation.steps import Step
from reposketch_training.yaml_files import read_fields

SHIPPED = files("reposketch_training.curation") / "recipes"
EXAMPLE = "steps: [duplicates, refactor]"
KINDS: dict[str, type[Screen] | type[Step]] = {
    kind.name: kind for kind in (Leakage, Duplicates, Score, Correct, Design, Refactor)
}


@dataclass(frozen=True)
class Recipe:
    screens: tuple[Screen, ...] = ()
    steps: tuple[Step, ...] = ()

    @property
    def test_sets(self) -> list[Path]:
        return [path for screen in self.screens if isinstance(screen, Leakage) for path in screen.against]

    def cautions(self, has_model: bool) -> Iterator[str]:
        if any(isinstance(screen, Leakage) for screen in self.screens) and not self.test_sets:
            yield "Only the input's own test split, if it has one, is kept out: name others with --against."
        if has_model and not any(isinstance(step, Correct | Design) for step in self.steps):
            yield "No step of this recipe asks the model: pass --recipe design to use it."

    def described(self) -> list[dict[str, Any]]:
        every: list[Screen | Step] = [*self.screens, *self.steps]
        return [{step.name: step.model_dump(mode="json")} for step in every]


def read_recipe(name: str, against: Sequence[Path] = (), classifier: Path | None = None) -> Recipe:
    """`name` is a file or a shipped recipe. The options go to the steps that take them."""
    fields, lines = read_fields(name, SHIPPED, EXAMPLE)
    if unknown := next((field for field in fields if field != "steps"), None):
        raise BadInput(f"{name}, line {lines.get(unknown, 1)}: {unknown} is no field. Write `{EXAMPLE}`.")
    if not isinstance(listed := fields.get("steps"), list):
        raise BadInput(f"{name} has no list of steps: write `{EXAMPLE}`.")
    every = [_step(entry, f"{name}, step {n}", against, classifier) for n, entry in enumerate(listed, 1)]
    if against and not any(isinstance(step, Leakage) for step in every):
        every.insert(0, Leakage(against=tuple(against)))
    screens = tuple(step for step in every if isinstance(step, Screen))
    if list(screens) != every[: len(screens)]:
        raise BadInput(f"{name} lists {screens[-1].name} after a step that changes pairs: move it up.")
    return Recipe(screens, tuple(step for step in every if isinstance(step, Step)))


def _step(entry: object, place: str, against: Sequence[Path], classifier: Path | None) -> Screen | Step:
    named = entry if isinstance(entry, dict) else {str(entry): None}
    name, settings = next(iter(named.items()), ("", None))
    if len(named) != 1 or not isinstance(settings, dict | None):
        raise BadInput(f"{place}: write a step's settings below its name, and further in than it.")
    if name not in KINDS:
        raise BadInput(f"{place}: there is no step {name}. Choose from {', '.join(KINDS)}.")
    kind, settings = KINDS[name], dict(settings or {})
    if classifier and "classifier" in kind.model_fields:
        settings["classifier"] = classifier
    try:
        step = kind.model_validate(settings)
    except ValidationError as error:
        if error.errors()[0]["type"] == "missing":
            field = error.errors()[0]["loc"][0]
            raise BadInput(f"{place}: {name} needs a {field}. Add that field, or pass --{field}.") from None
        raise BadInput(f"{place}: {explained(error)}. Correct that field.") from None
    return (
        step.model_copy(update={"against": (*step.against, *against)}) if isinstance(step, Leakage) else step
    )
