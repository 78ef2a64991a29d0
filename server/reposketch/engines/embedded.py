"""Runs a GGUF file in a child process, and connects to it."""

import asyncio
import json
import os
import re
import secrets
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryFile

from reposketch.engines.choice import ModelChoice
from reposketch.engines.client import HttpModel
from reposketch.engines.connection import Connection
from reposketch.engines.endpoint import connect
from reposketch.engines.failures import EMBEDDED_ENGINE, KEY_VARIABLE
from reposketch.engines.hardware import THREAD_SETTINGS, this_machine
from reposketch.engines.window import DEFAULT_CONTEXT_TOKENS
from reposketch_shared.errors import ModelUnusable

# Prompts that lose their slot are kept in memory, so that going back to an earlier file is cheap.
PROMPT_CACHE_SHARE = 1 / 8


@dataclass(frozen=True)
class Engine:
    url: str
    key: str


@asynccontextmanager
async def open_embedded(
    file: Path, name: str, choice: ModelChoice, announce: Callable[[str], None]
) -> AsyncIterator[HttpModel]:
    async with run_engine(file, choice) as engine, aclosing(Connection(engine.url, engine.key)) as connection:
        # The engine is asked for its window, which may be smaller than the one it was given.
        settled = replace(choice, model=name, context_tokens=None)
        yield await connect(connection, EMBEDDED_ENGINE, settled, announce)


@asynccontextmanager
async def run_engine(file: Path, choice: ModelChoice, port: int = 0) -> AsyncIterator[Engine]:
    hardware = this_machine()
    key = secrets.token_urlsafe()
    settings = {
        "file": str(file),
        "key": key,
        "port": port,
        "slots": choice.concurrency or 1,
        "context_tokens": choice.context_tokens or DEFAULT_CONTEXT_TOKENS,
        "prompt_cache_mib": int(hardware.memory_gib * 1024 * PROMPT_CACHE_SHARE),
        "threads": hardware.cores,
    }
    with TemporaryFile() as log:
        # -P keeps the project folder, with its generated code, off the child's import path.
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "reposketch.engines.llama_child"),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=log,
            env=THREAD_SETTINGS | {name: value for name, value in os.environ.items() if name != KEY_VARIABLE},
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )
        try:
            address = await _start(child, settings)
            if address is None:
                log.seek(0)
                raise _cannot_load(file, log.read().decode(errors="replace"))
            yield Engine(f"{address}/v1", key)
        finally:
            with suppress(ProcessLookupError):
                child.kill()
            await child.communicate()


async def _start(child: asyncio.subprocess.Process, settings: dict[str, object]) -> str | None:
    assert child.stdin and child.stdout
    child.stdin.write(json.dumps(settings).encode() + b"\n")
    async for line in child.stdout:
        if line.startswith(b"http://"):
            return line.decode().strip()
    return None


def _cannot_load(file: Path, log: str) -> ModelUnusable:
    stated = re.search(r"error loading model: (.+)", log)
    reason = stated[1] if stated else (log.strip().splitlines() or ["it ended without a message"])[-1]
    return ModelUnusable(
        f"The embedded engine cannot load {file.name} ({reason.strip()}): "
        "check that the file is whole and fits in memory, or pass another model to --model."
    )
