"""The note beside a fine-tuned model, which says how it was trained to be asked."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, PositiveInt, ValidationError

from reposketch.engines.choice import remembered
from reposketch_shared.errors import ModelUnusable

NOTE_NAME = "reposketch.json"

TrainedProfile = Literal["default", "paper"]


class TuningNote(BaseModel, frozen=True):
    profile: TrainedProfile = "default"
    steer: bool = False
    """Training samples are plain chat, with no grammar and no reply prefix."""
    context_tokens: PositiveInt | None = None
    """The window that the training prompts were fitted to."""

    def save(self, folder: Path) -> None:
        (folder / NOTE_NAME).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def note_at(model: Path) -> TuningNote | None:
    """`model` is a folder, or a GGUF file in one."""
    file = (model if model.is_dir() else model.parent) / NOTE_NAME
    if not model.exists() or not file.is_file():
        return None
    try:
        return TuningNote.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except OSError, UnicodeError, ValidationError:
        raise ModelUnusable(f"{file} is damaged: export the model again, or delete that file.") from None


def trained_profile(model: str | None, endpoint: str | None) -> str:
    """The profile for a build that names none."""
    if model is None and endpoint is None:
        model, endpoint = (choice := remembered()).model, choice.endpoint
    note = note_at(Path(model).expanduser()) if model and not endpoint else None
    return (note or TuningNote()).profile
