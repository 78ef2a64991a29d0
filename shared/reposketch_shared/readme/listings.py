"""Definitions that a README lists in code blocks, as `def total(items, rate=0) -> int`."""

import builtins
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.sentences import TYPE_PARAMETERS, Signature, heading_name, signature
from reposketch_shared.readme.symbols import Symbol, Symbols
from reposketch_shared.readme.wording import is_error_name

# Listings seldom parse: they leave out the body, and often the colon.
HEADER = re.compile(
    r"^(?P<margin>[ \t]*)(?:@(?P<mark>[\w.]+)|class (?P<class>\w+)(?:\((?P<bases>[^()\n]*)\)|(?=:|\[|$))"
    rf"|(?P<waits>async )?def (?P<name>\w+){TYPE_PARAMETERS}"
    r"\((?P<inside>(?:[^()]|\([^()]*\))*)\)(?P<returns> -> [^:#\n]+)?)",
    re.MULTILINE,
)
PROPERTY = re.compile(r"\w*property|\w+\.(setter|deleter)")
LABEL = re.compile(
    r"(?i)(?:the )?(?P<before>(?:class|function) )?`?(?:\w+\.)*(?P<name>\w+)(?:\(.*?\))?`?"
    r"(?P<after> (?:class|function))?(?: \(from [^()]*\))?(?:(?::| [-–—]).*)?"
)
INNER = re.compile(r"(?i)# (?:inner|nested|internal) function (?:with)?in\b")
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


class Listings:
    """Only names that are known or have a label count. Any other definition may be the reader's own code."""

    def __init__(self, readme: Readme, symbols: Symbols) -> None:
        self.inner: set[str] = set()
        """The functions that listings have defined inside others."""
        self._labels = _labels(readme.blocks)
        self._symbols = symbols

    def read(self, block: Block, module: str, owner: Symbol | None) -> Symbol | None:
        """Takes the module and the class that the text is about, and gives the class it is about next."""
        classes: dict[str, Symbol | None] = {}
        for listed in _listed_in(block):
            if listed.is_inner:
                self.inner.add(listed.name)
            elif listed.owner is not None:
                holder = (
                    classes.get(listed.owner) if listed.owner else self._holder(listed.name, block, owner)
                )
                self._add_member(listed, holder)
            elif listed.stated:
                _state(listed.stated, self._top_level(listed.name, block, module))
            else:
                symbol = classes[listed.name] = self._top_level(listed.name, block, module)
                if symbol:
                    errors = (
                        base for base in listed.bases if is_error_name(base) and hasattr(builtins, base)
                    )
                    symbol.is_class, symbol.base = True, next(errors, symbol.base)
                owner = symbol if symbol and not symbol.base else None
        return owner

    def _top_level(self, name: str, block: Block, module: str) -> Symbol | None:
        """Of several with one name, the one that the block imports."""
        namesakes = (symbol for symbol in self._symbols.called(name) if not symbol.owner)
        known = max(namesakes, key=lambda symbol: f"from {symbol.module} import" in block.text, default=None)
        is_labelled = name in self._labels and name not in self.inner
        return known or (self._symbols.declare(name, module) if is_labelled else None)

    def _holder(self, method: str, block: Block, owner: Symbol | None) -> Symbol | None:
        """The class of a method that is listed without one."""
        owners = [symbol.owner for symbol in self._symbols.called(method) if symbol.owner]
        named = [name for name in owners if f"{name}." in "".join(block.section)]
        fitting = named or (owners if len(owners) == 1 and not owner else [])
        return self._symbols.find(fitting[0]) if fitting else owner

    def _add_member(self, listed: Listed, holder: Symbol | None) -> None:
        if holder and not listed.stated:
            holder.attributes.append(listed.name)
        elif holder and listed.stated:
            is_constructor = listed.name == "__init__"
            _state(
                listed.stated,
                holder if is_constructor else self._symbols.declare(f"{holder.name}.{listed.name}", ""),
            )


def _state(stated: Signature, symbol: Symbol | None) -> None:
    if symbol and not symbol.parameters:
        symbol.parameters, symbol.is_async = stated.parameters, stated.is_async
        symbol.returns = "" if symbol.is_class else stated.returns


def _listed_in(block: Block) -> Iterator[Listed]:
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
                yield Listed(stated.name, stated=stated, is_inner=bool(margin or INNER.match(block.text)))
        marks = []


def _labels(blocks: Iterable[Block]) -> set[str]:
    """The names that a heading or a caption presents, as "Class Cart" and "2. with_tax" do."""
    captions = (LABEL.fullmatch(heading_name(block.text)) for block in blocks if block.kind is not Kind.CODE)
    return {
        label["name"]
        for label in captions
        if label and (label["before"] or label["after"] or NO_PLAIN_WORD.search(label["name"]))
    }


def _signature(header: re.Match[str]) -> Signature | None:
    parameters = " ".join(re.sub(r"\s#.*", "", header["inside"]).split())
    start = f"{header['waits'] or ''}f{header['generic'] or ''}"
    stated = signature(f"{start}({parameters}){header['returns'] or ''}")
    return stated and replace(stated, name=header["name"])
