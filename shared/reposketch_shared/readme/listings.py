"""Definitions that a README lists in code blocks, as `def total(items, rate=0) -> int`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.sentences import Signature, heading_name, signature

# Listings seldom parse: they leave out the body, and often the colon.
HEADER = re.compile(
    r"^(?P<margin>[ \t]*)(?:@(?P<mark>[\w.]+)|class (?P<class>\w+)(?:\((?P<bases>[^()\n]*)\)|(?=:|\[|$))"
    r"|(?P<waits>async )?def (?P<name>\w+)\((?P<inside>(?:[^()]|\([^()]*\))*)\)(?P<returns> -> [^:#\n]+)?)",
    re.MULTILINE,
)
PROPERTY = re.compile(r"\w*property|\w+\.(setter|deleter)")
LABEL = re.compile(
    r"(?i)(?:the )?(?P<before>(?:class|function) )?`?(?:\w+\.)*(?P<name>\w+)(?:\(.*?\))?`?"
    r"(?P<after> (?:class|function))?(?:(?::| [-–—]).*)?"
)
NO_PLAIN_WORD = re.compile(r"_|[a-z][A-Z]")


@dataclass(frozen=True)
class Listed:
    name: str
    owner: str | None = None
    """None for a function or a class. Empty for a method whose class the block leaves out."""
    stated: Signature | None = None
    """None for a class or a property."""
    bases: tuple[str, ...] = ()
    is_inner: bool = False
    """Whether it stands inside a function, where it is no part of the interface."""


def listed_in(block: Block) -> Iterator[Listed]:
    classes: list[tuple[int, str]] = []
    marks: list[str] = []
    for header in HEADER.finditer(block.text):
        if header["mark"]:
            marks.append(header["mark"])
            continue
        margin = len(header["margin"])
        classes = [(outer, name) for outer, name in classes if outer < margin]
        if header["class"]:
            classes.append((margin, header["class"]))
            if not margin:
                yield Listed(header["class"], bases=tuple(re.findall(r"[\w.]+", header["bases"] or "")))
        elif stated := _signature(header):
            if (stated.is_method or "staticmethod" in marks) and (classes or not margin):
                is_property = any(map(PROPERTY.fullmatch, marks))
                yield Listed(stated.name, classes[-1][1] if classes else "", None if is_property else stated)
            else:
                yield Listed(stated.name, stated=stated, is_inner=bool(margin))
        marks = []


def labels(blocks: Iterable[Block]) -> set[str]:
    """The names that a heading or a caption presents, as "Class Cart" and "2. with_tax" do."""
    captions = (LABEL.fullmatch(heading_name(block.text)) for block in blocks if block.kind is not Kind.CODE)
    return {
        label["name"]
        for label in captions
        if label and (label["before"] or label["after"] or NO_PLAIN_WORD.search(label["name"]))
    }


def _signature(header: re.Match[str]) -> Signature | None:
    parameters = " ".join(re.sub(r"\s#.*", "", header["inside"]).split())
    stated = signature(f"{header['waits'] or ''}f({parameters}){header['returns'] or ''}")
    return stated and replace(stated, name=header["name"])
