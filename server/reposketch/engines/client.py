"""The Model for every HTTP engine: asks, and asks again differently when that can help."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from http import HTTPStatus

from reposketch.engines import window
from reposketch.engines.connection import Broken, Json, Refused, Unreachable
from reposketch.engines.dialects import ChatDialect, estimate_tokens
from reposketch.engines.failures import WINDOW_SETTINGS, explain, window_too_small
from reposketch.engines.model import Abilities, Listener, PromptTooLong, Reply, Usage
from reposketch.engines.pacing import Pace
from reposketch.engines.quirks import Quirks, refuses_grammar
from reposketch.engines.streaming import Relay, Transcript, gather
from reposketch_shared.conversation import Request

SERVER_ERRORS = (Refused, Unreachable, Broken, TimeoutError)
BAD_REQUEST = (HTTPStatus.BAD_REQUEST, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, HTTPStatus.UNPROCESSABLE_ENTITY)
TRIES_FOR_A_WHOLE_REPLY = 3
SMALLEST_WINDOW = 1024
THINKING_ALLOWANCES = (0, 4096, 16384)


@dataclass
class Exchange:
    """What lasts across the tries for one reply."""

    relay: Relay
    assumed_window: int
    usage: Usage = field(default_factory=Usage)


@dataclass
class HttpModel:
    name: str
    abilities: Abilities
    dialect: ChatDialect
    server: str
    """What messages call the server."""
    patience: float
    """Seconds of silence to allow before a reply begins."""
    announce: Callable[[str], None]
    pace: Pace = field(default_factory=lambda: Pace(1, is_known=True))
    _quirks: Quirks = field(default_factory=Quirks, init=False)
    _thinking_allowance: int = field(default=0, init=False)

    async def count_tokens(self, text: str) -> int:
        try:
            return await self.dialect.count_tokens(text)
        except SERVER_ERRORS as error:
            raise explain(error, self.server, self.name) from None

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        exchange = Exchange(Relay(listener), self.abilities.context_tokens)
        try:
            transcript = await self._with_room_to_think(request, exchange)
        except SERVER_ERRORS as error:
            raise explain(error, self.server, self.name) from None
        return Reply(transcript.text, transcript.complete, exchange.usage)

    async def _with_room_to_think(self, request: Request, exchange: Exchange) -> Transcript:
        """Reasoning counts against the limit, which the caller chose for the answer alone."""
        room = max(
            0, exchange.assumed_window - estimate_tokens(window.prompt_text(request)) - request.max_tokens
        )
        allowances = {
            min(tokens, room) for tokens in THINKING_ALLOWANCES if tokens >= self._thinking_allowance
        }
        for allowance in sorted(allowances):
            roomier = replace(request, max_tokens=request.max_tokens + allowance)
            transcript = await self._whole(roomier, exchange)
            if not (transcript.ran_out and (transcript.reasoned or not transcript.text)):
                self._thinking_allowance = max(self._thinking_allowance, allowance)
                return transcript
        self.announce(f"{self.name} spent its limit of {roomier.max_tokens} tokens on reasoning.")
        return transcript

    async def _whole(self, request: Request, exchange: Exchange) -> Transcript:
        for _ in range(TRIES_FOR_A_WHOLE_REPLY - 1):
            try:
                return await self._accepted(request, exchange)
            except Broken:
                continue
        return await self._accepted(request, exchange)

    async def _accepted(self, request: Request, exchange: Exchange) -> Transcript:
        """Ends because each round leaves something out of the body."""
        while True:
            path, wanted = await self.dialect.phrase(request)
            body = self._quirks.applied_to(wanted)
            try:
                return await self._once(path, body, request, exchange)
            except Refused as refusal:
                if refusal.status not in BAD_REQUEST:
                    raise
                if window.says_too_long(refusal.reason):
                    raise self._shrink(
                        window.window_after_refusal(refusal.reason, exchange.assumed_window)
                    ) from None
                if refuses_grammar(body, refusal.reason):
                    self.announce(
                        f"{self.server} refused a grammar ({refusal.reason}), so it is asked without."
                    )
                    request = replace(request, grammar="")
                    continue
                self._quirks.learn(body, refusal.reason)
                if self._quirks.applied_to(wanted) == body:
                    raise

    async def _once(self, path: str, body: Json, request: Request, exchange: Exchange) -> Transcript:
        transcript = Transcript()
        try:
            await self.pace.run(
                lambda: self.dialect.stream(path, body),
                lambda chunks: gather(chunks, transcript, exchange.relay, self.patience),
            )
        except Broken:
            exchange.usage += _usage(request, transcript)
            raise
        exchange.usage += _usage(request, transcript)

        if transcript.usage and window.was_cut(request, transcript.usage.prompt_tokens):
            raise self._shrink(min(transcript.usage.prompt_tokens, exchange.assumed_window * 7 // 8))
        may_be_empty = request.prefix or request.grammar or transcript.ran_out
        if not transcript.text.strip() and not may_be_empty:
            raise Broken("its replies are empty")
        return transcript

    def _shrink(self, tokens: int) -> Exception:
        if tokens < SMALLEST_WINDOW:
            return window_too_small(self.server, tokens)
        if tokens < self.abilities.context_tokens:
            self.abilities = replace(self.abilities, context_tokens=tokens)
            self.announce(
                f"Prompts are now fitted to {tokens} tokens; raise the window for more ({WINDOW_SETTINGS})."
            )
        return PromptTooLong()


def _usage(request: Request, transcript: Transcript) -> Usage:
    written = estimate_tokens(transcript.reasoning + transcript.text)
    return transcript.usage or Usage(1, estimate_tokens(window.prompt_text(request)), 0, written)
