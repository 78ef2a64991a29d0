"""Ruff has no Python interface. Its language server formats a function several times as fast as black."""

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
    """Its process starts on first need, and again after any fault."""

    def __init__(self, line_length: int) -> None:
        self._line_length = line_length
        self._process: subprocess.Popen[bytes] | None = None
        atexit.register(self._close)

    def formatted(self, source: str) -> str:
        """Raises OSError or EOFError if the process has died."""
        try:
            if not self._process:
                self._start()
            return self._formatted(source)
        except BaseException:
            self._close()  # or an answer that is still due would be taken for the next one
            raise

    def _start(self) -> None:
        self._process = subprocess.Popen(
            [find_ruff_bin(), "server"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=tempfile.gettempdir(),  # Windows cannot remove a folder that a process stands in.
        )
        settings = {"configurationPreference": "editorOnly", "lineLength": self._line_length}
        self._ask("initialize", capabilities=CAPABILITIES, initializationOptions={"settings": settings})
        self._send(method="initialized", params={})

    def _formatted(self, source: str) -> str:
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
        assert self._process and self._process.stdout
        while header := self._process.stdout.readline():
            message = json.loads(self._process.stdout.read(len(b"\r\n") + int(header.partition(b":")[2])))
            if "method" not in message:
                return message.get("result")
        raise EOFError

    def _send(self, **message: object) -> None:
        assert self._process and self._process.stdin
        body = json.dumps({"jsonrpc": "2.0", **message})
        self._process.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self._process.stdin.flush()

    def _close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()
