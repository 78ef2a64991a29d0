"""What a data set holds, and what was left out of it."""

from collections import Counter

from pydantic import BaseModel

from reposketch_training.datasets.extraction import Extraction


class Counts(BaseModel):
    samples: int = 0
    functions: int = 0
    fitted: int = 0
    prompt_tokens: int = 0
    reply_tokens: int = 0


class Kept(BaseModel):
    name: str
    split: str
    licence: str
    samples: int


class Summary(BaseModel):
    settings: dict[str, str]
    repositories: list[Kept] = []
    tasks: dict[str, Counts] = {}
    dropped: dict[str, Counter[str]] = {}
    """By unit, and then by reason."""

    def add(self, extraction: Extraction, split: str) -> None:
        for dropped in extraction.dropped:
            self.dropped.setdefault(dropped.unit, Counter())[dropped.reason] += 1
        if samples := extraction.samples:
            self.repositories.append(
                Kept(name=extraction.name, split=split, licence=extraction.licence, samples=len(samples))
            )
        for sample in samples:
            counts = self.tasks.setdefault(sample.task, Counts())
            counts.samples += 1
            counts.functions += len(sample.names)
            counts.fitted += sample.fitted
            counts.prompt_tokens += sample.prompt_tokens
            counts.reply_tokens += sample.reply_tokens
