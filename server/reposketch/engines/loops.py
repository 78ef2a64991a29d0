"""Ends a reply that has begun to say one thing over and over, which it would until its limit."""

from dataclasses import replace

from reposketch.engines.model import Listener, Model, Reply
from reposketch_shared.conversation import Request

# Real code has shorter runs, such as a table of zeros or a row of dashes.
SHORTEST_LOOP_CHARACTERS = 600
FEWEST_ROUNDS = 4
CHARACTERS_BETWEEN_LOOKS = 50


def is_looping(text: str) -> bool:
    """Whether the text ends in many rounds of exactly the same characters."""
    start = len(text) - SHORTEST_LOOP_CHARACTERS
    if start <= 0 or (earlier := text.rfind(text[start:], 0, len(text) - 1)) < 0:
        return False
    return text.endswith(text[earlier - start :] * FEWEST_ROUNDS)


async def complete_or_stop_a_loop(model: Model, request: Request, listener: Listener) -> Reply:
    """A reply that is stopped counts as one that ran into its limit."""
    text, looked_at, has_looped = "", 0, False

    def listen(piece: str) -> bool:
        nonlocal text, looked_at, has_looped
        if listener(piece):
            return True
        text += piece
        if len(text) >= looked_at + CHARACTERS_BETWEEN_LOOKS:
            looked_at, has_looped = len(text), is_looping(text)
        return has_looped

    reply = await model.complete(request, listen)
    return replace(reply, complete=False) if has_looped else reply
