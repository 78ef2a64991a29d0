"""How vLLM is started and ended, with a stand-in for it. test_conformance.py can run the real one."""

import json
import subprocess
import sys

import psutil
import pytest

from real_engines import eventually, has_ended
from reposketch.engines.choice import ModelChoice
from reposketch.engines.finding import Checkpoint
from reposketch.engines.launch import open_model
from reposketch.engines.vllm_child import ENTRY_POINT, KeyOnEveryPath
from reposketch.engines.vllm_engine import run_vllm
from reposketch_shared.engine_names import EngineName
from reposketch_shared.errors import BadInput, ModelUnusable

STAND_IN = """
import json, os, socket, subprocess, sys, time

def main():
    if "--fail" in sys.argv:
        print("(APIServer) WARNING 01-04 A low limit can cause `OSError: Too many open files`.")
        print("(EngineCore) ValueError: No available memory for the cache blocks.")
        raise RuntimeError("Engine core initialization failed")
    worker = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(300)"])
    seen = {"pids": [os.getpid(), worker.pid], "argv": sys.argv, "environment": dict(os.environ)}
    with open("started.json", "w") as file:
        json.dump(seen, file)
    with socket.create_server(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1]))):
        time.sleep(300)
"""


@pytest.fixture(autouse=True)
def started(tmp_path, monkeypatch):
    module = tmp_path / "site" / f"{ENTRY_POINT.replace('.', '/')}.py"
    module.parent.mkdir(parents=True)
    module.write_text(STAND_IN)
    (tmp_path / "site" / "vllm" / "__init__.py").touch()
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")
    monkeypatch.setenv("REPOSKETCH_VLLM_PYTHON", sys.executable)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return lambda: json.loads((tmp_path / "started.json").read_text())


def value_of(option, argv):
    return argv[argv.index(option) + 1]


async def test_it_is_private_and_quiet_and_ends_with_its_workers(started, tmp_path):
    choice = ModelChoice(engine_args="--tensor-parallel-size 2 --hf-overrides '{\"a\": 1}'")
    async with run_vllm(Checkpoint("coder", tmp_path), choice, print) as server:
        argv, environment = started()["argv"], started()["environment"]
        processes = list(map(psutil.Process, started()["pids"]))
    assert (value_of("--tensor-parallel-size", argv), value_of("--hf-overrides", argv)) == ("2", '{"a": 1}')
    assert value_of("--host", argv) == environment["VLLM_HOST_IP"] == "127.0.0.1"
    assert "--enable-prefix-caching" in argv and environment["VLLM_NO_USAGE_STATS"] == "1"
    assert environment["VLLM_API_KEY"] == server.key and server.key not in str(argv)
    assert eventually(lambda: all(map(has_ended, processes)))


async def test_an_adapter_is_served_beside_its_base_and_ray_may_leave_the_machine(started, tmp_path):
    (tmp_path / "adapter_config.json").write_text('{"r": 20}')
    choice = ModelChoice(engine_args="--distributed-executor-backend ray")
    async with run_vllm(Checkpoint("tuned", tmp_path / "base", tmp_path), choice, print):
        argv = started()["argv"]
    assert json.loads(value_of("--lora-modules", argv)) == {"name": "tuned", "path": str(tmp_path)}
    assert (value_of("--model", argv), value_of("--max-lora-rank", argv)) == (str(tmp_path / "base"), "32")
    assert "VLLM_HOST_IP" not in started()["environment"]


def test_it_ends_when_its_parent_is_killed(started):
    program = """
import asyncio, pathlib
from reposketch.engines.vllm_engine import Checkpoint, ModelChoice, run_vllm

async def main():
    async with run_vllm(Checkpoint("coder", pathlib.Path()), ModelChoice(), lambda sentence: None):
        print("ready", flush=True)
        await asyncio.sleep(600)

asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        processes = list(map(psutil.Process, started()["pids"]))
        parent.kill()
    assert eventually(lambda: all(map(has_ended, processes)))


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [("--fail", ModelUnusable, "No available memory .*vllm.log"), ("--port=1", BadInput, "sets --port")],
)
async def test_a_start_that_fails_names_its_cause(small_checkpoint, arguments, error, cause):
    choice = ModelChoice(str(small_checkpoint), engine=EngineName.VLLM, engine_args=arguments)
    with pytest.raises(error, match=cause):
        async with open_model(choice, print):
            pass


@pytest.mark.parametrize(("key", "status"), [(b"Bearer right", 200), (b"Bearer wrong", 401), (None, 401)])
async def test_every_path_needs_the_key(monkeypatch, key, status):
    monkeypatch.setenv("VLLM_API_KEY", "right")
    sent = []

    async def send(message):
        sent.append(message)

    guarded = KeyOnEveryPath(lambda scope, receive, send: send({"status": 200}))
    scope = {"type": "http", "path": "/invocations", "headers": [(b"authorization", key)] if key else []}
    await guarded(scope, None, send)
    assert sent[0]["status"] == status
