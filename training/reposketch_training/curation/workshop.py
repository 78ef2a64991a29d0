"""The model and the sandbox that steps share. Each is started when it is first needed."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack
from functools import cached_property
from pathlib import Path
from typing import Self
from uuid import uuid4

from pydantic import TypeAdapter

from reposketch.engines.model import Model, PromptTooLong, Reply, Usage
from reposketch.pipeline.asking import OpenModel
from reposketch.verify.sandbox import Sandbox
from reposketch_shared.code.units import digest
from reposketch_shared.conversation import Request
from reposketch_shared.errors import BadInput
from reposketch_training.curation.pairs import CODE_MARK, TEXT_MARK, Pair
from reposketch_training.evaluation.sandboxing import required_sandbox
from reposketch_training.functions.checking import failures
from reposketch_training.functions.problems import Problem

TEST_SECONDS = 10
REPLY = TypeAdapter(Reply)


class Workshop:
    def __init__(
        self, open_model: OpenModel | None = None, allow_unconfined: bool = False, replies: Path | None = None
    ) -> None:
        """`replies` is a folder for the model's replies, so that a second run does not ask again."""
        self.has_model = open_model is not None
        self._open_model = open_model
        self._allow_unconfined = allow_unconfined
        self._replies = replies
        self._runner = asyncio.Runner()
        self._exits = AsyncExitStack()
        self._verdicts: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._runner:
            self._runner.run(self._exits.aclose())

    @cached_property
    def model(self) -> Model:
        if not self._open_model:
            raise BadInput("This recipe needs a model: pass --model.")
        return self._runner.run(self._exits.enter_async_context(self._open_model()))

    @cached_property
    def sandbox(self) -> Sandbox:
        return required_sandbox(self._allow_unconfined)

    def ask(self, requests: Sequence[Request]) -> list[Reply]:
        """As many at once as the engine gains from. A prompt that is too long gets an incomplete reply."""
        if not requests:
            return []
        turns = asyncio.Semaphore(self.model.abilities.concurrency)

        async def ask_all() -> list[Reply]:
            return await asyncio.gather(*(self._ask(request, turns) for request in requests))

        return self._runner.run(ask_all())

    def failures(self, pairs: Sequence[Pair]) -> list[str]:
        """Why each pair's code fails its tests in the sandbox; empty where it passes, or has none."""
        keys = [digest(pair.code, pair.tests) for pair in pairs]
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if pair.tests}
        if new := {key: pair for key, pair in new.items() if key not in self._verdicts}:
            found = failures([_trial(pair) for pair in new.values()], self.sandbox, TEST_SECONDS)
            self._verdicts |= zip(new, found, strict=True)
        return [self._verdicts.get(key, "") for key in keys]

    def checked(self, step: str, changes: Sequence[tuple[Pair, Pair]]) -> list[tuple[Pair, str]]:
        """For each pair before and after a change: the one after, and how the change breaks its tests."""
        now = self.failures([after for _, after in changes])
        failing = [before for (before, _), failure in zip(changes, now, strict=True) if failure]
        earlier = iter(self.failures(failing))
        return [
            (after.warned(step, "the tests did not pass before the change either", failure), "")
            if failure and next(earlier)
            else (after, failure)
            for (_, after), failure in zip(changes, now, strict=True)
        ]

    async def _ask(self, request: Request, turns: asyncio.Semaphore) -> Reply:
        file = self._replies and self._replies / f"{digest(self.model.name, repr(request))}.json"
        if file and file.is_file():
            return REPLY.validate_json(file.read_bytes())
        try:
            async with turns:
                reply = await self.model.complete(request)
        except PromptTooLong:
            return Reply("", complete=False, usage=Usage())
        if file:
            file.parent.mkdir(parents=True, exist_ok=True)
            unfinished = file.with_suffix(f".{uuid4().hex}")  # Another worker may have the same request.
            unfinished.write_bytes(REPLY.dump_json(reply))
            unfinished.replace(file)
        return reply


def _trial(pair: Pair) -> tuple[Problem, str]:
    if TEXT_MARK in pair.tests:
        return Problem(pair.id, "", "", tests=pair.tests.replace(TEXT_MARK, repr(pair.code))), ""
    if CODE_MARK in pair.tests:
        return Problem(pair.id, "", "", tests=at_mark(pair.tests, pair.code)), ""
    return Problem(pair.id, "", "", tests=pair.tests), pair.code


def at_mark(tests: str, code: str) -> str:
    """The tests with the code in the place of their mark, at its depth."""
    line = tests.partition(CODE_MARK)[0].rpartition("\n")[2]
    indent = line.removesuffix(line.lstrip())
    return tests.replace(CODE_MARK, code.strip().replace("\n", f"\n{indent}"))
