"""A simulated endpoint on loopback: scripted replies at a hosted model's pace, in so many slots."""

import json
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

CHARACTERS_PER_TOKEN = 4
TOKENS_A_CHUNK = 4


@dataclass(frozen=True)
class Latency:
    first_token_seconds: float
    tokens_a_second: float


class SlowServer(ThreadingHTTPServer):
    """A request that finds no free slot waits for one."""

    request_queue_size = 64

    def __init__(self, answer: Callable[[str], str], latency: Latency, slots: int) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer, self.latency, self.slots = answer, latency, threading.Semaphore(slots)
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: SlowServer

    def log_message(self, *arguments: Any) -> None:
        pass

    def do_GET(self) -> None:
        if self.path != "/v1/models":
            self.send_error(404)
            return
        self._begin("application/json")
        self.wfile.write(json.dumps({"data": [{"id": "simulated"}]}).encode())

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path != "/v1/chat/completions":
            self.send_error(404)
            return
        prompt = "".join(message["content"] for message in request["messages"])
        text, latency = self.server.answer(prompt), self.server.latency
        size = TOKENS_A_CHUNK * CHARACTERS_PER_TOKEN
        with self.server.slots:
            time.sleep(latency.first_token_seconds)
            self._begin("text/event-stream")
            start = time.monotonic()
            for sent in range(0, len(text), size):
                due = start + sent / CHARACTERS_PER_TOKEN / latency.tokens_a_second
                time.sleep(max(0, due - time.monotonic()))
                self._send({"choices": [{"delta": {"content": text[sent : sent + size]}}]})
        counts = (len(part) // CHARACTERS_PER_TOKEN for part in (prompt, text))
        usage = dict(zip(("prompt_tokens", "completion_tokens"), counts, strict=True))
        self._send({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": usage})
        self.wfile.write(b"data: [DONE]\n\n")

    def _begin(self, kind: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def _send(self, event: object) -> None:
        self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
