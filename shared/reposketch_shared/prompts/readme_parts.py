"""A README in parts that can stand alone, and the file or function that each is most about."""

import math
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.document import render_block
from reposketch_shared.trace import stems

PART_CHARACTERS = 1000
HEADING_WEIGHT = 3


@dataclass(frozen=True, eq=False)
class Part:
    """A section, or a stretch of a long one."""

    blocks: tuple[Block, ...]
    heading: str
    """With the one above it."""
    opens_section: bool

    @cached_property
    def title(self) -> str:
        return f"\n\n## {self.heading}" if self.heading else ""

    @cached_property
    def text(self) -> str:
        return self.title + "".join(render_block(b) for b in self.blocks if b.kind is not Kind.HEADING)

    @cached_property
    def terms(self) -> dict[str, int]:
        return dict.fromkeys(terms_in(self.text), 1) | dict.fromkeys(terms_in(self.heading), HEADING_WEIGHT)


Scores = dict[Part, dict[str, float]]
"""By subject, without those that share no word with the part."""


def parts_of(blocks: Sequence[Block]) -> list[Part]:
    """A heading with nothing under it is a part too, as it may be all that is said of a feature."""
    parts, parents = [], {block.section[:-1] for block in blocks}
    for section, group in groupby(blocks, key=lambda block: block.section):
        members = list(group)
        body = [block for block in members if block.kind is not Kind.HEADING]
        batches = _batches(piece for block in body for piece in _pieces(block))
        for index, batch in enumerate(batches if body or section in parents else [members]):
            parts.append(Part(tuple(batch), " > ".join(section[-2:]), opens_section=not index))
    return parts


def _pieces(block: Block) -> list[Block]:
    if len(block.text) <= PART_CHARACTERS:
        return [block]
    lines = (
        replace(block, text=text, line=block.line + number)
        for number, line in enumerate(block.text.split("\n"))
        for text in (textwrap.wrap(line, PART_CHARACTERS) if len(line) > PART_CHARACTERS else [line])
    )
    return [replace(batch[0], text="\n".join(line.text for line in batch)) for batch in _batches(lines)]


def _batches(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    """A sentence that ends in a colon stays with what it introduces."""
    batch, size = list[Block](), 0
    for block in blocks:
        is_introduced = bool(batch) and batch[-1].kind is Kind.PARAGRAPH and batch[-1].text.endswith(":")
        if batch and size + len(block.text) > PART_CHARACTERS * (1 + is_introduced):
            yield batch
            batch, size = [], 0
        batch.append(block)
        size += len(block.text) + 1
    yield from filter(None, [batch])


def terms_in(text: str) -> set[str]:
    """Whole names, marked to tell them from the stems of their words."""
    return stems(text) | {f"`{name}" for name in re.findall(r"\w{3,}", text)}


def scores(parts: Sequence[Part], subjects: Mapping[str, str]) -> Scores:
    """How much each part is about each subject, given in words. A word counts more if few others have it."""
    holders = defaultdict[str, list[str]](list)
    for subject, words in subjects.items():
        for term in terms_in(words):
            holders[term].append(subject)
    spread = Counter(term for part in parts for term in part.terms)
    found: Scores = {part: {} for part in parts}
    for part, totals in found.items():
        for term in sorted(part.terms.keys() & holders.keys()):
            worth = part.terms[term] * math.log(1 + len(parts) / spread[term]) / len(holders[term])
            for subject in holders[term]:
                totals[subject] = totals.get(subject, 0) + worth
    return found


def homes(scored: Scores, otherwise: str) -> dict[Part, str]:
    """A part that shares no word with any subject stays with the one before it."""
    found, home = {}, otherwise
    for part, totals in scored.items():
        found[part] = home = max(totals, key=totals.__getitem__, default=home)
    return found
