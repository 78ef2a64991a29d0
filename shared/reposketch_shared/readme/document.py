"""Which of a README's blocks are requirements, and which of those matter least."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from reposketch_shared import limits
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import Block, Kind, in_sections
from reposketch_shared.readme.markdown import markdown_leaves

CONTENTS, CHANGE_LOG = "table of contents", "change log"
# Whole headings only: "Licence plates" and "Command history" are features.
NEVER_REQUIREMENTS = {
    CONTENTS: r"(table of )?contents|toc|índice|sommaire|inhalt(sverzeichnis)?|目录",
    "licence": r"licen[cs](e|ing|ia)s?( information)?|lizenz|copyright( and licen[cs]e)?|许可证?|开源协议",
    CHANGE_LOG: r"change ?logs?|changes|release (notes|information)"
    r"|(change|release|version) history( / release notes)?|what's (new|changed)|new contributors"
    r"|更新日志",
}
MINOR_SECTIONS = {
    "dependency list": r"dependencies|requirements|prerequisites|dependencias|依赖项?",
    "FAQ": r"faqs?|frequently asked questions|preguntas frecuentes|常见问题",
}
NOISE = {
    Kind.BADGES: "badges and images",
    Kind.CONTENTS: CONTENTS,
    Kind.FOREIGN: "include and raw directives",
}
RELEASE = re.compile(r"(?i)\W*(?:(?:v|version |release )\d+\.\d|\d+\.\d+(?:\.\d|$| [(-]))")
BARE_RELEASE = re.compile(r"(?i)(?:v|version )?\d+\.\d+(?:\.\d+)?")
FEWEST_BARE_RELEASES = 5
"""Fewer may be the versions of a format."""
DATED_RELEASE = re.compile(r"(?i)\W*(?:v|version |release )?\d+\.\d[\w.]*\W+(?:\w+\W+){0,2}(?:19|20)\d\d\b")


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


def parse_readme(
    text: str, path: str = "README.md", *, keep_minor: bool = True, restored: Collection[str] = ()
) -> Readme:
    """The paper also drops dependency lists and FAQs, but real READMEs state rules there.

    `path` tells the markup language. `restored` names kinds of section that are kept all the same.
    """
    kept, left_out = [], list[LeftOut]()
    topics = NEVER_REQUIREMENTS if keep_minor else NEVER_REQUIREMENTS | MINOR_SECTIONS
    previous_reason = None
    blocks = parse_blocks(text, path)
    for block, topic in zip(blocks, _topics(blocks, topics.keys() - restored), strict=True):
        reason = topic or NOISE.get(block.kind)
        if not reason or reason in restored:
            kept.append(block)
        elif reason != previous_reason:
            left_out.append(LeftOut(reason, block.line))
        previous_reason = reason
    if all(block.kind is Kind.HEADING for block in kept):
        raise BadInput("The README has no text to build from: describe what the project should do.")
    return Readme(tuple(kept), tuple(left_out))


def parse_blocks(text: str, path: str = "README.md") -> list[Block]:
    if "\0" in text:
        raise BadInput("The README holds binary data: save it as UTF-8 text.")
    if len(text) > (most := limits.RST_CHARACTERS if is_rst(path) else limits.README_CHARACTERS):
        raise BadInput(f"{path} is longer than {most:,} characters: shorten it.")
    if text.count("\n") > limits.README_LINES:
        raise BadInput(f"{path} has over {limits.README_LINES:,} lines: shorten it.")
    if not is_rst(path):
        return list(in_sections(markdown_leaves(text)))
    from reposketch_shared.readme.rst import rst_leaves  # docutils takes a tenth of a second to import.

    return list(in_sections(rst_leaves(text)))


def is_rst(path: str) -> bool:
    return path.lower().endswith(".rst")


def is_minor(block: Block) -> bool:
    """Whether the block is among the first to go when the window is tight."""
    return any(_heading_topic(heading) in MINOR_SECTIONS for heading in block.section)


def render(blocks: Iterable[Block]) -> str:
    return "".join(render_block(block) for block in blocks).strip()


def render_block(block: Block) -> str:
    """With the gap before it, so that any selection of blocks joins up."""
    return ("\n" if block.kind in (Kind.ITEM, Kind.ROW) else "\n\n") + block.markdown()


def _topics(blocks: list[Block], dropped: Collection[str]) -> Iterator[str | None]:
    """For each block, the kind of section to drop that it belongs to."""
    headings = [block.text for block in blocks if block.kind is Kind.HEADING]
    titles = set(map(_bare, headings))
    releases = set(filter(DATED_RELEASE.match, headings))
    if len(bare := set(filter(BARE_RELEASE.fullmatch, headings))) >= FEWEST_BARE_RELEASES:
        releases |= bare
    topic = None
    for block in blocks:
        # Releases may stand on the level of the change log's own heading.
        if block.kind is Kind.HEADING and topic == CHANGE_LOG and RELEASE.match(block.text):
            releases.add(block.text)
        # A project may itself be called "changelog".
        section = (h for h in block.section if h != headings[0] or h in releases)
        named = [CHANGE_LOG if h in releases else _heading_topic(h) for h in section]
        topic = next((name for name in named if name in dropped and name != CONTENTS), None)
        # A table of contents only names headings. Anything else under that word is content.
        if named[-1:] == [CONTENTS] and CONTENTS in dropped and _bare(block.text) in titles:
            topic = CONTENTS
        yield topic


@lru_cache(maxsize=1024)
def _heading_topic(heading: str) -> str | None:
    topics = NEVER_REQUIREMENTS | MINOR_SECTIONS
    return next((topic for topic, words in topics.items() if re.fullmatch(words, _bare(heading))), None)


def _bare(heading: str) -> str:
    """Without its number, its icons and its capitals."""
    words = re.search(r"[^\W\d_](.*\w)?", heading.lower())
    return words[0] if words else ""
