"""The ranked list of models, and the presets."""

import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from reposketch.engines.hardware import Hardware
from reposketch.engines.tuning_note import note_at


@dataclass(frozen=True)
class Entry:
    """The fields are explained in models.toml."""

    name: str
    repository: str
    quantisation: str | None = None
    steer: bool | None = None
    context_tokens: int | None = None
    memory_gib: float = 0
    cores: int = 0
    ranked: bool = True

    def suits(self, hardware: Hardware) -> bool:
        return hardware.memory_gib >= self.memory_gib and (hardware.has_gpu or hardware.cores >= self.cores)


def entries() -> list[Entry]:
    text = files("reposketch.engines").joinpath("models.toml").read_text(encoding="utf-8")
    return [Entry(**fields) for fields in tomllib.loads(text)["models"]]


def defaults_for(hardware: Hardware) -> list[Entry]:
    return [entry for entry in entries() if entry.ranked and entry.suits(hardware)]


def entry_for(model: str) -> Entry:
    """For a preset's name or a hub id, either with an optional `:QUANTISATION`."""
    name, _, quantisation = model.partition(":")
    for entry in entries():
        if name.lower() in (entry.name, entry.repository.lower()):
            return replace(entry, quantisation=quantisation or entry.quantisation)
    return Entry(name, name, quantisation or None)


def local_entry(path: Path) -> Entry:
    """For a folder or a GGUF file. A fine-tuned model is asked as it was trained."""
    entry, note = Entry(path.name, path.name), note_at(path)
    return replace(entry, steer=note.steer, context_tokens=note.context_tokens) if note else entry
