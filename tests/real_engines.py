"""Real engines with a small real model."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx2
import psutil

WINDOW = 2048


def eventually(condition):
    for _ in range(1200):
        with suppress(httpx2.TransportError):
            if condition():
                return True
        time.sleep(0.1)
    return False


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def program(name):
    found = shutil.which(name)
    assert found, f"{name} is not on PATH: `python3 scripts/run.py test` installs it"
    return found


def spare_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def serving(command, port, environment=None):
    url = f"http://127.0.0.1:{port}/v1"
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    ) as server:
        try:
            assert eventually(lambda: httpx2.get(f"{url}/models", trust_env=False).is_success)
            yield url
        finally:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                with suppress(psutil.NoSuchProcess):
                    process.kill()


def llama_server(gguf):
    port = spare_port()
    options = f"--host 127.0.0.1 --port {port} --ctx-size {WINDOW} --parallel 1 --threads 1 --log-disable"
    return serving([program("llama-server"), "--model", gguf, *options.split()], port)


@contextmanager
def ollama(gguf, home):
    """With one model, `small`, made from the file. It pulls nothing, and its window is too short."""
    port = spare_port()
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": "256",
    }
    (home / "Modelfile").write_text(f"FROM {gguf}\nPARAMETER num_thread 1\n")
    with serving([program("ollama"), "serve"], port, environment) as url:
        create = [program("ollama"), "create", "small"]
        subprocess.run(create, cwd=home, env=environment, check=True, capture_output=True)
        yield url
