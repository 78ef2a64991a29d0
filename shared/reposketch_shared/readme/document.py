"""Which of a README's blocks are requirements, and which of those matter least."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import Block, Kind, parse_blocks

MAX_README_BYTES = 1_000_000

# Whole headings only: "Licence plates" and "Command history" are features.
NEVER_REQUIREMENTS = {
    "table of contents": r"(table of )?contents|toc|índice|sommaire|inhalt(sverzeichnis)?|目录",
    "licence": r"licen[cs](e|ing|ia)s?( information)?|lizenz|copyright( and licen[cs]e)?|许可证?|开源协议",
    "change log": r"change ?logs?|changes|release (notes|history)|version history|what's new|更新日志",
}
MINOR_SECTIONS = {
    "dependency list": r"dependencies|requirements|prerequisites|dependencias|依赖项?",
    "FAQ": r"faqs?|frequently asked questions|preguntas frecuentes|常见问题",
}


@dataclass(frozen=True)
class LeftOut:
    reason: str
    line: int


@dataclass(frozen=True)
class Readme:
    blocks: tuple[Block, ...]
    left_out: tuple[LeftOut, ...]

    @property
    def title(self) -> str:
        return next((block.text for block in self.blocks if block.kind is Kind.HEADING), "")


def parse_readme(text: str, *, keep_minor: bool = True, restored: Collection[str] = ()) -> Readme:
    """The paper also drops dependency lists and FAQs, but real READMEs state rules there.

    `restored` names kinds of section that are kept all the same.
    """
    if "\0" in text:
        raise BadInput("The README holds binary data: save it as UTF-8 Markdown text.")
    kept, left_out = [], list[LeftOut]()
    topics = NEVER_REQUIREMENTS if keep_minor else NEVER_REQUIREMENTS | MINOR_SECTIONS
    dropped_sections = {topic: words for topic, words in topics.items() if topic not in restored}
    previous_reason = None
    blocks = parse_blocks(text)
    title = next((block.text for block in blocks if block.kind is Kind.HEADING), "")
    for block in blocks:
        reason = _section_topic(block, dropped_sections, title) or _noise(block)
        if not reason or reason in restored:
            kept.append(block)
        elif reason != previous_reason:
            left_out.append(LeftOut(reason, block.line))
        previous_reason = reason
    if all(block.kind is Kind.HEADING for block in kept):
        raise BadInput("The README has no text to build from: describe what the project should do.")
    return Readme(tuple(kept), tuple(left_out))


def is_minor(block: Block) -> bool:
    """Whether the block is among the first to go when the window is tight."""
    return _section_topic(block, MINOR_SECTIONS) is not None


def render(blocks: Iterable[Block]) -> str:
    return "".join(render_block(block) for block in blocks).strip()


def render_block(block: Block) -> str:
    """With the gap before it, so that any selection of blocks joins up."""
    return ("\n" if block.kind in (Kind.ITEM, Kind.ROW) else "\n\n") + block.markdown()


def _noise(block: Block) -> str | None:
    return {Kind.BADGES: "badges and images", Kind.CONTENTS: "table of contents"}.get(block.kind)


def _section_topic(block: Block, topics: dict[str, str], title: str = "") -> str | None:
    # A project may itself be called "changelog".
    headings = [re.sub(r"^[\W\d_]+|\W+$", "", text.lower()) for text in block.section if text != title]
    for topic, words in topics.items():
        # A table of contents has no parts, though it may stand a level above all that follows it.
        within = headings[-1:] if topic == "table of contents" else headings
        if any(re.fullmatch(words, heading) for heading in within):
            return topic
    return None
