"""A prompt as ranked sections, in order from most to least shared, so that engines can cache its start."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import outline
from reposketch_shared.nested import format_nested
from reposketch_shared.readme.blocks import Kind, fenced
from reposketch_shared.readme.document import Readme, is_minor, render_block
from reposketch_shared.tree import Tree, format_tree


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
    shorter: "Section | None" = None


def joined(sections: Sequence[Section]) -> str:
    return "".join(section.text for section in sections).strip()


def shortened(sections: Sequence[Section], characters: int) -> list[Section]:
    """Lose at least this many characters if possible: lowest rank first, and within a rank from the end."""
    kept: list[Section | None] = list(sections)
    for rank in list(Rank)[:-1]:
        for index in reversed(range(len(kept))):
            while characters > 0 and (section := kept[index]) and section.rank <= rank:
                kept[index] = section.shorter
                characters -= len(section.text) - len(section.shorter.text if section.shorter else "")
    return [section for section in kept if section]


def paragraph(text: str, rank: Rank = Rank.ESSENTIAL) -> Section:
    return Section(f"\n\n{text}", rank)


def readme_sections(
    readme: Readme, relevant: Collection[str] = (), language: str = "Python"
) -> list[Section]:
    """`relevant` holds the ids of the blocks that describe what is being written."""
    sections = [paragraph(f"Here is the README of a {language} project.\n\n<readme>")]
    for index, block in enumerate(readme.blocks):
        rank = Rank.USEFUL if index < 3 or block.kind is Kind.HEADING else Rank.BACKGROUND
        rank = Rank.NEEDED if block.id in relevant else Rank.MINOR if is_minor(block) else rank
        sections.append(Section(render_block(block), rank))
    return [*sections, paragraph("</readme>")]


def tree_section(tree: Tree, *, notes: bool = True, nested: bool = False) -> Section:
    place, draw = ("in square brackets", format_nested) if nested else ("after #", format_tree)
    heading = f"Its files, with their imports from the project {place}" if notes else "Its files"
    bare = paragraph(f"{heading}:\n{fenced(draw(dict.fromkeys(tree, ())))}", Rank.USEFUL)
    return (
        replace(paragraph(f"{heading}:\n{fenced(draw(tree))}", Rank.MINOR), shorter=bare) if notes else bare
    )


def file_section(path: str, text: str, rank: Rank = Rank.ESSENTIAL) -> Section:
    return paragraph(f"{path}:\n{fenced(text, 'python' if is_python(path) else '')}", rank)


def code_section(path: str, text: str, rank: Rank) -> Section:
    """The whole file if there is room, or else its outline."""
    if not is_python(path) or not parses(text):
        return file_section(path, text, rank)
    return replace(
        file_section(path, text, Rank.USEFUL), shorter=file_section(path, outline(text, brief=True), rank)
    )


def imported_sections(sketches: Mapping[str, str]) -> list[Section]:
    return [file_section(path, sketch, Rank.NEEDED) for path, sketch in sketches.items() if sketch.strip()]
