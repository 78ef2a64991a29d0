"""The Model for a checkpoint in transformers. A thread takes short steps, so a reply can be cancelled."""

import asyncio
import os
from argparse import ArgumentError, ArgumentParser, Namespace
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from reposketch.engines.background import in_background
from reposketch.engines.choice import ModelChoice
from reposketch.engines.finding import Checkpoint
from reposketch.engines.hardware import THREAD_SETTINGS
from reposketch.engines.model import Abilities, Listener, PromptTooLong, Reply
from reposketch.engines.window import DEFAULT_CONTEXT_TOKENS
from reposketch_shared.conversation import Request
from reposketch_shared.errors import BadInput

if TYPE_CHECKING:
    from reposketch.engines.pytorch.writer import Writer

DTYPES = ("bfloat16", "float16", "float32")


@asynccontextmanager
async def open_transformers(
    checkpoint: Checkpoint, choice: ModelChoice, announce: Callable[[str], None]
) -> AsyncIterator[TransformersModel]:
    writer = await in_background(partial(_load, checkpoint, _options(choice)))
    wanted = choice.context_tokens or DEFAULT_CONTEXT_TOKENS
    abilities = Abilities(min(wanted, writer.longest_window or wanted), steered=bool(choice.steer))
    announce(
        f"transformers runs it on {writer.placement}, with {abilities.context_tokens:,} tokens of context."
    )
    if not writer.tokenizer.chat_template:
        announce(f"{checkpoint.name} has no chat template, so it is given each prompt as plain text.")
    with closing(TransformersModel(checkpoint.name, abilities, writer, announce)) as model:
        yield model


class TransformersModel:
    def __init__(
        self, name: str, abilities: Abilities, writer: Writer, announce: Callable[[str], None]
    ) -> None:
        self.name = name
        self.abilities = abilities
        self._writer = writer
        self._announce = announce
        self._thread = ThreadPoolExecutor(1)
        self._turn = asyncio.Lock()

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)

    async def count_tokens(self, text: str) -> int:
        return len(await self._step(partial(self._writer.encode, text)))

    async def complete(self, request: Request, listener: Listener | None = None) -> Reply:
        async with self._turn:
            draft = await self._step(partial(self._writer.begin, request, self.abilities.context_tokens))
            if draft is None:
                # The caller counted too few tokens, as a long chat template can make it do.
                self.abilities = replace(
                    self.abilities, context_tokens=self.abilities.context_tokens * 7 // 8
                )
                raise PromptTooLong
            while not (draft.has_ended or draft.ran_out):
                piece = await self._step(partial(self._writer.advance, draft))
                if piece and listener and listener(piece):
                    draft.has_ended = True
        if draft.grammar and draft.grammar.fault:
            self._announce(f"transformers refused a grammar ({draft.grammar.fault}), so it is asked without.")
        return Reply(draft.text, draft.has_ended, draft.usage)

    async def _step[Result](self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._thread, work)


def _options(choice: ModelChoice) -> Namespace:
    parser = ArgumentParser(add_help=False, exit_on_error=False, allow_abbrev=False)
    parser.add_argument("--device")
    parser.add_argument("--dtype", choices=DTYPES)
    parser.add_argument("--untuned", action="store_true")
    try:
        options, unknown = parser.parse_known_args(choice.arguments())
    except ArgumentError as error:
        unknown = [str(error)]
    if unknown:
        raise BadInput(
            f"transformers cannot use its arguments ({unknown[0]}): it takes --device, --dtype and --untuned."
        )
    return options


def _load(checkpoint: Checkpoint, options: Namespace) -> Writer:
    os.environ.update(THREAD_SETTINGS | dict(os.environ))  # read when torch is imported
    from reposketch.engines.pytorch.loading import load, tune_for_the_cpu
    from reposketch.engines.pytorch.writer import Writer

    model, tokenizer = load(checkpoint, options.device, options.dtype)
    if not options.untuned:
        tune_for_the_cpu(model)
    return Writer(model, tokenizer)
