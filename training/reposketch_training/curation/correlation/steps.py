"""The recipe's steps `score` and `correct`."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

from reposketch.engines.model import Reply
from reposketch_shared.conversation import Request
from reposketch_shared.errors import BadInput
from reposketch_training.curation.correlation.correcting import Unusable, corrected, request, side_to_correct
from reposketch_training.curation.correlation.examples import Example, is_scored
from reposketch_training.curation.correlation.note import read_note
from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.steps import Step
from reposketch_training.curation.workshop import Workshop
from reposketch_training.extras import needs_extra
from reposketch_training.tuning.recipe import Place

SCORE = "correlation"

Points = Annotated[float, Field(strict=True, ge=0, le=100)]


class Scoring(Step, frozen=True):
    classifier: Place

    def check(self, workshop: Workshop) -> None:
        read_note(self.classifier)
        self._scored([])

    def _scored(self, pairs: Sequence[Pair]) -> list[Pair]:
        with needs_extra("train"):
            from reposketch_training.curation.correlation.classifier import load_classifier

        examples = [Example.of(pair) for pair in pairs if is_scored(pair)]
        scores = iter(load_classifier(self.classifier).scores(examples))
        return [pair.scored(SCORE, next(scores)) if is_scored(pair) else pair for pair in pairs]


class Score(Scoring, frozen=True):
    name = "score"

    drop_below: Points = 0

    def apply(self, pairs: Sequence[Pair], workshop: Workshop) -> list[Pair]:
        return [
            pair.dropped(self.name, "low semantic correlation", f"{pair.scores[SCORE]:g}")
            if _is_below(pair, self.drop_below)
            else pair
            for pair in self._scored(pairs)
        ]


class Correct(Scoring, frozen=True):
    name = "correct"

    below: Points = 50
    least_gain: Annotated[Points, Field(gt=0)] = 5

    def check(self, workshop: Workshop) -> None:
        if not workshop.has_model:
            raise BadInput(f"The {self.name} step needs a model: pass --model.")
        super().check(workshop)

    def apply(self, pairs: Sequence[Pair], workshop: Workshop) -> list[Pair]:
        results = self._scored(pairs)
        places = [index for index, pair in enumerate(results) if _is_below(pair, self.below)]
        low = [results[index] for index in places]
        failures = workshop.failures(low)
        requests = [
            request(pair, failure, workshop.model.abilities.steered)
            for pair, failure in zip(low, failures, strict=True)
        ]
        asked = zip(low, failures, requests, workshop.ask(requests), strict=True)
        offers = self._scored([self._offer(*each, workshop.model.name) for each in asked])
        for index, offer, failure in zip(places, offers, workshop.failures(offers), strict=True):
            results[index] = self._judged(results[index], offer, failure)
        return results

    def _offer(self, pair: Pair, failure: str, asked: Request, reply: Reply, model: str) -> Pair:
        side = side_to_correct(failure)
        try:
            text = corrected(pair, side, asked, reply)
        except Unusable as reason:
            return pair.left(self.name, str(reason))
        detail = f"it scored {pair.scores[SCORE]:g}"
        return pair.changed(self.name, f"{side} rewritten by a model", detail, model=model, **{side: text})

    def _judged(self, pair: Pair, offer: Pair, failure: str) -> Pair:
        if any(note.action == "left" for note in offer.notes[len(pair.notes) :]):
            return offer
        if failure:
            return pair.left(self.name, "the correction fails the tests", failure)
        before, after = pair.scores[SCORE], offer.scores[SCORE]
        if after - before < self.least_gain:
            return pair.left(self.name, "the score did not rise enough", f"from {before:g} to {after:g}")
        return offer


def _is_below(pair: Pair, score: float) -> bool:
    return is_scored(pair) and pair.scores[SCORE] < score
