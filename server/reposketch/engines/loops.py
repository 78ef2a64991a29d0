"""Ends a reply that has begun to say one thing over and over, which it would until its limit."""

import re
from collections.abc import Callable
from dataclasses import replace

from reposketch.engines.model import Listener, Model, Reply
from reposketch_shared.conversation import Request

SHORTEST_LOOP_CHARACTERS = 600
FEWEST_ROUNDS = 4
CHARACTERS_BETWEEN_LOOKS = 50
# Rounds without a name in them may be data, such as the rows of an empty board.
NAME = re.compile(r"""(?<![\w"'])(?!None|True|False|null|true|false)[^\W\d]""")


def is_looping(text: str) -> bool:
    """Whether the text ends in many rounds of exactly the same characters."""
    start = len(text) - SHORTEST_LOOP_CHARACTERS
    if start <= 0 or (earlier := text.rfind(text[start:], 0, len(text) - 1)) < 0:
        return False
    one_round = text[earlier - start :]
    # A round may begin or end within a word, so only the middle one of three is judged.
    name = NAME.search(one_round * 3, len(one_round))
    has_name = name is not None and name.start() < 2 * len(one_round)
    return has_name and text.endswith(one_round * FEWEST_ROUNDS)


async def complete_or_stop_a_loop(
    model: Model, request: Request, listener: Listener, announce: Callable[[str], None]
) -> Reply:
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
    if not has_looped:
        return reply
    announce(f"Stopped a reply for {request.path or 'the project'}, which was repeating itself.")
    return replace(reply, complete=False)
