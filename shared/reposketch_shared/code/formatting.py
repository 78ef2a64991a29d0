"""Generated code is formatted with Ruff, in black's style. Nothing else ever is."""

import os
from functools import cache, lru_cache
from threading import Lock

from reposketch_shared.code.ruff_server import RuffServer

LINE_LENGTH = 88
_turn = Lock()


@lru_cache(maxsize=64)  # A candidate is spliced several times before it is kept.
def formatted(source: str, depth: int = 0) -> str:
    """`depth` is the number of indents that the code will stand at. Code that Ruff cannot read stays."""
    with _turn:
        try:
            return _server(LINE_LENGTH - 4 * depth, os.getpid()).formatted(source)
        except OSError, EOFError:  # Layout is not worth a failed build.
            return source


@cache
def _server(line_length: int, process: int) -> RuffServer:
    """A forked process must not share its parent's."""
    return RuffServer(line_length)
