"""Chooses each token of a reply: within the grammar, and by the request's sampling."""

from collections import Counter

import torch
from llguidance import LLTokenizer
from transformers import MinPLogitsWarper, TopPLogitsWarper

from reposketch.engines.matching import matcher_for
from reposketch_shared.conversation import Sampling


class Grammar:
    """After a fault it constrains nothing."""

    def __init__(self, gbnf: str, vocabulary: LLTokenizer) -> None:
        self.fault = ""
        try:
            self._matcher = matcher_for(gbnf, vocabulary)
        except ValueError as error:
            self.fault = str(error)

    @property
    def is_finished(self) -> bool:
        return not self.fault and self._matcher.is_stopped() and not self._matcher.is_error()

    def constrain(self, logits: torch.Tensor) -> torch.Tensor:
        if self.fault:
            return logits
        allowed = torch.frombuffer(bytearray(self._matcher.compute_logit_bias()), dtype=torch.uint8)
        if self._matcher.is_error():
            self.fault = self._matcher.get_error().splitlines()[0]
            return logits
        return logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)

    def take(self, token: int) -> None:
        if not self.fault:
            self._matcher.consume_token(token)


class Sampler:
    def __init__(self, sampling: Sampling) -> None:
        self._sampling = sampling
        self._chosen = Counter[int]()
        self._dice = torch.Generator()
        self._dice.manual_seed(self._dice.seed() if sampling.seed is None else sampling.seed)

    def choose(self, logits: torch.Tensor) -> int:
        sampling = self._sampling
        if self._chosen and (sampling.frequency_penalty or sampling.presence_penalty):
            counts = torch.tensor(list(self._chosen.values()))
            logits[list(self._chosen)] -= counts * sampling.frequency_penalty + sampling.presence_penalty
        token = self._draw(logits) if sampling.temperature else int(logits.argmax())
        self._chosen[token] += 1
        return token

    def _draw(self, logits: torch.Tensor) -> int:
        # In llama.cpp's order, so that the same settings mean the same in both engines.
        scores = logits[None]
        for warper in (TopPLogitsWarper(self._sampling.top_p), MinPLogitsWarper(self._sampling.min_p)):
            scores = warper(None, scores)  # type: ignore[arg-type]  # neither looks at earlier tokens
        chances = (scores[0] / self._sampling.temperature).softmax(-1)
        return int(torch.multinomial(chances, 1, generator=self._dice))
