"""What is worked out from a project and kept for speed.

It is in the user's cache folder, so that a cloned project cannot bring claims of its own.
"""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

import platformdirs

from reposketch_shared.code.summaries import FunctionSummary, Summary, summarise
from reposketch_shared.code.units import digest

SUMMARIES = "summaries-1"
"""The number changes whenever a summary's content does."""


def cache_folder() -> Path:
    return platformdirs.user_cache_path("reposketch")


def cache_file(kind: str, root: Path) -> Path:
    return cache_folder() / kind / digest(root.as_uri())


def recall(kind: str, root: Path) -> str:
    try:
        return cache_file(kind, root).read_text("utf-8")
    except OSError, UnicodeError:
        return ""


def keep(kind: str, root: Path, text: str) -> None:
    """A cache that cannot be written only costs time."""
    file = cache_file(kind, root)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as unfinished:
            unfinished.write(text)
        Path(unfinished.name).replace(file)


class Summaries:
    """Each file's latest summary."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._latest: dict[str, tuple[str, Summary]] = {}
        self._has_news = False

    def __call__(self, path: str, text: str) -> Summary:
        if path not in self._latest or self._latest[path][0] != text:
            if stored := self._stored.get(digest(path, text)):
                is_code, hashes, functions, imports = stored
                known = {name: FunctionSummary(*fields) for name, fields in functions.items()}
                self._latest[path] = text, Summary(is_code, hashes, known, imports)
            else:
                self._latest[path] = text, summarise(path, text)
                self._has_news = True
        return self._latest[path][1]

    def save(self) -> None:
        if self._has_news:
            latest = {digest(path, text): summary for path, (text, summary) in self._latest.items()}
            keep(SUMMARIES, self._root, json.dumps(latest))
            self._has_news = False

    @cached_property
    def _stored(self) -> dict[str, Any]:
        try:
            return dict(json.loads(recall(SUMMARIES, self._root)))
        except ValueError:
            return {}
