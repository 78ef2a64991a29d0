"""Runs a GGUF file in a child process, and connects to it."""

import asyncio
import json
import re
import secrets
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryFile

from reposketch.engines.children import LocalServer, child_process, last_line, open_local
from reposketch.engines.choice import ModelChoice
from reposketch.engines.client import HttpModel
from reposketch.engines.failures import EMBEDDED_ENGINE
from reposketch.engines.hardware import this_machine
from reposketch.engines.window import DEFAULT_CONTEXT_TOKENS
from reposketch_shared.errors import ModelUnusable

# Prompts that lose their slot are kept in memory, so that going back to an earlier file is cheap.
PROMPT_CACHE_SHARE = 1 / 8


@asynccontextmanager
async def open_embedded(
    file: Path, name: str, choice: ModelChoice, announce: Callable[[str], None]
) -> AsyncIterator[HttpModel]:
    async with (
        run_engine(file, choice) as server,
        open_local(server, EMBEDDED_ENGINE, name, choice, announce) as model,
    ):
        yield model


@asynccontextmanager
async def run_engine(file: Path, choice: ModelChoice, port: int = 0) -> AsyncIterator[LocalServer]:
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
        async with child_process(
            [sys.executable, "-P", "-m", "reposketch.engines.llama_child"], log
        ) as child:
            address = await _start(child, settings)
            if address is None:
                log.seek(0)
                raise _cannot_load(file, log.read().decode(errors="replace"))
            yield LocalServer(f"{address}/v1", key)


async def _start(child: asyncio.subprocess.Process, settings: dict[str, object]) -> str | None:
    assert child.stdin and child.stdout
    child.stdin.write(json.dumps(settings).encode() + b"\n")
    async for line in child.stdout:
        if line.startswith(b"http://"):
            return line.decode().strip()
    return None


def _cannot_load(file: Path, log: str) -> ModelUnusable:
    stated = re.search(r"error loading model: (.+)", log)
    reason = stated[1] if stated else last_line(log)
    return ModelUnusable(
        f"The embedded engine cannot load {file.name} ({reason.strip()}): "
        "check that the file is whole and fits in memory, or pass another model to --model."
    )
