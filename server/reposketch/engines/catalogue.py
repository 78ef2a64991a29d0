"""The ranked list of models, and the presets."""

import tomllib
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path

from reposketch.engines.hardware import Hardware, nvidia_gpus
from reposketch.engines.tuning_note import note_at
from reposketch_shared.engine_names import EngineName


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
    checkpoint: str | None = None
    cuda_gib: float = 0
    as_it_is: bool = False
    """For an engine that reads checkpoints, not GGUF files."""

    def for_engine(self, engine: EngineName) -> Entry:
        if engine is EngineName.EMBEDDED:
            return self
        return replace(self, repository=self.checkpoint or self.repository, as_it_is=True)

    def suits(self, hardware: Hardware) -> bool:
        if self.as_it_is:
            return sum(gpu.memory_gib for gpu in nvidia_gpus()[:1]) >= self.cuda_gib
        return hardware.memory_gib >= self.memory_gib and (hardware.has_gpu or hardware.cores >= self.cores)


def entries() -> list[Entry]:
    text = files("reposketch.engines").joinpath("models.toml").read_text(encoding="utf-8")
    return [Entry(**fields) for fields in tomllib.loads(text)["models"]]


def defaults_for(hardware: Hardware, engine: EngineName = EngineName.EMBEDDED) -> list[Entry]:
    ranked = [entry.for_engine(engine) for entry in entries() if entry.ranked]
    return [entry for entry in ranked if entry.suits(hardware)]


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
