"""From the user's choice to a running model."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from reposketch.engines.catalogue import Entry, defaults_for, entries, entry_for, local_entry
from reposketch.engines.choice import ModelChoice, remember, remembered
from reposketch.engines.converted import converted
from reposketch.engines.embedded import open_embedded
from reposketch.engines.endpoint import open_endpoint
from reposketch.engines.hardware import this_machine
from reposketch.engines.hub import NotToBeHad, fetch, files_to_use
from reposketch.engines.model import Model
from reposketch_shared.errors import ModelUnusable

__all__ = ["ModelChoice", "open_model", "remember", "remembered"]


@asynccontextmanager
async def open_model(choice: ModelChoice, announce: Callable[[str], None]) -> AsyncIterator[Model]:
    """Raises ModelUnusable. `announce` gets whole sentences, now and while the model is in use."""
    if choice.endpoint:
        opening = open_endpoint(choice.endpoint, choice, announce)
    else:
        entry, path = await (_named(choice.model, announce) if choice.model else _default(announce))
        file = await converted(path, entry.repository, announce) if path.is_dir() else path
        steer = entry.steer if choice.steer is None else choice.steer
        settled = replace(choice, steer=steer, context_tokens=choice.context_tokens or entry.context_tokens)
        opening = open_embedded(file, entry.repository, settled, announce)
    async with opening as model:
        yield model


async def _named(model: str, announce: Callable[[str], None]) -> tuple[Entry, Path]:
    path = Path(model).expanduser().absolute()
    if path.exists():
        announce(f"Using the model in {path}.")
        return local_entry(path), _model_in(path)
    entry = entry_for(model)
    if entry.repository.count("/") != 1 or model.startswith((".", "/", "~")) or path.suffix == ".gguf":
        presets = ", ".join(entry.name for entry in entries())
        raise ModelUnusable(
            f"There is no model called {model}: pass a hub id, a folder, a GGUF file "
            f"or a preset ({presets}), or add --endpoint if a server has it."
        )
    return entry, await fetch(entry, announce)


def _model_in(path: Path) -> Path:
    ggufs = files_to_use([file.name for file in path.glob("*.gguf")], None)
    return path / ggufs[0] if ggufs else path


async def _default(announce: Callable[[str], None]) -> tuple[Entry, Path]:
    *preferred, last_resort = defaults_for(this_machine())
    for entry in preferred:
        try:
            return entry, await fetch(entry, announce)
        except NotToBeHad as error:
            announce(f"Passing over {entry.repository}, because {error.cause}.")
    return last_resort, await fetch(last_resort, announce)
