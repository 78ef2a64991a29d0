"""Sums over pairs, which can be added up over shards."""

from collections import Counter

from pydantic import BaseModel

from reposketch_training.curation.profile.measures import Measures


class Total(BaseModel):
    sum: float = 0
    count: int = 0


class Profile(BaseModel):
    pairs: int = 0
    totals: dict[str, dict[str, Total]] = {}
    messages: Counter[str] = Counter()
    """pylint's, by symbol."""

    def add_pair(self, measures: Measures) -> None:
        self.pairs += 1
        self.messages += measures.messages
        for group, values in measures.groups.items():
            for name, value in values.items():
                self._add(group, name, value, 1)

    def add(self, other: Profile) -> None:
        self.pairs += other.pairs
        self.messages += other.messages
        for group, totals in other.totals.items():
            for name, total in totals.items():
                self._add(group, name, total.sum, total.count)

    def means(self) -> dict[str, dict[str, float]]:
        """Each is over the pairs that have it: a measure of code, over those that are Python."""
        return {
            group: {name: round(total.sum / total.count, 4) for name, total in totals.items()}
            for group, totals in self.totals.items()
        }

    def public(self) -> dict[str, object]:
        return {"pairs": self.pairs, "means": self.means(), "messages": dict(self.messages.most_common())}

    def _add(self, group: str, name: str, value: float, count: int) -> None:
        total = self.totals.setdefault(group, {}).setdefault(name, Total())
        total.sum += value
        total.count += count
