"""Puts questions to the model: starts it on first need, fits each prompt, and reports progress."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass, replace

from reposketch.engines.loops import complete_or_stop_a_loop
from reposketch.engines.metering import MeteredModel
from reposketch.engines.model import Abilities, Model, PromptTooLong, Reply, Usage
from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.options import Options, Profile
from reposketch_shared.conversation import Message, Request, Sampling, Task
from reposketch_shared.errors import ModelUnusable
from reposketch_shared.events import Asking, Emit, Notice, TextArrived
from reposketch_shared.prompts.sections import Section, joined, shortened

OpenModel = Callable[[], AbstractAsyncContextManager[Model]]

TEMPLATE_TOKENS = 64
"""Room for what a chat template adds."""
SMALLEST_REPLY = 128
REPLY_SHARE = 1 / 3
"""The most of the window that a prompt is shortened for."""
CHARACTERS_A_STEP = 256
"""A prompt is shortened in whole steps, so that the next, a little longer, has the same start."""


class DoesNotFit(ModelUnusable):
    """Even the essential part of a prompt is larger than the window."""


@dataclass(frozen=True)
class Question:
    task: Task
    sections: Sequence[Section]
    max_tokens: int
    path: str = ""
    names: tuple[str, ...] = ()
    prefix: str = ""
    grammar: str = ""
    attempt: int = 0
    """Later attempts are sampled, each with its own seed."""
    is_over: Callable[[str], bool] | None = None
    """Given the reply so far, whether the rest is of no use."""


class Asker:
    def __init__(self, open_model: OpenModel, options: Options, emit: Emit) -> None:
        self._open_model = open_model
        self._options = options
        self._emit = emit
        self._model: MeteredModel | None = None
        self._opening = asyncio.Lock()
        self._exits = AsyncExitStack()
        self._shown = defaultdict[int, set[str]](set)
        """By the hash of a section's text, the files whose requests held it."""

    @property
    def usage(self) -> Usage:
        return self._model.usage if self._model else Usage()

    async def abilities(self) -> Abilities:
        abilities = (await self._started()).abilities
        return (
            replace(abilities, steered=False)
            if Ablation.NO_STEERING in self._options.ablations
            else abilities
        )

    async def is_steered(self) -> bool:
        return (await self.abilities()).steered

    def has_shown(self, text: str, path: str = "") -> bool:
        """Whether a request for this file, or for any, held such a section."""
        paths = self._shown.get(hash(text), set())
        return path in paths if path else any(paths)

    async def could_hold(self, text: str) -> bool:
        model = await self._started()
        return await model.count_tokens(text) < model.abilities.context_tokens * (1 - REPLY_SHARE)

    async def aclose(self) -> None:
        await self._exits.aclose()

    async def ask(self, question: Question) -> Reply:
        model = await self._started()
        self._emit(Asking(question.task, question.path, question.names))
        written: list[str] = []

        def listen(piece: str) -> bool:
            written.append(piece)
            self._emit(TextArrived(piece))
            return bool(question.is_over and question.is_over("".join(written)))

        while True:
            try:
                request = await self._fitted(question, model)
                # A baseline runs as it was published, and what looked like a loop may be right.
                if self._options.profile is not Profile.DEFAULT or question.attempt:
                    return await model.complete(request, listen)
                return await complete_or_stop_a_loop(
                    model, request, listen, lambda said: self._emit(Notice(said))
                )
            except PromptTooLong:
                written.clear()

    async def _started(self) -> MeteredModel:
        async with self._opening:
            if self._model is None:
                model = await self._exits.enter_async_context(self._open_model())
                self._model = MeteredModel(model, self._options.max_tokens, self._options.max_requests)
            return self._model

    async def _fitted(self, question: Question, model: Model) -> Request:
        window = model.abilities.context_tokens - TEMPLATE_TOKENS
        wanted = min(question.max_tokens, self._options.reply_tokens or question.max_tokens)
        room, sections = window - min(wanted, int(window * REPLY_SHARE)), list(question.sections)
        while (size := await model.count_tokens(text := joined(sections) + question.prefix)) > room:
            characters = len(text) * room // size - len(question.prefix)
            fewer = shortened(question.sections, characters - characters % CHARACTERS_A_STEP, window)
            if joined(fewer) == joined(sections):
                break
            sections = fewer
        if size + min(wanted, SMALLEST_REPLY) > window:
            raise DoesNotFit(
                f"{question.path or 'The README'} does not fit the model's window of "
                f"{model.abilities.context_tokens:,} tokens: split it, or raise --context-tokens."
            )
        for section in sections:
            self._shown[hash(section.text)].add(question.path)
        return Request(
            question.task,
            (Message("user", joined(sections)),),
            min(wanted, window - size),
            question.path,
            question.names,
            question.prefix,
            question.grammar,
            self._sampling(question.attempt),
        )

    def _sampling(self, attempt: int) -> Sampling:
        return Sampling(temperature=0.8, top_p=0.95, seed=attempt) if attempt else self._options.sampling
