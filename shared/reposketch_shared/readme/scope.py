"""What a name in a README stands for, given the module and the class that were last introduced."""

import builtins
import re

from reposketch_shared.code.modules import module_name
from reposketch_shared.readme import wording
from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.inventory import Inventory
from reposketch_shared.readme.layout import Layout
from reposketch_shared.readme.listings import Listings
from reposketch_shared.readme.sentences import Sentence, Signature, heading_name, signature
from reposketch_shared.readme.symbols import CLASS_NAME, Symbol
from reposketch_shared.readme.vocabulary import ERROR_MODULES, RAISING

FILE_SUFFIX = re.compile(
    r"py[cid]?|jsonl?|toml|txt|ini|cfg|ya?ml|db|log|exe|pot?|csv|md|rst|html|xml|sqlite3?"
)
CLASS_HEADING = re.compile(r"(?:[Cc]lass )?`?(?:\w+\.)*(\w+)(?:\(.*\))?`?(?: [Cc]lass)?")
DOTTED = re.compile(r"[a-z_]\w*(\.[a-z_]\w*)+")
NAME = re.compile(r"[^\W\d][\w.]*")


class Scope:
    def __init__(self, readme: Readme, layout: Layout, inventory: Inventory) -> None:
        self.owner: Symbol | None = None
        """The class that a new function is a method of."""
        self._heading_class: Symbol | None = None
        self._module = ""
        self._section: tuple[str, ...] = ()
        """Where the module was introduced. It lasts to the end of that section."""
        self._layout = layout
        self._inventory = inventory
        self._symbols = inventory.symbols
        self._listings = Listings(readme, inventory.symbols)

    def enter(self, block: Block) -> None:
        if block.kind is Kind.HEADING:
            self._heading_class = self._class_over(block)
            self.owner = self._heading_class or (self.owner if _lists_methods(block.section[:-1]) else None)
            if block.section[: len(self._section)] != self._section:
                self._module = ""
        made = {*re.findall(r"\b([A-Z]\w*)\(", block.text)} if block.kind is Kind.CODE else ()
        if made and (shown := [s for s in self._symbols.all if s.name in made and s.is_class and s.calls]):
            self.owner = shown[-1]
        if block.is_python:
            module = self._module if _names(block, self._module) else ""
            self.owner = self._listings.read(block, module, self.owner)

    def turn_to(self, subject: Symbol, sentence: Sentence) -> None:
        if subject.is_class:
            self.owner = subject
        elif subject.owner and not self._heading_class and _lists_methods(sentence.block.section):
            self.owner = self._symbols.find(subject.owner)

    def modules_in(self, sentence: Sentence) -> list[str]:
        """`shop.tax` may as well be a function, so it is required only if called a module or given a name."""
        found = {span: module for span in sentence.spans if (module := self._module_in(span, sentence))}
        for span, module in found.items():
            if wording.is_called_a_module(span, sentence):
                self._inventory.modules[module] = None
        modules = list(found.values())
        if modules and not RAISING.search(sentence.text):
            self._open(modules[0], sentence)
        return modules

    def symbol_in(
        self, span: str, sentence: Sentence, modules: list[str], has_subject: bool
    ) -> Symbol | None:
        stated = signature(span)
        dotted = stated.name if stated else span
        if not NAME.fullmatch(dotted) or span in modules:
            return None
        holder, _, name = dotted.rpartition(".")
        is_class = bool(CLASS_NAME.fullmatch(name))
        if holder:
            symbol = self._qualified(holder, name, sentence) if stated or is_class else None
        elif symbol := self._known(name, is_introduced=sentence.opens_with(span)):
            symbol.module = symbol.module or (modules[0] if modules and is_class else "")
        elif is_class:
            symbol = self._new_class(name, span, sentence, modules)
        elif stated and (modules or self._is_presented(stated, span, sentence, has_subject)):
            symbol = self._new_function(stated, span, sentence)
        if symbol:
            self._describe(symbol, span, sentence)
        return symbol

    def _open(self, module: str, sentence: Sentence) -> None:
        self._module, self._section, self.owner = module, sentence.block.section, None

    def _class_over(self, block: Block) -> Symbol | None:
        """The class that a heading above the block is named after, as in "The Cart class", "Methods"."""
        for heading in reversed(block.section[1:]):
            named = CLASS_HEADING.fullmatch(heading_name(heading).removeprefix("The "))
            if named and (symbol := self._symbols.find(named[1])) and symbol.is_class and not symbol.base:
                return symbol
        return None

    def _module_in(self, span: str, sentence: Sentence) -> str:
        if span in self._layout.loose_files:
            module = module_name(span)
            return next((known for known in self._inventory.modules if known.endswith(f".{module}")), module)
        if span in self._layout.notes:
            is_ours = self._layout.holds(module_name(span)) or not self._layout.packages
            return module_name(span) if span.endswith(".py") and is_ours else ""
        if not DOTTED.fullmatch(span) or not self._layout.holds(span):
            return ""
        holder, _, name = span.rpartition(".")
        is_file = FILE_SUFFIX.fullmatch(name) or f"{holder}.py" in self._layout.notes
        is_member = self._symbols.find(name) or wording.is_called_a_member(span, sentence)
        return "" if is_file or is_member else span

    def _known(self, name: str, is_introduced: bool) -> Symbol | None:
        methods = [symbol for symbol in self._symbols.called(name) if symbol.owner]
        own = [method for method in methods if self.owner and method.owner == self.owner.name]
        # Two classes may each have a method of that name.
        others = [] if is_introduced and self._heading_class else methods
        return next(iter(own), None) or self._symbols.find(name) or next(iter(others), None)

    def _qualified(self, holder: str, name: str, sentence: Sentence) -> Symbol | None:
        if method := self._inventory.method(holder, name):
            return method
        if not self._inventory.may_be_module(holder):
            return None
        self._inventory.modules[holder] = None
        symbol = self._symbols.declare(name, holder)
        if not symbol.is_class:
            self._open(holder, sentence)
        return symbol

    def _new_class(self, name: str, span: str, sentence: Sentence, modules: list[str]) -> Symbol | None:
        if hasattr(builtins, name) or (
            name in self._inventory.readers_classes and not sentence.opens_with(span)
        ):
            return None
        is_shown_as_one = name != span or modules or name in self._inventory.drawn_classes
        if not is_shown_as_one and not wording.is_called_a_class(name, sentence):
            return None
        home = "" if RAISING.search(sentence.text) else self._module
        return self._symbols.declare(name, modules[0] if modules else home)

    def _is_presented(self, stated: Signature, span: str, sentence: Sentence, has_subject: bool) -> bool:
        """Whether a sentence that names no module is about a new function, and does not just mention one."""
        is_method = stated.name in self._inventory.unplaced_methods
        is_method |= span.endswith("()") and not self.owner and "methods" in sentence.text
        if sentence.opens_with(span) and (stated.parameters or not sentence.is_aside):
            may_be_both = stated.parameters and (self._module or stated.name in self._inventory.usual_calls)
            return bool(self.owner or may_be_both) or not is_method
        is_at_home = _names(sentence.block, self.owner.name if self.owner else self._module)
        is_offered = wording.is_offered(span, sentence, has_class=bool(self.owner), is_at_home=is_at_home)
        return is_offered and not has_subject and not is_method

    def _new_function(self, stated: Signature, span: str, sentence: Sentence) -> Symbol | None:
        name = stated.name
        is_on_owner = self.owner and stated.required and self.owner.name.lower().endswith(stated.parameters)
        is_builtin = hasattr(builtins, name) and (is_on_owner or not sentence.opens_with(span))
        if is_builtin or name in self._listings.inner or wording.is_callback(name, span, sentence):
            return None
        if self.owner:
            return self._symbols.declare(f"{self.owner.name}.{name}", "")
        return None if stated.is_method or name.endswith("__") else self._symbols.declare(name, self._module)

    def _describe(self, symbol: Symbol, span: str, sentence: Sentence) -> None:
        if stated := signature(span):
            # "Then `open(early=True)` will" shows a call, and not the default.
            is_call = symbol.calls and re.match(r"\w+=", stated.parameters) and not sentence.opens_with(span)
            if not is_call and (symbol.parameters is None or len(stated.parameters) > len(symbol.parameters)):
                symbol.parameters, symbol.returns = stated.parameters, stated.returns
            symbol.is_async |= stated.is_async
        if not symbol.owner:
            symbol.module = self._inventory.drawn_classes.get(symbol.name, symbol.module)
        is_error = wording.is_error_name(symbol.name) or symbol.module.endswith(ERROR_MODULES)
        if symbol.is_class and (is_error or wording.is_raised(span, sentence)):
            symbol.base = wording.stated_base(span, sentence) or symbol.base or "Exception"


def _lists_methods(section: tuple[str, ...]) -> bool:
    return any("methods" in heading.lower() for heading in section[1:])


def _names(block: Block, name: str) -> bool:
    """Whether the block or a heading above it names a module or a class."""
    return bool(name) and any(f"{name}`" in text or text == name for text in (block.text, *block.section[1:]))
