"""A prompt as ranked sections, in order from most to least shared, so that engines can cache its start."""

import heapq
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import outline
from reposketch_shared.nested import format_nested
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.tree import Tree, format_tree

# An outline has each statement on one line, so these are tables of data.
LONG_VALUE = re.compile(r"(?m)^( *[\w.]+(?:: [^=\n]+)? = .{120}).{80,}$")


class Rank(IntEnum):
    """What is shortened or left out first when the window is tight."""

    MINOR = 0
    BACKGROUND = 1
    USEFUL = 2
    NEEDED = 3
    ESSENTIAL = 4
    """Never left out."""


@dataclass(frozen=True)
class Section:
    text: str
    rank: Rank = Rank.ESSENTIAL
    shorter: Callable[[int], Sequence[Section]] = lambda window: ()
    """What takes its place in a window of so many tokens. It is worked out only if it is needed."""
    weight: float = 0
    """Within a rank the lightest goes first, and then the last."""


def joined(sections: Sequence[Section]) -> str:
    return "".join(section.text for section in sections).strip()


def shortened(sections: Sequence[Section], characters: int, window: int) -> list[Section]:
    """At most so many characters, if possible."""
    # Places count backwards, so that the last comes off the heap first.
    kept: dict[tuple[int, ...], Section] = {(-index,): section for index, section in enumerate(sections)}
    queue = sorted((section.rank, section.weight, place) for place, section in kept.items())
    room, steps = characters - sum(len(section.text) for section in sections), []
    while room < 0 and queue and queue[0][0] < Rank.ESSENTIAL:
        section = kept.pop(place := heapq.heappop(queue)[2])
        parts = {(*place, -index): part for index, part in enumerate(section.shorter(window))}
        for part_place, part in parts.items():
            heapq.heappush(queue, (part.rank, part.weight, part_place))
        kept |= parts
        room += (gain := len(section.text) - sum(len(part.text) for part in parts.values()))
        steps.append((place, section, parts.keys(), gain))
    # A large section may have made room for those that went before it.
    for place, section, places, gain in reversed(steps):
        if gain <= room and places <= kept.keys():
            kept = {other: part for other, part in kept.items() if other not in places} | {place: section}
            room -= gain
    return [kept[place] for place in sorted(kept, reverse=True)]


def paragraph(text: str, rank: Rank = Rank.ESSENTIAL) -> Section:
    return Section(f"\n\n{text}", rank)


def or_else(section: Section, shorter: Callable[[], Section]) -> Section:
    return replace(section, shorter=lambda window: [shorter()])


def tree_section(tree: Tree, *, notes: bool = True, nested: bool = False) -> Section:
    place, draw = ("in square brackets", format_nested) if nested else ("after #", format_tree)
    heading = f"Its files, with their imports from the project {place}" if notes else "Its files"

    def bare() -> Section:
        return paragraph(f"{heading}:\n{fenced(draw(dict.fromkeys(tree, ())))}", Rank.USEFUL)

    return or_else(paragraph(f"{heading}:\n{fenced(draw(tree))}", Rank.MINOR), bare) if notes else bare()


def file_section(path: str, text: str, rank: Rank = Rank.ESSENTIAL) -> Section:
    return paragraph(f"{path}:\n{fenced(text, 'python' if is_python(path) else '')}", rank)


def outline_section(path: str, outlined: str, rank: Rank) -> Section:
    """With only the start of each table of data."""
    return file_section(path, LONG_VALUE.sub(r"\1 ...", outlined), rank)


def code_section(path: str, text: str, rank: Rank, whole: Rank = Rank.USEFUL) -> Section:
    """The whole file if there is room for that rank, or else its outline."""
    if not is_python(path) or not parses(text):
        return file_section(path, text, rank)
    return or_else(
        file_section(path, text, whole), lambda: outline_section(path, outline(text, brief=True), rank)
    )


def imported_sections(sketches: Mapping[str, str]) -> list[Section]:
    """They lose their details before the README loses anything, which also keeps it in the cache."""
    return [
        code_section(path, text, Rank.NEEDED, Rank.MINOR) for path, text in sketches.items() if text.strip()
    ]
