"""What a run read, did and kept. Shards' summaries add up."""

from collections import Counter
from typing import Any

from pydantic import BaseModel

from reposketch_training.curation.pairs import Note, Pair
from reposketch_training.curation.profile.totals import Profile


class Reason(BaseModel):
    step: str
    action: str
    reason: str
    pairs: int = 0
    example: str = ""


class Summary(BaseModel):
    before: Profile = Profile()
    after: Profile = Profile()
    kept: Counter[str] = Counter()
    """By split."""
    changed: int = 0
    model_written: int = 0
    """Both are of the pairs that were kept."""
    dropped: int = 0
    malformed: int = 0
    reasons: dict[str, Reason] = {}

    def add_pair(self, pair: Pair, notes: list[Note]) -> None:
        """`notes` are those of this run."""
        if pair.is_dropped:
            self.dropped += 1
        else:
            self.kept[pair.split] += 1
            self.changed += any(note.action == "changed" for note in notes)
            self.model_written += bool(pair.written_by)
        for note in notes:
            example = ": ".join(filter(None, [pair.place, note.detail]))
            self._count(
                Reason(step=note.step, action=note.action, reason=note.reason, pairs=1, example=example)
            )

    def add(self, other: Summary) -> None:
        self.before.add(other.before)
        self.after.add(other.after)
        self.kept += other.kept
        self.changed += other.changed
        self.model_written += other.model_written
        self.dropped += other.dropped
        for reason in other.reasons.values():
            self._count(reason)

    def public(self) -> dict[str, Any]:
        counts = self.model_dump(exclude={"before", "after", "reasons"})
        reasons = [reason.model_dump() for reason in self.reasons.values()]
        return counts | {"reasons": reasons, "before": self.before.public(), "after": self.after.public()}

    def _count(self, reason: Reason) -> None:
        key = f"{reason.step} {reason.action} {reason.reason}"
        self.reasons.setdefault(key, reason.model_copy(update={"pairs": 0})).pairs += reason.pairs
