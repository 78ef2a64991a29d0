"""Texts as sets of hashed runs of words, and an index that finds sets that are much alike."""

import ast
import re
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from zlib import crc32

import numpy
from numpy.typing import NDArray

from reposketch_shared.code.functions import FunctionNode
from reposketch_training.curation.design.shapes import own_tree
from reposketch_training.curation.design.wording import FILLERS, REQUEST

INTENT_RUN, CODE_RUN = 2, 4
BANDS, HASHES_A_BAND = 20, 4
"""MinHash: a pair of sets with a likeness of 0.8 shares a band 99.99% of the time, and one of 0.6, 94%."""
MOST_IN_A_BUCKET = 10
"""Only the first are compared, or data made from a template would take quadratic time."""
FACTORS = numpy.random.default_rng(0).integers(2**63, size=(BANDS * HASHES_A_BAND, 1), dtype="uint64") * 2 + 1

Runs = NDArray[numpy.uint32]


def intent_words(intent: str) -> list[str]:
    """Without the words that intents of one data set share whatever they ask for."""
    return [word for word in re.findall(r"\w+", REQUEST.sub("", intent.lower())) if word not in FILLERS]


def code_words(code: str) -> list[str]:
    """Without layout, comments and docstrings, and with the code's own names numbered."""
    own: set[str] = set()
    with suppress(SyntaxError, RecursionError, ValueError):  # Python will not write out a huge integer.
        tree = own_tree(code)
        for node in ast.walk(tree):
            if isinstance(node, FunctionNode | ast.ClassDef):
                own.add(node.name)
                node.body = node.body[ast.get_docstring(node) is not None :]
            elif isinstance(node, ast.arg):
                own.add(node.arg)
                node.annotation = None
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                own.add(node.id)
            if isinstance(node, FunctionNode):
                node.returns = None
        code = ast.unparse(tree)
    numbers: dict[str, str] = {}
    words = re.findall(r"'[^'\n]*'|\.?\w+|\S", code)
    return [numbers.setdefault(word, f"#{len(numbers)}") if word in own else word for word in words]


def runs(words: Sequence[str], length: int) -> Runs:
    starts = range(max(len(words) - length + 1, 1))
    counts = Counter(" ".join(words[start : start + length]) for start in starts)
    # Repeats are numbered, or `x * x * x` and `x * x * x * x` would be the same.
    hashes = [crc32(f"{repeat} {run}".encode()) for run, count in counts.items() for repeat in range(count)]
    return numpy.unique(numpy.array(hashes, dtype=numpy.uint32))


def likeness(one: Runs, other: Runs) -> float:
    """Jaccard's, from 0 to 1."""
    shared = len(numpy.intersect1d(one, other, assume_unique=True))
    return shared / (len(one) + len(other) - shared)


class Entry:
    """One text, or an intent and its code. Two entries are as alike as the least alike of their parts."""

    def __init__(self, *parts: Runs) -> None:
        self.parts = parts
        least = (FACTORS * numpy.concatenate(parts)).min(axis=1).reshape(BANDS, HASHES_A_BAND)
        self.buckets = [band.tobytes() for band in least.sum(axis=1)]


class Index:
    """It is on disk, so that memory does not grow with the data."""

    def __init__(self) -> None:
        self.is_empty = True
        self._database = sqlite3.connect("")  # a temporary file, which SQLite removes
        self._database.executescript(
            "create table keys (key primary key, place) without rowid;"
            "create table entries (place, first, second);"
            "create table buckets (bucket, entry, primary key (bucket, entry)) without rowid;"
        )

    def close(self) -> None:
        self._database.close()

    def add_key(self, key: str, place: str) -> None:
        self.is_empty = False
        self._database.execute("insert or ignore into keys values (?, ?)", (key, place))

    def place_of(self, key: str) -> str | None:
        found = self._database.execute("select place from keys where key = ?", (key,)).fetchone()
        return found[0] if found else None

    def add(self, entry: Entry, place: str) -> None:
        self.is_empty = False
        parts = (entry.parts[0].tobytes(), entry.parts[-1].tobytes())
        number = self._database.execute("insert into entries values (?, ?, ?)", (place, *parts)).lastrowid
        self._database.executemany(
            "insert or ignore into buckets values (?, ?)", [(b, number) for b in entry.buckets]
        )

    def nearest(self, entry: Entry) -> tuple[float, str]:
        """The likeness and the place of the most alike entry, if any is much alike."""
        in_bucket = f"select entry from buckets where bucket = ? limit {MOST_IN_A_BUCKET}"
        numbers = {n for bucket in entry.buckets for (n,) in self._database.execute(in_bucket, (bucket,))}
        best = (0.0, "")
        for number in sorted(numbers):
            place, *parts = self._database.execute(
                "select * from entries where rowid = ?", (number,)
            ).fetchone()
            others = (numpy.frombuffer(part, numpy.uint32) for part in parts)
            if (alike := min(map(likeness, entry.parts, others, strict=False))) > best[0]:
                best = (alike, place)
        return best
