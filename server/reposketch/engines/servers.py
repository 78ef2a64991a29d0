"""Finds out what a server is and what it can do."""

from contextlib import suppress
from urllib.parse import urlencode

from reposketch.engines import ollama
from reposketch.engines.connection import Broken, Connection, Json, Refused
from reposketch.engines.dialects import ChatDialect, LlamaCppDialect, VllmDialect
from reposketch.engines.model import Abilities
from reposketch.engines.sizes import has_few_parameters

WINDOW_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")
ASSUMED_WINDOW = 32_768
ASSUMED_CONCURRENCY = 16
"""At most: `Pace` finds out how many the server takes."""
# It batches requests, and they share the blocks of a prefix.
VLLM_CONCURRENCY = 16


async def recognise(
    connection: Connection, name: str, listed: dict[str, Json], given_window: int | None
) -> tuple[ChatDialect, Abilities]:
    entry = listed.get(name) or (next(iter(listed.values())) if len(listed) == 1 else {})
    entry = listed.get(str(entry.get("parent"))) or entry  # An adapter has its base model's window.
    windows = [
        entry[field] for field in WINDOW_FIELDS if isinstance(entry.get(field), int) and entry[field] > 0
    ]
    window, owner = given_window or min(windows, default=ASSUMED_WINDOW), entry.get("owned_by")

    # Behind a gateway that passes on only /v1, each of these is a server like any other.
    with suppress(Refused, Broken):
        if owner == "llamacpp":
            # Its slots do not share a prefix, so a second one reads the whole README again.
            stated = await _llama_cpp_window(connection, name)
            is_small = has_few_parameters((entry.get("meta") or {}).get("n_params"))
            return LlamaCppDialect(connection, name), Abilities(
                given_window or stated, is_small, concurrency=1
            )
        if owner == "vllm":
            await (dialect := VllmDialect(connection, name)).count_tokens("")
            return dialect, Abilities(window, concurrency=VLLM_CONCURRENCY)
        if not windows and (abilities := await ollama.abilities_of(connection, name, given_window)):
            return ollama.OllamaDialect(connection, name, abilities.context_tokens), abilities
    if owner == ollama.OWNER:
        return ChatDialect(connection, name), Abilities(given_window or ollama.SMALLEST_DEFAULT_WINDOW)
    return ChatDialect(connection, name), Abilities(window, concurrency=ASSUMED_CONCURRENCY)


async def _llama_cpp_window(connection: Connection, name: str) -> int:
    # A server that holds several models needs to be told which.
    properties = await connection.ask(f"{connection.root}/props?{urlencode({'model': name})}")
    return (properties.get("default_generation_settings") or {}).get("n_ctx") or ASSUMED_WINDOW
