"""The facts that a README states. They are requirements: the tree and the sketches must hold them."""

from dataclasses import dataclass
from itertools import pairwise

from reposketch_shared.code.modules import Import, module_name, module_paths
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.layout import Command, Layout, find_layout, is_importable
from reposketch_shared.readme.sentences import SPAN, Sentence, sentences, signature
from reposketch_shared.readme.symbols import Symbol, SymbolReader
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
        return any(symbol.sentences for symbol in described) and all(s.module for s in described)

    def symbols_in(self, path: str) -> list[Symbol]:
        return [symbol for symbol in self.symbols if symbol.module == module_name(path)]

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
        used += [s for s in self.symbols if Import(here, s.name) in self.exports]
        own = {symbol.name for symbol in self.symbols_in(path)}
        foreign = [s for s in used if s.module not in ("", here) and not s.owner and s.name not in own]
        return tuple(sorted({Import(symbol.module, symbol.name) for symbol in foreign}))

    def _described_before(self, path: str) -> list[Symbol]:
        """Later functions tend to build on earlier ones, whether or not the README says so."""
        start = min((symbol.place for symbol in self.symbols_in(path) if symbol.sentences), default=(0, 0))
        functions = [s for s in self.symbols if s.sentences and not s.is_class and not s.owner]
        return [symbol for symbol in functions if symbol.place < start]


def find_facts(readme: Readme) -> Facts:
    usage = find_usage(readme.blocks)
    layout = find_layout(readme, usage)
    reader = SymbolReader(layout, usage)
    reader.read(readme)
    _place_homeless(reader.symbols, layout)
    commands = {command: _describe(command, readme, reader) for command in layout.commands}
    noted = [
        Import(module_name(p), word.strip(",")) for p, note in layout.notes.items() for word in note.split()
    ]
    exports = [
        offered
        for offered in dict.fromkeys(usage.imports + noted)
        if (symbol := reader.find(offered.name, offered.module))
        and symbol.module.startswith(f"{offered.module}.")
    ]
    modules = [*reader.modules, *(symbol.module for symbol in reader.symbols if symbol.module)]
    paths = _paths(modules, layout)
    general = tuple(s for s in reader.unclaimed if not any(s in said for said in commands.values()))
    contents = _contents(readme, paths)
    return Facts(layout.packages, paths, tuple(reader.symbols), commands, tuple(exports), general, contents)


def _contents(readme: Readme, paths: tuple[str, ...]) -> dict[str, str]:
    """A block that follows a sentence ending in a resource's path and a colon."""
    return {
        path: block.text + "\n"
        for before, block in pairwise(readme.blocks)
        for path in paths
        if block.kind is Kind.CODE and before.text.endswith(f"`{path}`:") and not path.endswith(".py")
    }


def _place_homeless(symbols: list[Symbol], layout: Layout) -> None:
    """A name without a stated module goes beside the first one whose description uses it."""
    for symbol in symbols:
        users = (s.module for s in symbols if any(symbol.name in said.spans for said in s.sentences))
        owners = (s.module for s in symbols if s.name == symbol.owner)
        only_package = layout.packages if len(layout.packages) == 1 else ()
        symbol.module = next(filter(None, [*owners, symbol.module, *users, *only_package]), "")


def _describe(command: Command, readme: Readme, reader: SymbolReader) -> tuple[Sentence, ...]:
    """What stands beside the command's examples and describes no function, or speaks of a command."""
    sections = {block.section for block in command.blocks}
    starts = [index for index, block in enumerate(readme.blocks) if block in command.blocks]
    beside = [block for index in starts for block in readme.blocks[max(index - 1, 0) : index + 3]]
    found = []
    for block in readme.blocks:
        is_near = block in beside and block.section in sections and block.kind is not Kind.HEADING
        is_about_it = False
        for sentence in sentences(block):
            is_about_it = is_about_it or "command" in sentence.text.lower() or "`--" in sentence.text
            is_about_it = is_about_it or bool(STDERR.search(sentence.text))
            is_free = sentence in reader.unclaimed or not any(signature(s) for s in SPAN.findall(block.text))
            if block.kind is not Kind.HEADING and (is_about_it or (is_near and is_free)):
                found.append(sentence)
    for symbol in reader.symbols:
        symbol.sentences = [s for s in symbol.sentences if s not in found or any(map(signature, s.spans))]
    return tuple(found)


def _paths(modules: list[str], layout: Layout) -> tuple[str, ...]:
    known = module_paths(filter(is_importable, layout.notes))
    source = "src/" if any(path.startswith("src/") for path in known.values()) else ""
    parents = {
        name.rsplit(".", depth)[0] for name in [*modules, *known] for depth in range(1, name.count(".") + 1)
    }
    packages = parents | {name for name in modules if "." not in name}
    for name in sorted({*modules, *parents}):
        stem = source + name.replace(".", "/")
        known.setdefault(name, f"{stem}/__init__.py" if name in packages else f"{stem}.py")
    return tuple(sorted({*known.values(), *layout.notes}))
