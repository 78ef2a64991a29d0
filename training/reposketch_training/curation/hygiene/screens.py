"""The recipe's steps `duplicates` and `leakage`. They look across pairs, so they run as the input is read."""

import ast
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Annotated, ClassVar, Literal

from pydantic import BaseModel, Field

from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.units import digest
from reposketch_shared.errors import BadInput
from reposketch_training.curation.hygiene.likeness import (
    CODE_RUN,
    INTENT_RUN,
    Entry,
    Index,
    code_words,
    intent_words,
    runs,
)
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.reading import read_pairs
from reposketch_training.datasets.fingerprints import code_prints
from reposketch_training.tuning.recipe import Place

FEWEST_INTENT_WORDS, FEWEST_CODE_WORDS, SHORTEST_ASSERTION = 3, 30, 30
"""Shorter ones are written alike by chance."""

Likeness = Annotated[float, Field(strict=True, ge=0.5, le=1)]


class Screen(BaseModel, frozen=True, extra="forbid"):
    name: ClassVar[str]

    likeness: Likeness = 0.8
    action: Literal["drop", "warn"] = "drop"

    @abstractmethod
    def screen(self, pairs: Iterable[Pair], own_tests: Iterable[Pair]) -> Iterator[Pair]:
        """One result for each pair. `own_tests` is the input's own test split."""

    def _marked(self, pair: Pair, reason: str, detail: str) -> Pair:
        return (pair.dropped if self.action == "drop" else pair.warned)(self.name, reason, detail)


class Duplicates(Screen, frozen=True):
    name = "duplicates"

    def screen(self, pairs: Iterable[Pair], own_tests: Iterable[Pair]) -> Iterator[Pair]:
        with closing(Index()) as seen:
            for pair in pairs:
                yield pair if pair.is_dropped else self._screened(pair, seen)

    def _screened(self, pair: Pair, seen: Index) -> Pair:
        key = digest(" ".join(pair.intent.split()), pair.code.replace("\r\n", "\n").strip())
        if place := seen.place_of(key):
            return self._marked(pair, "exact duplicate", f"of {place}")
        if pair.sketch:  # A repository's prompts are all much alike, and so are bodies of placeholders.
            seen.add_key(key, pair.place)
            return pair
        entry = Entry(runs(intent_words(pair.intent), INTENT_RUN), runs(code_words(pair.code), CODE_RUN))
        alike, place = seen.nearest(entry)
        if alike >= self.likeness:
            return self._marked(pair, "near duplicate", f"{alike:.0%} like {place}")
        seen.add_key(key, pair.place)
        seen.add(entry, pair.place)
        return pair


class Leakage(Screen, frozen=True):
    name = "leakage"

    against: tuple[Place, ...] = ()

    def screen(self, pairs: Iterable[Pair], own_tests: Iterable[Pair]) -> Iterator[Pair]:
        with ExitStack() as exits:
            sources = (own_tests, *map(_test_pairs, self.against))
            indexes = [exits.enter_context(closing(_indexed(source))) for source in sources]
            for pair in pairs:
                for tests in () if pair.is_dropped else indexes:
                    pair = pair if tests.is_empty else self._screened(pair, tests)
                yield pair

    def _screened(self, pair: Pair, tests: Index) -> Pair:
        """The note has every sign, and the test pair of the first."""
        signs = {f"same {kind}": place for kind, key in _keys(pair) if (place := tests.place_of(key))}
        for kind, entry in _entries(pair):
            alike, place = tests.nearest(entry)
            if alike >= self.likeness:
                signs[f"{kind} {alike:.0%} alike"] = place
        if not signs:
            return pair
        place = next(iter(signs.values()))
        return self._marked(
            pair, f"in the test set {place.rpartition(', ')[0]}", f"{place}: {', '.join(signs)}"
        )


def _indexed(tests: Iterable[Pair]) -> Index:
    index = Index()
    for test in tests:
        for _, key in _keys(test):
            index.add_key(key, test.place)
        for _, entry in _entries(test):
            index.add(entry, test.place)
    return index


def _test_pairs(source: Path) -> list[Pair]:
    """Its test split, or all of it if it has no such split."""
    pairs = [pair for pair in read_pairs(source) if isinstance(pair, Pair)]
    if not pairs:
        raise BadInput(f"{source} holds no pair to compare with: check the file.")
    return [pair for pair in pairs if pair.split == "test"] or pairs


def _keys(pair: Pair) -> Iterator[tuple[str, str]]:
    if pair.origin:
        yield "origin", pair.origin
    for function in sorted(code_prints(pair.code)):
        yield "function", function
    statements = parse(pair.tests).body if parses(pair.tests) else ()
    for assertion in (statement for statement in statements if isinstance(statement, ast.Assert)):
        with suppress(ValueError):  # as in `code_words`
            if len(text := ast.unparse(assertion)) >= SHORTEST_ASSERTION:
                yield "assertion", digest(text)


def _entries(pair: Pair) -> Iterator[tuple[str, Entry]]:
    if len(words := intent_words(pair.intent)) >= FEWEST_INTENT_WORDS:
        yield "intent", Entry(runs(words, INTENT_RUN))
    if len(words := code_words(pair.code)) >= FEWEST_CODE_WORDS:
        yield "code", Entry(runs(words, CODE_RUN))
