"""From a model's name to its files: a path, a preset, a hub id, or the default for this machine."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reposketch.engines.catalogue import Entry, defaults_for, entries, entry_for, local_entry
from reposketch.engines.formats import ADAPTER_CONFIG, checkpoint_files, files_to_use
from reposketch.engines.hardware import this_machine
from reposketch.engines.hub import NotToBeHad, fetch
from reposketch_shared.engine_names import EngineName
from reposketch_shared.errors import ModelUnusable


@dataclass(frozen=True)
class Checkpoint:
    name: str
    base: Path
    adapter: Path | None = None

    def folder_with(self, file: str) -> Path:
        """An adapter may bring its own tokenizer, or a config with a longer window."""
        return self.adapter if self.adapter and (self.adapter / file).is_file() else self.base

    def weight_bytes(self) -> int:
        return sum((self.base / name).stat().st_size for name in _checkpoint_in(self.base))


async def find(model: str | None, engine: EngineName, announce: Callable[[str], None]) -> tuple[Entry, Path]:
    if model is None:
        return await _default(engine, announce)
    entry, path = look_up(model, engine)
    if path:
        announce(f"Using the model in {Path(model).expanduser().absolute()}.")
    return entry, path or await fetch(entry, announce)


def look_up(model: str, engine: EngineName) -> tuple[Entry, Path | None]:
    """Without a path if the model is one of the hub's."""
    path = Path(model).expanduser().absolute()
    if path.exists():
        entry = local_entry(path).for_engine(engine)
        return entry, _checkpoint_at(path, engine) if entry.as_it_is else _model_in(path)
    entry = entry_for(model).for_engine(engine)
    if entry.repository.count("/") != 1 or model.startswith((".", "/", "~")) or path.suffix == ".gguf":
        presets = ", ".join(entry.name for entry in entries())
        raise ModelUnusable(
            f"There is no model called {model}: pass a hub id, a folder, a GGUF file "
            f"or a preset ({presets}), or add --endpoint if a server has it."
        )
    if entry.as_it_is and ":" in model:
        raise ModelUnusable(f"{model} names a GGUF file, which {engine} does not run: leave out the colon.")
    return entry, None


async def with_its_base(
    name: str, folder: Path, engine: EngineName, announce: Callable[[str], None]
) -> Checkpoint:
    if not (folder / ADAPTER_CONFIG).is_file():
        return Checkpoint(name, folder)
    try:
        base = str(json.loads((folder / ADAPTER_CONFIG).read_bytes())["base_model_name_or_path"])
    except ValueError, LookupError, TypeError:
        raise ModelUnusable(
            f"{folder / ADAPTER_CONFIG} names no base model: save the adapter again."
        ) from None
    try:
        _, base_folder = await find(base, engine, announce)
    except ModelUnusable as error:
        raise ModelUnusable(
            f"The adapter needs the base model that its {ADAPTER_CONFIG} names. {error}"
        ) from None
    return Checkpoint(name, base_folder, folder)


def _model_in(path: Path) -> Path:
    ggufs = files_to_use([file.name for file in path.glob("*.gguf")], None)
    return path / ggufs[0] if ggufs else path


def _checkpoint_at(path: Path, engine: EngineName) -> Path:
    if not _checkpoint_in(path):
        raise ModelUnusable(
            f"{path} is not a folder with a whole checkpoint or adapter, which {engine} needs: "
            "name one, or leave out --engine for a GGUF file."
        )
    return path


def _checkpoint_in(folder: Path) -> list[str]:
    return checkpoint_files([file.name for file in folder.glob("*") if file.is_file()])


async def _default(engine: EngineName, announce: Callable[[str], None]) -> tuple[Entry, Path]:
    *preferred, last_resort = defaults_for(this_machine(), engine)
    for entry in preferred:
        try:
            return entry, await fetch(entry, announce)
        except NotToBeHad as error:
            announce(f"Passing over {entry.repository}, because {error.cause}.")
    return last_resort, await fetch(last_resort, announce)
