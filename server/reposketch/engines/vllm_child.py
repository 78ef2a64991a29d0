"""vLLM's server, until standard input closes. It runs in vLLM's environment, without RepoSketch."""

import importlib
import os
import secrets
import signal
import sys
import threading
import time
import traceback
from typing import Any

ENTRY_POINT = "vllm.entrypoints.launchers.api_server.entry"
SECONDS_TO_SHUT_DOWN = 10


class KeyOnEveryPath:
    """ASGI middleware. vLLM asks for the key only under /v1, and some other paths run the model too."""

    def __init__(self, app: Any) -> None:
        self._app = app
        self._wanted = f"Bearer {os.environ['VLLM_API_KEY']}".encode()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        given = dict(scope.get("headers", ())).get(b"authorization", b"")
        if scope["type"] == "lifespan" or secrets.compare_digest(given, self._wanted):
            await self._app(scope, receive, send)
        elif scope["type"] == "http":
            await send({"type": "http.response.start", "status": 401})
            await send({"type": "http.response.body"})


def end_with_parent() -> None:
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)  # so that it gives back its GPUs and Ray workers
    time.sleep(SECONDS_TO_SHUT_DOWN)
    os.killpg(0, signal.SIGKILL)


def main() -> None:
    os.dup2(2, 1)  # Its log goes to both.
    threading.Thread(target=end_with_parent, daemon=True).start()
    # Until vLLM has a handler of its own, the signal must not skip the ending below.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        importlib.import_module(ENTRY_POINT).main()
    except Exception:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        os.killpg(0, signal.SIGKILL)  # any worker that is left


if __name__ == "__main__":
    main()
