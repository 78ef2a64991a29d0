"""The functions and classes that a README names, each with the sentences that describe it."""

import ast
import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from reposketch_shared import limits
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.sentences import Sentence

CLASS_NAME = re.compile(r"_?[A-Z]\w*[a-z]\w*")


@dataclass(eq=False)
class Symbol:
    name: str
    """A method is `Class.method`."""
    module: str = ""
    """Empty when the README does not say."""
    parameters: str | None = None
    returns: str = ""
    is_async: bool = False
    sentences: list[Sentence] = field(default_factory=list)
    calls: list[ast.Call] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    base: str = ""
    """The built-in exception that it derives from, if it is one."""

    @cached_property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]

    @cached_property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def place(self) -> tuple[int, int]:
        """Where it is first described. What is only shown in use comes first, as others build on it."""
        for said in self.sentences[:1]:
            named = (
                re.search(rf"\b{self.short_name}\(", said.block.text)
                if said.block.kind is Kind.CODE
                else None
            )
            return said.block.line, named.start() if named else said.block.text.find(said.text[:20])
        return 0, 0

    @property
    def is_explained(self) -> bool:
        """Whether the prose speaks of it, and does not merely follow an example of it."""
        texts = (text for said in self.sentences for text in (said.block.text, *said.block.section[1:]))
        return any(self.parameters is not None or self.short_name in text for text in texts)

    @cached_property
    def is_class(self) -> bool:
        return bool(CLASS_NAME.fullmatch(self.short_name))


class Symbols:
    def __init__(self) -> None:
        self.all: list[Symbol] = []
        self._by_name = defaultdict[str, list[Symbol]](list)
        self._by_short_name = defaultdict[str, list[Symbol]](list)

    def called(self, short_name: str) -> list[Symbol]:
        return self._by_short_name.get(short_name, [])

    def find(self, name: str, module: str = "") -> Symbol | None:
        """A symbol seen only in a package, or nowhere, may turn out to live in any module inside."""
        namesakes = self._by_name.get(name, [])
        exact = [symbol for symbol in namesakes if symbol.module == module]
        loose = [s for s in namesakes if not module or not s.module or module.startswith(f"{s.module}.")]
        exported = [symbol for symbol in namesakes if symbol.module.startswith(f"{module}.")]
        return next(iter(exact + loose + exported), None)

    def declare(self, name: str, module: str) -> Symbol:
        symbol = self.find(name, module)
        if symbol is None:
            self.all.append(symbol := Symbol(name))
            self._by_name[name].append(symbol)
            self._by_short_name[symbol.short_name].append(symbol)
        if len(self.all) > limits.README_NAMES:
            raise BadInput(
                f"The README names over {limits.README_NAMES:,} functions and classes: split the project."
            )
        symbol.module = max(symbol.module, module, key=len)
        return symbol
