"""Starts vLLM's server for a checkpoint or an adapter, and connects to it."""

import asyncio
import json
import os
import re
import secrets
import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from platformdirs import user_log_path

from reposketch.engines.children import LocalServer, child_process, last_line, open_local
from reposketch.engines.choice import ModelChoice
from reposketch.engines.client import HttpModel
from reposketch.engines.failures import VLLM_ENGINE
from reposketch.engines.finding import Checkpoint
from reposketch.engines.formats import ADAPTER_CONFIG
from reposketch.engines.installed import vllm_python
from reposketch.engines.vllm_child import SECONDS_TO_SHUT_DOWN, KeyOnEveryPath
from reposketch_shared.errors import BadInput, ModelUnusable

LOOPBACK = "127.0.0.1"
OWN_OPTIONS = ("--model", "--served-model-name", "--host", "--port", "--uds", "--api-key")
SPANS_MACHINES = re.compile(r"\bray\b|--nnodes|--data[-_]parallel[-_]address")
ADAPTER_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)
SILENCE = {"VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
# Its processes talk to each other without a key. On a CPU it would take most of the memory for its cache.
ON_ONE_MACHINE = {"VLLM_HOST_IP": LOOPBACK, "VLLM_CPU_KVCACHE_SPACE": "4"}
IN_ORDER = {"PYTHONUNBUFFERED": "1"}  # or its log would not begin with the first error
POLL_SECONDS = 0.2


@asynccontextmanager
async def open_vllm(
    checkpoint: Checkpoint, choice: ModelChoice, announce: Callable[[str], None]
) -> AsyncIterator[HttpModel]:
    async with (
        run_vllm(checkpoint, choice, announce) as server,
        open_local(server, VLLM_ENGINE, checkpoint.name, choice, announce) as model,
    ):
        yield model


@asynccontextmanager
async def run_vllm(
    checkpoint: Checkpoint, choice: ModelChoice, announce: Callable[[str], None]
) -> AsyncIterator[LocalServer]:
    python = vllm_python()
    with socket.create_server((LOOPBACK, 0)) as spare:
        port = spare.getsockname()[1]
    key = secrets.token_urlsafe()
    command = [python, str(Path(__file__).with_name("vllm_child.py")), *_arguments(checkpoint, choice, port)]
    log_file = user_log_path("reposketch", ensure_exists=True) / "vllm.log"
    with log_file.open("wb") as log:
        announce(f"Starting vLLM, which takes a minute or more. Its log is {log_file}.")
        settings = _environment(python, key, choice)
        async with child_process(command, log, settings, SECONDS_TO_SHUT_DOWN + 1) as child:
            while not _is_listening(port):
                if child.returncode is not None:
                    raise _cannot_start(log_file)
                await asyncio.sleep(POLL_SECONDS)
            yield LocalServer(f"http://{LOOPBACK}:{port}/v1", key)


def _arguments(checkpoint: Checkpoint, choice: ModelChoice, port: int) -> list[str]:
    for argument in choice.arguments():
        if (option := argument.partition("=")[0].replace("_", "-")) in OWN_OPTIONS:
            raise BadInput(
                f"RepoSketch sets {option} for vLLM: leave it out, or start vLLM and use --endpoint."
            )
    # The last of two values counts, so the user's outrank the first of these and not the rest.
    return [
        *("--enable-prefix-caching", "--enable-prompt-tokens-details"),
        *("--max-model-len", str(choice.context_tokens or "auto")),
        *(_adapter(checkpoint, checkpoint.adapter) if checkpoint.adapter else []),
        *choice.arguments(),
        *("--model", str(checkpoint.base)),
        *("--served-model-name", f"base of {checkpoint.name}" if checkpoint.adapter else checkpoint.name),
        *("--host", LOOPBACK, "--port", str(port), "--middleware", f"__main__.{KeyOnEveryPath.__name__}"),
    ]


def _adapter(checkpoint: Checkpoint, folder: Path) -> list[str]:
    config = json.loads((folder / ADAPTER_CONFIG).read_bytes())
    rank = max([config.get("r", 0), *(config.get("rank_pattern") or {}).values()])
    return [
        *("--enable-lora", "--lora-modules", json.dumps({"name": checkpoint.name, "path": str(folder)})),
        *("--max-lora-rank", str(next((size for size in ADAPTER_RANKS if size >= rank), rank))),
        *("--tokenizer", str(checkpoint.folder_with("tokenizer_config.json"))),
        *("--hf-config-path", str(checkpoint.folder_with("config.json"))),
    ]


def _environment(python: str, key: str, choice: ModelChoice) -> dict[str, str]:
    defaults = {} if SPANS_MACHINES.search(choice.engine_args or "") else ON_ONE_MACHINE
    # It runs programs of its environment, such as ninja and ray.
    path = os.pathsep.join([str(Path(python).parent), os.environ.get("PATH", os.defpath)])
    unset = {name: value for name, value in defaults.items() if name not in os.environ}
    return unset | SILENCE | {"VLLM_API_KEY": key, "USE_HUB_KERNELS": "NO", "PATH": path} | IN_ORDER


def _is_listening(port: int) -> bool:
    with socket.socket() as trial:
        return trial.connect_ex((LOOPBACK, port)) == 0


def _cannot_start(log_file: Path) -> ModelUnusable:
    log = re.sub(r"(?m)^.*\b(INFO|WARNING) .*\n", "", log_file.read_text(errors="replace"))
    # The first error is the cause. Those after it are its parent processes giving up.
    stated = re.search(r"Value error, (.+?)(?: \[type=|$)", log, re.M) or re.search(
        r"(?:\w+Error|py: error): (.+)", log
    )
    reason = (stated[1] if stated else last_line(log)).strip().rstrip(".")
    return ModelUnusable(f"vLLM did not start ({reason[:300]}): read {log_file}, and check its arguments.")
