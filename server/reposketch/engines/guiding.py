"""Holds a reply to a grammar from outside, for a server that takes none but names its likeliest tokens.

Where the model leaves the grammar, the likeliest token that fits takes the place of its own, and the server
is asked to go on from there. It still has all that came before in its cache.
"""

import math
import random
import re
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import aclosing
from dataclasses import dataclass, field

from llguidance import LLTokenizer

from reposketch.engines.matching import matcher_for

BYTES = LLTokenizer("byte")
END = ""
"""Stands for the token that ends a reply."""
SPECIAL_TOKEN = re.compile(r"<.+>")
PART_OF_A_CHARACTER = "\N{REPLACEMENT CHARACTER}"


@dataclass(frozen=True)
class Piece:
    """A token, or the few that make one character."""

    text: str
    rivals: Mapping[str, float] = field(default_factory=dict)
    """The likeliest tokens at its start, with their log-probabilities."""


GoOn = Callable[[str, int], AsyncGenerator[Piece]]
"""Given the reply so far and a limit, writes the rest. The last piece is END if the model chose to stop."""


class Guide:
    def __init__(self, gbnf: str, temperature: float, seed: int | None) -> None:
        """Raises ValueError for a grammar that cannot be read."""
        self._matcher = matcher_for(gbnf, BYTES)
        self._temperature = temperature
        self._dice = random.Random(seed)

    async def reply(self, go_on: GoOn, max_tokens: int) -> AsyncGenerator[str]:
        """The last piece is END only if the reply is whole."""
        written: list[str] = []
        has_strayed = True
        while has_strayed and len(written) < max_tokens:
            has_strayed = False
            async with aclosing(go_on("".join(written), max_tokens - len(written))) as pieces:
                async for piece in pieces:
                    has_strayed = not self._allows(piece.text)
                    text = self._instead(piece.rivals) if has_strayed else piece.text
                    if text is None:
                        return
                    self._matcher.consume_tokens(list(text.encode()))
                    written.append(text)
                    if text != END:
                        yield text
                    if text == END or (self._matcher.is_stopped() and self._allows(END)):
                        yield END
                        return
                    if has_strayed:
                        break

    def _allows(self, text: str) -> bool:
        if text == END:
            return self._matcher.is_accepting()
        return self._matcher.validate_tokens(list(text.encode())) == len(text.encode())

    def _instead(self, logprobs: Mapping[str, float]) -> str | None:
        """What to write in place of a token that does not fit, given its rivals. None if nothing is known."""
        rivals = [
            (END if SPECIAL_TOKEN.fullmatch(token) else token, logprob)
            for token, logprob in sorted(logprobs.items(), key=lambda rival: -rival[1])
            if token and PART_OF_A_CHARACTER not in token
        ]
        fitting = [(piece, logprob) for piece, logprob in rivals if self._allows(piece)]
        if not fitting:
            return self._without_the_model()
        if not self._temperature:
            return fitting[0][0]
        weights = [math.exp((logprob - fitting[0][1]) / self._temperature) for _, logprob in fitting]
        return self._dice.choices(fitting, weights)[0][0]

    def _without_the_model(self) -> str | None:
        forced = self._matcher.compute_ff_bytes().decode(errors="ignore")
        # A space belongs to the token after it, so a prompt that ends in one misleads the model.
        if piece := forced.removesuffix(" ") or forced:
            return piece
        return next(filter(self._allows, (END, "\n")), None)
