"""Line differences: showing them, and carrying one over to a text that has changed since."""

from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher, unified_diff
from typing import NamedTuple


class Hunk(NamedTuple):
    start: int
    end: int
    replacement: list[str]

    def meets(self, other: Hunk) -> bool:
        return self.start == other.start or (self.start < other.end and other.start < self.end)


def diff(path: str, old: str | None, new: str | None) -> str:
    before = "/dev/null" if old is None else f"a/{path}"
    after = "/dev/null" if new is None else f"b/{path}"
    lines = list(unified_diff((old or "").splitlines(), (new or "").splitlines(), before, after, lineterm=""))
    return "".join(f"{line}\n" for line in lines or [f"--- {before}", f"+++ {after}"])


def diff_of_files(moves: Mapping[str, str], changes: Mapping[str, tuple[str | None, str | None]]) -> str:
    renames = [f"rename from {old}\nrename to {new}\n" for old, new in moves.items()]
    return "".join(renames + [diff(path, *texts) for path, texts in sorted(changes.items())])


def carried_over(
    old: str, new: str, current: str, is_acceptable: Callable[[str], bool] = lambda text: True
) -> tuple[str, bool]:
    """`current` with the change from `old` to `new`, and whether all of it fitted.

    A part of the change is left out if it meets lines that differ in `current`, or is not acceptable.
    """
    lines = old.splitlines(keepends=True)
    theirs = _hunks(lines, current)
    wanted = [hunk for hunk in _hunks(lines, new) if hunk not in theirs]
    free = [hunk for hunk in wanted if not any(map(hunk.meets, theirs))]
    taken = free
    if not is_acceptable(_patched(lines, theirs + free)):
        taken = []
        for hunk in reversed(free):  # From the end, so that uses go before their imports.
            if is_acceptable(_patched(lines, [*theirs, *taken, hunk])):
                taken.append(hunk)
    return _patched(lines, theirs + taken), len(taken) == len(wanted)


def shared_start[Item](one: Sequence[Item], other: Sequence[Item]) -> int:
    """How many characters or tokens both start with."""
    lengths = range(1, min(len(one), len(other)) + 1)
    return bisect_left(lengths, True, key=lambda length: one[:length] != other[:length])


def shared_end[Item](one: Sequence[Item], other: Sequence[Item]) -> int:
    return shared_start(one[::-1], other[::-1])


def _patched(lines: list[str], hunks: list[Hunk]) -> str:
    lines = list(lines)
    for start, end, replacement in sorted(hunks, reverse=True):
        lines[start:end] = replacement
    return "".join(lines)


def _hunks(lines: list[str], text: str) -> list[Hunk]:
    other = text.splitlines(keepends=True)
    opcodes = SequenceMatcher(None, lines, other, autojunk=False).get_opcodes()
    return [Hunk(start, end, other[first:last]) for tag, start, end, first, last in opcodes if tag != "equal"]
