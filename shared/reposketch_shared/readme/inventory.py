"""The modules, functions and classes that a README's code shows: in drawings and examples."""

import re
import sys
from functools import cached_property

from reposketch_shared.code.modules import Import, module_name
from reposketch_shared.readme.layout import Layout, is_importable
from reposketch_shared.readme.sentences import signature
from reposketch_shared.readme.symbols import CLASS_NAME, Symbol, Symbols
from reposketch_shared.readme.usage import Usage
from reposketch_shared.readme.wording import is_error_name

USUAL_OBJECTS = ("logger", "app")
"""`from shop import logger` gives an object, where `from shop import prices` gives a module."""


class Inventory:
    """Starts with what the code shows. The prose adds to it before `complete` is called."""

    def __init__(self, layout: Layout, usage: Usage) -> None:
        self.symbols = Symbols()
        self.modules = dict.fromkeys(module_name(path) for path in layout.notes if is_importable(path))
        self.drawn_classes: dict[str, str] = {}
        """The module of each class that a drawing lists beside its file."""
        self.objects: list[str] = []
        self.usual_calls = {*usage.calls, *dir(str), *dir(list), *dir(dict), *dir(set)}
        """Names that may be a function's, even if an example also calls them on an object."""
        self._layout = layout
        self._usage = usage
        self._imports = dict.fromkeys(usage.imports)
        self._members: set[str] = set()
        """The imported names that are no modules."""
        imported = {name for each in usage.imports for name in (each.module, each.name)}
        self._locals = (usage.parameters | usage.variables) - imported - {*layout.packages}
        self._read_drawing()
        self._read_imports()

    @cached_property
    def readers_classes(self) -> set[str]:
        """The classes that examples derive from the project's, or define and use beside what they import."""
        ours = {*self._members, *self._layout.packages}
        derived = {name for name, bases in self._usage.bases.items() if not ours.isdisjoint(bases)}
        return derived | (self._usage.tried_classes - ours if self._members else set())

    @cached_property
    def unplaced_methods(self) -> set[str]:
        """What examples call on an object of no known class."""
        used = (dotted.rpartition(".") for dotted in self._usage.calls)
        modules = {*sys.stdlib_module_names, *(name.rpartition(".")[2] for name in self.modules)}
        return {name for holder, _, name in used if holder and holder.rpartition(".")[2] not in modules}

    def may_be_module(self, holder: str) -> bool:
        """After `from shop import shop`, `shop.open()` is not the package's. `shop.RATES` is a constant."""
        is_called = "." in holder and holder in self._usage.calls
        is_other = is_called or holder in self._members or re.search(r"\.[A-Z_]+\b|[(\[]", holder)
        return self._layout.holds(holder) and not is_other

    def method(self, holder: str, name: str) -> Symbol | None:
        """If the holder is one of the project's classes, or a variable with an instance of one."""
        module, _, last = holder.rpartition(".")
        owner = self._usage.instances.get(last, last)
        if not CLASS_NAME.fullmatch(owner) or not (self._layout.holds(module) or self.symbols.find(owner)):
            return None
        self.symbols.declare(owner, module)
        return self.symbols.declare(f"{owner}.{name}", "")

    def complete(self) -> None:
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
        for imported in filter(lambda imported: self._layout.holds(imported.module), self._imports):
            name, inner = imported.name, f"{imported.module}.{imported.name}"
            # What is called is neither a module nor a variable.
            may_be_other = name.islower() and name not in self._usage.calls
            is_holder = may_be_other and name in self._usage.holders
            is_object = name in self._usage.variables or name in (*USUAL_OBJECTS, *self._layout.packages)
            if inner in self.modules or (is_holder and not is_object):
                self.modules[inner] = None
            elif name.isidentifier() and (not name.isupper() or name in self._usage.calls):
                if is_holder or (may_be_other and name in self._usage.variables):
                    self.objects.append(name)
                else:
                    self.symbols.declare(name, imported.module)
                self._members.add(name)
            self.modules[imported.module] = None
        for dotted, calls in self._usage.calls.items():
            if symbol := self._called(dotted):
                symbol.calls += calls
                symbol.is_class |= symbol.name.isupper()

    def _called(self, dotted: str) -> Symbol | None:
        holder, _, name = dotted.rpartition(".")
        if not holder:
            return self.symbols.find(name)
        if (owner := self.symbols.find(holder)) and owner.is_class:
            return self.symbols.declare(dotted, "")
        if "." in holder and holder in self._locals and self._layout.holds(holder):
            self.objects.append(holder)  # After `len(shop.prices)`, `shop.prices.get()` is a method.
        if holder in self._members or holder in self._locals:
            return None
        if Import(holder) in self._imports and not self._layout.holds(holder):
            return None  # `torch.zeros` is not in our own `shop.torch`.
        if self._layout.holds(holder) and re.fullmatch(rf"(\w+\.)+{CLASS_NAME.pattern}", holder):
            return self.method(holder, name)
        module = next((known for known in self.modules if f".{known}".endswith(f".{holder}")), holder)
        return self.symbols.declare(name, module) if self.may_be_module(module) else None

    def _complete(self, symbol: Symbol) -> None:
        if owner := self.symbols.find(symbol.owner):
            symbol.module = owner.module
        for path, note in self._layout.notes.items() if not symbol.module else ():
            if not symbol.module and symbol.name in note.split() and not path.endswith("__init__.py"):
                symbol.module = module_name(path)
        shown = [
            name.partition(".")[2] for name in self._usage.attributes if name.startswith(f"{symbol.name}.")
        ]
        if symbol.is_class and is_error_name(symbol.name):
            symbol.base = symbol.base or "Exception"
        if symbol.parameters == "" and any(call.args or call.keywords for call in symbol.calls):
            symbol.parameters = None  # `clean()` only marks the name as a function's.
        symbol.attributes = list(dict.fromkeys(symbol.attributes + shown))
