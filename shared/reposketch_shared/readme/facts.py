"""The facts that a README states. They are requirements: the tree and the sketches must hold them."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, dropwhile, pairwise

from reposketch_shared.code.modules import Import, module_name, module_paths
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.inventory import Inventory
from reposketch_shared.readme.layout import Layout, find_layout, is_importable
from reposketch_shared.readme.programs import Command
from reposketch_shared.readme.scope import Scope
from reposketch_shared.readme.sentences import SPAN, Sentence, sentences, signature
from reposketch_shared.readme.symbol_reader import SymbolReader
from reposketch_shared.readme.symbols import Symbol
from reposketch_shared.readme.usage import find_usage
from reposketch_shared.readme.vocabulary import STDERR
from reposketch_shared.tree import Tree

LIKELY_IMPORTS = 4


@dataclass(frozen=True)
class Facts:
    packages: tuple[str, ...]
    paths: tuple[str, ...]
    symbols: tuple[Symbol, ...]
    commands: dict[Command, tuple[Sentence, ...]]
    """Each with the sentences that describe it."""
    exports: tuple[Import, ...]
    """Names that are offered by another module than the one that defines them."""
    general: tuple[Sentence, ...]
    """What is said of the project as a whole."""
    contents: dict[str, str]
    """The text of each of the project's own files that the README shows."""
    objects: tuple[str, ...]
    """What examples import that is no module, function or class, and that a model thus has to design."""

    @property
    def programs(self) -> set[str]:
        """What a command line can start with to call the project."""
        scripts = (command.script for command in self.commands if command.script)
        return {*self.packages, *scripts, *self.command_paths}

    @property
    def command_paths(self) -> set[str]:
        return {command.path for command in self.commands}

    @property
    def lays_out_project(self) -> bool:
        """Whether the README describes the code closely enough that no model has to design it."""
        described = [symbol for symbol in self.symbols if symbol.sentences or symbol.base or symbol.calls]
        is_placed = all(symbol.module for symbol in described) and not self.objects
        return is_placed and any(symbol.is_explained for symbol in described)

    def symbols_in(self, path: str) -> list[Symbol]:
        return self._by_module.get(module_name(path), [])

    def command_at(self, path: str) -> Command | None:
        return next((command for command in self.commands if command.path == path), None)

    def named_in(self, text: str) -> list[Symbol]:
        """The symbols that a text names in code spans."""
        names = [(stated.name if (stated := signature(s)) else s) for s in SPAN.findall(text)]
        short = {name.rpartition(".")[2] for name in names}
        return [symbol for symbol in self.symbols if symbol.short_name in short]

    def tree(self) -> Tree:
        return {path: self._imports(path) for path in self.paths}

    def _imports(self, path: str) -> tuple[Import, ...]:
        here = module_name(path)
        if self.command_at(path):
            used = list(self.symbols)
        else:
            text = " ".join(s.text for symbol in self.symbols_in(path) for s in symbol.sentences)
            used = self.named_in(text) + self._described_before(path)[-LIKELY_IMPORTS:]
        offered = {export.name for export in self.exports if export.module == here}
        used += [symbol for symbol in self.symbols if symbol.name in offered]
        own = {symbol.name for symbol in self.symbols_in(path)}
        foreign = [s for s in used if s.module not in ("", here) and not s.owner and s.name not in own]
        return tuple(sorted({Import(symbol.module, symbol.name) for symbol in foreign}))

    def _described_before(self, path: str) -> list[Symbol]:
        """Later functions tend to build on earlier ones, whether or not the README says so."""
        start = min((symbol.place for symbol in self.symbols_in(path) if symbol.sentences), default=(0, 0))
        return [symbol for symbol, place in self._places.items() if place < start]

    @cached_property
    def _by_module(self) -> dict[str, list[Symbol]]:
        found = defaultdict[str, list[Symbol]](list)
        for symbol in self.symbols:
            found[symbol.module].append(symbol)
        return found

    @cached_property
    def _places(self) -> dict[Symbol, tuple[int, int]]:
        return {s: s.place for s in self.symbols if s.sentences and not s.is_class and not s.owner}


def find_facts(readme: Readme) -> Facts:
    usage = find_usage(readme.blocks)
    layout = find_layout(readme, usage)
    inventory = Inventory(layout, usage)
    reader = SymbolReader(Scope(readme, layout, inventory))
    reader.read(readme)
    inventory.complete()
    symbols = inventory.symbols.all
    _place_homeless(symbols, layout)
    commands = _described(layout.commands, readme, symbols, set(reader.unclaimed))
    noted = [
        Import(module_name(p), word.strip(",")) for p, note in layout.notes.items() for word in note.split()
    ]
    exports = [
        offered
        for offered in dict.fromkeys(usage.imports + noted)
        if (symbol := inventory.symbols.find(offered.name, offered.module))
        and symbol.module.startswith(f"{offered.module}.")
    ]
    modules = [*inventory.modules, *(symbol.module for symbol in symbols if symbol.module)]
    paths = _paths(modules, layout)
    of_commands = {sentence for said in commands.values() for sentence in said}
    general = tuple(sentence for sentence in reader.unclaimed if sentence not in of_commands)
    contents = _contents(readme, paths)
    objects = tuple(name for name in inventory.objects if not inventory.symbols.find(name))
    return Facts(layout.packages, paths, tuple(symbols), commands, tuple(exports), general, contents, objects)


def _contents(readme: Readme, paths: tuple[str, ...]) -> dict[str, str]:
    """A block that follows a sentence ending in a resource's path and a colon."""
    resources = {path for path in paths if not path.endswith(".py")}
    return {
        path: block.text + "\n"
        for before, block in pairwise(readme.blocks)
        if block.kind is Kind.CODE and before.text.endswith("`:")
        if (path := before.text[:-2].rpartition("`")[2]) in resources
    }


def _place_homeless(symbols: list[Symbol], layout: Layout) -> None:
    """A name without a stated module goes beside the first one whose description uses it."""
    users, named = defaultdict[str, list[Symbol]](list), defaultdict[str, list[Symbol]](list)
    for symbol in symbols:
        named[symbol.name].append(symbol)
        for span in {span for said in symbol.sentences for span in said.spans}:
            users[span].append(symbol)
    only_package = layout.packages[0] if len(layout.packages) == 1 else ""
    for symbol in symbols:
        neighbours = chain(named[symbol.owner], [symbol], users[symbol.name])
        symbol.module = next((other.module for other in neighbours if other.module), only_package)


def _described(
    commands: tuple[Command, ...], readme: Readme, symbols: list[Symbol], unclaimed: set[Sentence]
) -> dict[Command, tuple[Sentence, ...]]:
    """What stands beside a command's examples and describes no function, or speaks of a command."""
    if not commands:
        return {}
    said = [list(sentences(block)) if block.kind is not Kind.HEADING else [] for block in readme.blocks]
    of_all = {
        (index, place)
        for index, block in enumerate(said)
        for place, _ in dropwhile(lambda placed: not _speaks_of_a_command(placed[1].text), enumerate(block))
    }
    indexes = {block: index for index, block in enumerate(readme.blocks)}
    found = {}
    for command in commands:
        sections = {block.section for block in command.blocks}
        near = {indexes[block] + offset for block in command.blocks for offset in (-1, 0, 1, 2)}
        places = set(of_all)
        for index in (i for i in near if 0 <= i < len(said) and readme.blocks[i].section in sections):
            is_free = not any(map(signature, SPAN.findall(readme.blocks[index].text)))
            places.update((index, place) for place, s in enumerate(said[index]) if is_free or s in unclaimed)
        found[command] = tuple(said[index][place] for index, place in sorted(places))
    taken = {sentence for described in found.values() for sentence in described}
    for symbol in symbols:
        symbol.sentences = [s for s in symbol.sentences if s not in taken or any(map(signature, s.spans))]
    return found


def _speaks_of_a_command(text: str) -> bool:
    return "command" in text.lower() or "`--" in text or bool(STDERR.search(text))


def _paths(modules: list[str], layout: Layout) -> tuple[str, ...]:
    known = dict(module_paths(filter(is_importable, layout.notes)))
    source = "src/" if any(path.startswith("src/") for path in known.values()) else ""
    ours = [name for name in [*modules, *known] if layout.holds(name)]
    parents = {name.rsplit(".", depth)[0] for name in ours for depth in range(1, name.count(".") + 1)}
    packages = parents | {name for name in ours if "." not in name}
    for name in sorted({*modules, *parents}):
        stem = source + name.replace(".", "/")
        known.setdefault(name, f"{stem}/__init__.py" if name in packages else f"{stem}.py")
    return tuple(sorted({*known.values(), *layout.notes}))
