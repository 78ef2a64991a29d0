"""What a classifier's folder holds beside its encoder."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from reposketch_shared.errors import BadInput

NOTE_NAME = "correlation.json"


class ClassifierNote(BaseModel, frozen=True, allow_inf_nan=False):
    encoder: str
    epochs: int
    seed: int
    trained_on: dict[str, int]
    """The number of pairs, by data set."""
    scale: float = 15
    threshold: float = 0.3
    """The score is the logistic function of `scale * (cosine - threshold)`."""
    marks: list[str]
    """Hashes of what it was trained on, so that a test can leave that out."""

    def save(self, folder: Path) -> None:
        (folder / NOTE_NAME).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_note(folder: Path) -> ClassifierNote:
    if not (file := folder / NOTE_NAME).is_file():
        raise BadInput(f"{folder} holds no classifier: make one with `reposketch correlation train`.")
    try:
        return ClassifierNote.model_validate_json(file.read_text(encoding="utf-8-sig"))
    except UnicodeError, ValidationError:
        raise BadInput(f"{file} is damaged: train the classifier again.") from None
