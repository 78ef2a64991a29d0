"""The modules, functions and classes that a README's code shows: in drawings, examples and listings."""

import re

from reposketch_shared.code.modules import Import, module_name
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.layout import Layout, is_importable
from reposketch_shared.readme.listings import listed_signatures
from reposketch_shared.readme.sentences import signature
from reposketch_shared.readme.symbols import CLASS_NAME, Symbol, Symbols
from reposketch_shared.readme.usage import Usage


class Inventory:
    """Starts with what the code shows. The prose adds to it before `complete` is called."""

    def __init__(self, layout: Layout, usage: Usage) -> None:
        self.symbols = Symbols()
        self.modules = dict.fromkeys(module_name(path) for path in layout.notes if is_importable(path))
        self.drawn_classes: dict[str, str] = {}
        """The module of each class that a drawing lists beside its file."""
        self._layout = layout
        self._usage = usage
        self._imports = dict.fromkeys(usage.imports)
        self._read_drawing()
        self._read_imports()

    def method(self, holder: str, name: str) -> Symbol | None:
        """If the holder is one of the project's classes, or a variable with an instance of one."""
        module, _, last = holder.rpartition(".")
        owner = self._usage.instances.get(last, last)
        if not CLASS_NAME.fullmatch(owner) or not (self._layout.holds(module) or self.symbols.find(owner)):
            return None
        self.symbols.declare(owner, module)
        return self.symbols.declare(f"{owner}.{name}", "")

    def complete(self, readme: Readme) -> None:
        self._read_listings(readme)
        for symbol in self.symbols.all:
            self._complete(symbol)

    def _read_drawing(self) -> None:
        """A remark beside a file may list what it defines."""
        for path, note in self._layout.notes.items():
            if path.endswith(".py") and not path.endswith(("__init__.py", "__main__.py")):
                for stated in filter(None, map(signature, re.findall(r"\w+\([^()]*\)", note))):
                    self.symbols.declare(stated.name, module_name(path)).parameters = stated.parameters
                if re.fullmatch(rf"(class )?{CLASS_NAME.pattern}((,| and) {CLASS_NAME.pattern})*", note):
                    for name in CLASS_NAME.findall(note):
                        self.drawn_classes[name] = module_name(path)

    def _read_imports(self) -> None:
        holders = self._usage.holders - self._usage.calls.keys()  # A module cannot be called.
        for imported in self._imports:
            if self._layout.holds(imported.module):
                inner = f"{imported.module}.{imported.name}"
                if inner in self.modules or (imported.name in holders and imported.name.islower()):
                    self.modules[inner] = None
                elif imported.name.isidentifier() and not imported.name.isupper():
                    self.symbols.declare(imported.name, imported.module)
                self.modules[imported.module] = None
        for dotted, calls in self._usage.calls.items():
            if symbol := self._called(dotted):
                symbol.calls += calls

    def _called(self, dotted: str) -> Symbol | None:
        holder, _, name = dotted.rpartition(".")
        if not holder:
            return self.symbols.find(name)
        if (owner := self.symbols.find(holder)) and owner.is_class:
            return self.symbols.declare(dotted, "")
        if Import(holder) in self._imports and not self._layout.holds(holder):
            return None  # `torch.zeros` is not in our own `shop.torch`.
        if self._layout.holds(holder) and re.fullmatch(rf"(\w+\.)+{CLASS_NAME.pattern}", holder):
            return self.method(holder, name)
        module = next((known for known in self.modules if f".{known}".endswith(f".{holder}")), holder)
        return (
            self.symbols.declare(name, module) if self._layout.holds(module) and "(" not in module else None
        )

    def _read_listings(self, readme: Readme) -> None:
        """A listing completes a known name. Any other `def` may be the reader's own code."""
        for block, stated in listed_signatures(readme.blocks):
            owner, dot, name = stated.name.rpartition(".")
            fitting = [
                symbol
                for symbol in self.symbols.called(name)
                if symbol.name == stated.name or (dot and not owner and symbol.owner)
            ]
            if len(fitting) > 1:
                fitting = [symbol for symbol in fitting if symbol.name in " ".join(block.section)]
            if len(fitting) == 1 and not fitting[0].parameters:
                symbol = fitting[0]
                symbol.parameters, symbol.is_async = stated.parameters, stated.is_async
                symbol.returns = "" if symbol.is_class else stated.returns

    def _complete(self, symbol: Symbol) -> None:
        if owner := self.symbols.find(symbol.owner):
            symbol.module = owner.module
        for path, note in self._layout.notes.items() if not symbol.module else ():
            if not symbol.module and symbol.name in note.split() and not path.endswith("__init__.py"):
                symbol.module = module_name(path)
        shown = [
            name.partition(".")[2] for name in self._usage.attributes if name.startswith(f"{symbol.name}.")
        ]
        if symbol.parameters == "" and any(call.args or call.keywords for call in symbol.calls):
            symbol.parameters = None  # `clean()` only marks the name as a function's.
        symbol.attributes = list(dict.fromkeys(symbol.attributes + shown))
