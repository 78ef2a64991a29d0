"""The embedded engine's process."""

import subprocess
import sys

import httpx2
import psutil
import pytest

from real_engines import eventually, has_ended
from reposketch.engines.embedded import run_engine
from reposketch.engines.launch import ModelChoice, open_model
from reposketch_shared.conversation import Message, Request, Task
from reposketch_shared.errors import ModelUnusable

CHAT = Request(Task.BODIES, (Message("user", "Hello."),), 8)


def engines_of(process):
    return [child for child in process.children() if "reposketch.engines.llama_child" in child.cmdline()]


async def test_an_engine_that_dies_is_reported(small_gguf):
    async with open_model(ModelChoice(str(small_gguf)), print) as model:
        [child] = engines_of(psutil.Process())
        child.kill()
        with pytest.raises(ModelUnusable, match="has stopped"):
            await model.complete(CHAT)


async def test_the_engine_is_private_and_ends_with_its_use(small_gguf, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "xllamacpp.py").write_text("raise SystemExit('a generated file was imported')")
    async with run_engine(small_gguf, ModelChoice()) as engine:
        [child] = engines_of(psutil.Process())
        assert {connection.laddr.ip for connection in child.net_connections()} == {"127.0.0.1"}
        assert engine.key not in str(child.cmdline()) + str(child.environ())
        assert (
            httpx2.post(f"{engine.url}/completions", json={"prompt": "a"}, trust_env=False).status_code == 401
        )
    assert has_ended(child)


def test_the_engine_ends_when_its_parent_is_killed(small_gguf):
    program = """
import asyncio, sys
from reposketch.engines.launch import ModelChoice, open_model

async def main():
    async with open_model(ModelChoice(sys.argv[1]), lambda sentence: None):
        print("ready", flush=True)
        await asyncio.sleep(600)

asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program, small_gguf], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        [child] = engines_of(psutil.Process(parent.pid))
        parent.kill()
    assert eventually(lambda: has_ended(child))
