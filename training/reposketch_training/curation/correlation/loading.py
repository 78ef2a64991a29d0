"""A whole data set in memory, for the commands that cannot stream."""

from collections.abc import Callable
from pathlib import Path

from reposketch_training.curation.pairs import Pair
from reposketch_training.curation.reading import Columns, read_pairs


def whole_pairs(source: Path, columns: Columns, say: Callable[[str], None]) -> list[Pair]:
    pairs = []
    for each in read_pairs(source.expanduser(), columns):
        if isinstance(each, Pair):
            pairs.append(each)
        else:
            say(f"Leaving out {each.place}: {each.cause}.")
    return pairs
