"""An intent with its code, and what has been done to it."""

from typing import Any, Literal, Self

from pydantic import BaseModel

from reposketch_shared.conversation import Message
from reposketch_shared.readme.blocks import fenced
from reposketch_training.datasets.samples import Sample

Split = Literal["train", "validation", "test"]

CODE_MARK = "<<code>>"
TEXT_MARK = "<<code as a string>>"


class Note(BaseModel, frozen=True):
    step: str
    action: Literal["changed", "dropped", "left", "warned"]
    """A pair is left when a change was wanted, but could not be made or was rejected."""
    reason: str
    """One of a few fixed phrases, so that they can be counted."""
    detail: str = ""
    before: dict[str, str] = {}
    """The earlier text of each field that changed."""


class Pair(BaseModel, frozen=True):
    intent: str
    code: str
    id: str = ""
    place: str = ""
    """Where it stands in the input, such as "data.jsonl, line 3"."""
    split: Split = "train"
    tests: str = ""
    """Run after the code; or alone, if they hold one of the marks to say where the code goes."""
    hint: str = ""
    """What a prompt says after the intent."""
    context: str = ""
    """Code that this code follows on from, such as imports."""
    origin: str = ""
    """What it was made from, where other sets can name the same: "stackoverflow/3283984"."""
    sketch: Sample | None = None
    """A row from `reposketch dataset`, whose last question and reply are the intent and the code."""
    earlier: tuple[Message, ...] = ()
    """In other chat data, the messages before that question."""
    columns: dict[str, Any] = {}
    """The rest of its row, such as a licence."""
    language: str = "python"
    """That of the reply's code block; "unknown" for a reply that is neither one block nor Python."""
    scores: dict[str, float] = {}
    written_by: dict[str, str] = {}
    """For each field that a model wrote, the model's name."""
    notes: tuple[Note, ...] = ()

    @property
    def is_dropped(self) -> bool:
        return any(note.action == "dropped" for note in self.notes)

    def changed(self, step: str, reason: str, detail: str = "", *, model: str = "", **texts: str) -> Self:
        """`texts` are the new intent, code or tests, and `model` is the one that wrote them, if any did."""
        before = {field: getattr(self, field) for field in texts if getattr(self, field) != texts[field]}
        if not before:
            return self
        written_by = self.written_by | dict.fromkeys(before if model else (), model)
        note = Note(step=step, action="changed", reason=reason, detail=detail, before=before)
        return self._noted(note).model_copy(update={**texts, "written_by": written_by})

    def dropped(self, step: str, reason: str, detail: str = "") -> Self:
        return self._noted(Note(step=step, action="dropped", reason=reason, detail=detail))

    def left(self, step: str, reason: str, detail: str = "") -> Self:
        return self._noted(Note(step=step, action="left", reason=reason, detail=detail))

    def warned(self, step: str, reason: str, detail: str = "") -> Self:
        return self._noted(Note(step=step, action="warned", reason=reason, detail=detail))

    def scored(self, name: str, score: float) -> Self:
        return self.model_copy(update={"scores": self.scores | {name: round(score, 2)}})

    def row(self) -> dict[str, Any]:
        """As it is written out, for `train` and for `curate` to read."""
        own = self.model_dump(mode="json", exclude={"sketch", "earlier"}, exclude_defaults=True)
        return {**self.sample().model_dump(mode="json", exclude_defaults=True), **own}

    def sample(self) -> Sample:
        question = "\n\n".join(filter(None, [self.intent, self.hint]))
        reply = self.code if self.language == "unknown" else fenced(self.code.rstrip(), self.language)
        if self.sketch and not any(note.action == "changed" for note in self.notes):
            return self.sketch
        turn = (Message("user", question), Message("assistant", reply))
        if self.sketch:
            return self.sketch.model_copy(update={"messages": (*self.sketch.messages[:-2], *turn)})
        return Sample(messages=(*self.earlier, *turn))

    def _noted(self, note: Note) -> Self:
        return self.model_copy(update={"notes": (*self.notes, note)})
