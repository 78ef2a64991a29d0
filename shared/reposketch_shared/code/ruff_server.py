"""Ruff has no Python interface. Its language server formats a function ten times as fast as black does."""

import atexit
import json
import subprocess
import tempfile
from contextlib import suppress
from typing import Any

from ruff import find_ruff_bin

from reposketch_shared.code.lines import whole_lines

DOCUMENT = {"uri": "untitled:generated.py"}
CAPABILITIES = {
    "general": {"positionEncodings": ["utf-32"]},  # as Python counts characters
    "textDocument": {"diagnostic": {}},  # or it would send them unasked
}


class RuffServer:
    def __init__(self, line_length: int) -> None:
        self._process = subprocess.Popen(
            [find_ruff_bin(), "server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=tempfile.gettempdir(),  # Windows cannot remove a folder that a process stands in.
        )
        atexit.register(self.close)
        settings = {"configurationPreference": "editorOnly", "lineLength": line_length}
        self._ask("initialize", capabilities=CAPABILITIES, initializationOptions={"settings": settings})
        self._send(method="initialized", params={})

    def formatted(self, source: str) -> str:
        opened = {**DOCUMENT, "languageId": "python", "version": 1, "text": source}
        self._send(method="textDocument/didOpen", params={"textDocument": opened})
        options = {"tabSize": 4, "insertSpaces": True}
        edits = self._ask("textDocument/formatting", textDocument=DOCUMENT, options=options)
        self._send(method="textDocument/didClose", params={"textDocument": DOCUMENT})
        if not edits:
            return source
        [edit], lines = edits, whole_lines(source)
        places = (edit["range"]["start"], edit["range"]["end"])
        start, end = (sum(map(len, lines[: place["line"]])) + place["character"] for place in places)
        return f"{source[:start]}{edit['newText']}{source[end:]}"

    def _ask(self, method: str, **parameters: object) -> Any:
        """None for an error."""
        self._send(id=1, method=method, params=parameters)
        assert self._process.stdout
        while header := self._process.stdout.readline():
            message = json.loads(self._process.stdout.read(len(b"\r\n") + int(header.partition(b":")[2])))
            if "method" not in message:
                return message.get("result")
        raise EOFError

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message})
        self._process.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self._process.stdin.flush()

    def close(self) -> None:
        atexit.unregister(self.close)
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.communicate()
