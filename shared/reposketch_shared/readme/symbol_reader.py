"""Reads a README's sentences in order, and gives each to the function or class that it describes."""

import builtins
import re

from reposketch_shared.code.modules import module_name
from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.document import Readme, is_minor
from reposketch_shared.readme.inventory import Inventory
from reposketch_shared.readme.layout import Layout
from reposketch_shared.readme.sentences import Sentence, heading_name, sentences, signature
from reposketch_shared.readme.symbols import CLASS_NAME, Symbol
from reposketch_shared.readme.vocabulary import ERROR_MODULES, RAISING

FILE_SUFFIX = re.compile(
    r"py[cid]?|jsonl?|toml|txt|ini|cfg|ya?ml|db|log|exe|pot?|csv|md|rst|html|xml|sqlite3?"
)
CALLED_A_MEMBER = re.compile(
    r" (?:is an? )?(?:function|decorator|alias|attribute|constant|variable|returns|takes)\b"
)
METHOD_IN_USE = re.compile(r"(?<!\w)(\w*)\.(\w+)\(|def (\w+)\(\s*self\b")
CLASS_HEADING = re.compile(r"(?:[Cc]lass )?`?(?:\w+\.)*(\w+)`?(?: [Cc]lass)?")


class SymbolReader:
    """Reads as a person does: a name belongs to the module or class last introduced."""

    def __init__(self, layout: Layout, inventory: Inventory) -> None:
        self.unclaimed: list[Sentence] = []
        self._layout = layout
        self._inventory = inventory
        self._symbols = inventory.symbols
        self._previous: Symbol | None = None
        """The subject of the block before, which a block that names none goes on about."""
        self._methods: set[str] = set()
        self._module = ""
        self._class: Symbol | None = None
        self._subject: Symbol | None = None
        self._heading_subject: Symbol | None = None

    def read(self, readme: Readme) -> None:
        self._methods = self._methods_in(readme)
        headings: list[str] = []
        for block in readme.blocks:
            self._enter(block)
            headings = block.text.split(" | ") if block.kind is Kind.TABLE_HEAD else headings
            for sentence in sentences(block, headings):
                self._read_sentence(sentence)
            if block.kind is Kind.HEADING:
                self._heading_subject = self._subject

    def _methods_in(self, readme: Readme) -> set[str]:
        """The names that are called on an object, or listed with `self`."""
        modules = {*self._layout.packages, *(name.rpartition(".")[2] for name in self._inventory.modules)}
        uses = (use for block in readme.blocks for use in METHOD_IN_USE.findall(block.text))
        return {called or listed for holder, called, listed in uses if holder not in modules}

    def _enter(self, block: Block) -> None:
        self._previous = self._subject or self._previous
        if block.kind is Kind.HEADING:
            self._class, self._heading_subject, self._previous = self._class_over(block), None, None
        # An answer in a FAQ may go on about the subject of the one before.
        if not (is_minor(block) and block.kind is Kind.PARAGRAPH):
            self._subject = self._heading_subject
        made = {*re.findall(r"\b([A-Z]\w*)\(", block.text)} if block.kind is Kind.CODE else ()
        if made and (shown := [s for s in self._symbols.all if s.name in made and s.is_class and s.calls]):
            self._class = shown[-1]
        if block.kind is Kind.CODE or (self._class and block.kind is Kind.PARAGRAPH):
            self._previous = None

    def _class_over(self, block: Block) -> Symbol | None:
        """The class that a heading above the block is named after, as in "The Cart class", "Methods"."""
        for heading in reversed(block.section[1:]):
            named = CLASS_HEADING.fullmatch(heading_name(heading).removeprefix("The "))
            if named and (symbol := self._symbols.find(named[1])) and symbol.is_class and not symbol.base:
                return symbol
        return None

    def _read_sentence(self, sentence: Sentence) -> None:
        modules = [module for span in sentence.spans if (module := self._module_in(span, sentence))]
        self._inventory.modules |= dict.fromkeys(modules)
        if modules and not RAISING.search(sentence.text):
            self._module, self._class = modules[0], None
        named = [
            (span, found)
            for span in dict.fromkeys(sentence.spans)
            if (found := self._symbol_in(span, sentence, modules))
        ]
        if subject := self._subject_among(named, sentence):
            self._subject = subject
            if subject.is_class:
                self._class = subject
        elif sentence.is_label and self._class and "".join(sentence.spans).isidentifier():
            self._class.attributes += sentence.spans
            self._class.sentences.append(sentence)
            self._subject = self._class
        if modules and not self._subject:
            self._previous = None
        about = self._subject or self._previous or (self._class if not modules else None)
        if not sentence.is_label:
            (about.sentences if about else self.unclaimed).append(sentence)

    def _subject_among(self, named: list[tuple[str, Symbol]], sentence: Sentence) -> Symbol | None:
        for span, symbol in named:
            before = sentence.text.partition(f"`{span}`")[0]
            if not symbol.base and (
                not before or (signature(span) and not (self._subject and symbol.sentences))
            ):
                return symbol
        introduced = (symbol for _, symbol in named if not symbol.base)
        is_detail = (
            self._previous and sentence.block.kind is Kind.ITEM and not any(signature(s) for s, _ in named)
        )
        return None if self._subject or is_detail else next(introduced, None)

    def _module_in(self, span: str, sentence: Sentence) -> str:
        if span in self._layout.notes:
            is_ours = self._layout.holds(module_name(span)) or not self._layout.packages
            return module_name(span) if span.endswith(".py") and is_ours else ""
        is_dotted = re.fullmatch(r"[a-z_]\w*(\.[a-z_]\w*)+", span) and self._layout.holds(span)
        holder, _, name = span.rpartition(".")
        is_file = FILE_SUFFIX.fullmatch(name) or f"{holder}.py" in self._layout.notes
        is_member = self._symbols.find(name) or CALLED_A_MEMBER.match(sentence.text.partition(f"`{span}`")[2])
        return span if is_dotted and not is_file and not is_member else ""

    def _symbol_in(self, span: str, sentence: Sentence, modules: list[str]) -> Symbol | None:
        stated = signature(span)
        dotted = stated.name if stated else span
        if not re.fullmatch(r"[^\W\d][\w.]*", dotted) or span in modules:
            return None
        symbol = self._resolve(dotted, sentence, modules, is_stated=stated is not None)
        if (
            symbol
            and stated
            and (symbol.parameters is None or len(stated.parameters) > len(symbol.parameters))
        ):
            symbol.parameters, symbol.returns = stated.parameters, stated.returns
        if symbol and stated and stated.is_async:
            symbol.is_async = True
        if symbol and not symbol.owner:
            symbol.module = self._inventory.drawn_classes.get(symbol.name, symbol.module)
        if symbol and symbol.is_class and _is_raised(symbol, span, sentence):
            bases = re.findall(
                rf"`{re.escape(span)}`[ ,(][^`.]*(?:sub|inherit|deriv)[^`]*`(\w+)`", sentence.text
            )
            symbol.base = next((b for b in bases if hasattr(builtins, b)), symbol.base or "Exception")
        return symbol

    def _resolve(self, dotted: str, sentence: Sentence, modules: list[str], is_stated: bool) -> Symbol | None:
        holder, _, name = dotted.rpartition(".")
        is_class = bool(CLASS_NAME.fullmatch(name))
        if holder:
            return self._qualified(holder, name) if is_stated or is_class else None
        if known := self._known(name):
            known.module = known.module or (modules[0] if modules and known.is_class else "")
            return known
        is_introduced = sentence.text.startswith(f"`{name}(")
        if hasattr(builtins, name) and (is_class or not is_introduced):
            return None
        if is_class and (
            is_stated or modules or name in self._inventory.drawn_classes or _looks_like_class(name, sentence)
        ):
            return self._symbols.declare(
                name, modules[0] if modules else "" if RAISING.search(sentence.text) else self._module
            )
        if not is_stated or not (is_introduced or modules or self._subject is None):
            return None
        if self._class:
            return self._symbols.declare(f"{self._class.name}.{name}", "")
        is_in_passing = (
            f"`{name}()`" in sentence.text and not modules and (sentence.is_label or not is_introduced)
        )
        return None if is_in_passing and name in self._methods else self._symbols.declare(name, self._module)

    def _known(self, name: str) -> Symbol | None:
        methods = [symbol for symbol in self._symbols.called(name) if symbol.owner]
        own = [method for method in methods if self._class and method.owner == self._class.name]
        return next(iter(own), None) or self._symbols.find(name) or next(iter(methods), None)

    def _qualified(self, holder: str, name: str) -> Symbol | None:
        if method := self._inventory.method(holder, name):
            return method
        if not self._layout.holds(holder):
            return None
        self._inventory.modules[holder] = None
        symbol = self._symbols.declare(name, holder)
        if not symbol.is_class:
            self._module, self._class = holder, None
        return symbol


def _is_raised(symbol: Symbol, span: str, sentence: Sentence) -> bool:
    words_before = sentence.text.partition(f"`{span}`")[0].split()[-3:]
    is_named_so = symbol.name.endswith(("Error", "Exception")) or symbol.module.endswith(ERROR_MODULES)
    is_passive = re.search(
        rf"`{re.escape(span)}` \w+ ({RAISING.pattern.removeprefix('(?i)')})", sentence.text
    )
    return is_named_so or bool(is_passive) or any(map(RAISING.search, words_before))


def _looks_like_class(name: str, sentence: Sentence) -> bool:
    is_called_one = re.search(rf"class `{name}`|`{name}`,? (is )?(an? )?\w*[Cc]lass", sentence.text)
    return bool(is_called_one) or f"`{name}(" in sentence.text or _is_raised(Symbol(name), name, sentence)
