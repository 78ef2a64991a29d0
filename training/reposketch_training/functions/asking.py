"""Asks a model for the answer to one problem."""

from reposketch.engines.model import Model, Reply
from reposketch_shared.conversation import Message, Request, Sampling, Task
from reposketch_shared.prompts.continuation import OPENING_FENCE
from reposketch_training.functions.problems import Problem

CLOSING = "\n```"
FUNCTION_TOKENS = 768
SNIPPET_TOKENS = 128


async def ask(model: Model, problem: Problem, sampling: Sampling, max_tokens: int | None) -> Reply:
    """A steered model starts from the code that is known, and stops where its code block ends."""
    prefix = OPENING_FENCE + problem.start.strip() if model.abilities.steered else ""
    request = Request(
        Task.BODIES,
        (Message("user", problem.question),),
        max_tokens or (FUNCTION_TOKENS if problem.is_run else SNIPPET_TOKENS),
        prefix=prefix,
        sampling=sampling,
    )
    pieces: list[str] = []

    def has_closed(piece: str) -> bool:
        pieces.append(piece)
        return CLOSING in "".join(pieces)

    reply = await model.complete(request, has_closed if prefix else None)
    return Reply(prefix + reply.text, reply.complete, reply.usage)
