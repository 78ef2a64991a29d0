"""Connects to a server, and settles which of its models to ask, and how."""

import math
import os
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from http import HTTPStatus

from reposketch.engines.choice import ModelChoice
from reposketch.engines.client import SERVER_ERRORS, HttpModel
from reposketch.engines.connection import Broken, Connection, Json, Refused, Unreachable
from reposketch.engines.failures import KEY_VARIABLE, TIMEOUT_VARIABLE, explain
from reposketch.engines.model import Abilities
from reposketch.engines.pacing import Pace
from reposketch.engines.servers import recognise
from reposketch.engines.streaming import Relay, Transcript, gather
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.errors import BadInput, ModelUnusable

DEFAULT_PATIENCE_SECONDS = 300
MODELS_NAMED = 8

# Only a model that sees the prefix counts on, and only the grammar makes it say "qz".
STEERING_TRIAL = Request(
    Task.BODIES,
    (Message("user", "Count."),),
    max_tokens=16,
    prefix="41, 42, 43, 44, 45,",
    grammar='root ::= " " [0-9] [0-9] " qz"',
)
STEERED_ANSWER = " 46 qz"


@asynccontextmanager
async def open_endpoint(
    url: str, choice: ModelChoice, announce: Callable[[str], None]
) -> AsyncIterator[HttpModel]:
    async with aclosing(Connection(url, _key())) as connection:
        model = await connect(connection, f"The server at {connection.url}", choice, announce)
        window = model.abilities.context_tokens
        announce(f"Using {model.name} at {connection.url}, with {window:,} tokens of context.")
        yield model


async def connect(
    connection: Connection, server: str, choice: ModelChoice, announce: Callable[[str], None]
) -> HttpModel:
    try:
        listed = await _listed_models(connection)
        name = choice.model or _only_model(listed, server)
        dialect, stated = await recognise(connection, name, listed, choice.context_tokens)
    except SERVER_ERRORS as error:
        raise explain(error, server, choice.model or "") from None

    steer = stated.steered if choice.steer is None else choice.steer
    abilities = Abilities(stated.context_tokens, steer, choice.concurrency or stated.concurrency)
    pace = Pace(abilities.concurrency, is_known=bool(choice.concurrency), announce=announce)
    model = HttpModel(name, abilities, dialect, server, _patience(), announce, pace)
    if steer and not await _can_be_steered(model):
        announce(f"{server} does not follow a grammar and a reply prefix, so it is asked in plain chat.")
        model.abilities = replace(abilities, steered=False)
    return model


async def _listed_models(connection: Connection) -> dict[str, Json]:
    """Empty for a server that chats but keeps no list."""
    try:
        entries = (await connection.ask("/models")).get("data")
    except Refused as refusal:
        if refusal.status == HTTPStatus.UNAUTHORIZED:
            raise
        return {}
    except Broken:
        return {}
    if not isinstance(entries, list):
        return {}
    return {str(entry["id"]): entry for entry in entries if isinstance(entry, dict) and "id" in entry}


def _only_model(listed: dict[str, Json], server: str) -> str:
    if len(listed) == 1:
        return next(iter(listed))
    if not listed:
        raise ModelUnusable(f"{server} lists no models: pass --model, and check that --endpoint ends in /v1.")
    names = ", ".join(list(listed)[:MODELS_NAMED])
    raise ModelUnusable(f"{server} has {len(listed)} models: pass --model with one of them, such as {names}.")


async def _can_be_steered(model: HttpModel) -> bool:
    if model.dialect.can_steer is not None:
        return model.dialect.can_steer
    transcript = Transcript()
    try:
        chunks = model.dialect.stream(*await model.dialect.phrase(STEERING_TRIAL))
        await gather(chunks, transcript, Relay(None), model.patience)
    except Refused, Broken:
        return False
    except (Unreachable, TimeoutError) as error:
        raise explain(error, model.server, model.name) from None
    return transcript.text == STEERED_ANSWER


def _key() -> str | None:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise BadInput(f"{KEY_VARIABLE} holds a character that no key has: copy the key again.")
    return key or None


def _patience() -> float:
    try:
        seconds = float(os.environ.get(TIMEOUT_VARIABLE) or DEFAULT_PATIENCE_SECONDS)
    except ValueError:
        seconds = math.nan
    if not seconds > 0:
        raise BadInput(f"{TIMEOUT_VARIABLE} is not a positive number: set it to a number of seconds.")
    return seconds
