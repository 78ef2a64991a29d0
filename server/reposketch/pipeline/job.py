"""What every step of a build works with."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property

from reposketch.pipeline.ablations import Ablation
from reposketch.pipeline.asking import Asker
from reposketch.pipeline.inspection import Inspector
from reposketch.pipeline.options import Options
from reposketch.project.project import Project
from reposketch_shared.code.calls import Neighbours
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.modules import Import, is_python
from reposketch_shared.code.sketches import marked_sketch
from reposketch_shared.documented.files import DocumentedSketcher
from reposketch_shared.events import Emit
from reposketch_shared.order import import_graph, without_cycles
from reposketch_shared.prompts.excerpts import Excerpts, overview, readme_section
from reposketch_shared.prompts.sections import (
    Rank,
    Section,
    file_section,
    imported_sections,
    paragraph,
    tree_section,
)
from reposketch_shared.requirements import Requirements
from reposketch_shared.tree import Tree

Files = dict[str, str]

# Other files in the folder reach a prompt only if the README names them: they may hold data or secrets.
SCHEMA_SUFFIXES = (".sql", ".proto", ".graphql", ".xsd", ".schema.json")


@dataclass
class Job:
    project: Project
    requirements: Requirements
    options: Options
    asker: Asker
    inspector: Inspector
    emit: Emit
    tree: Tree = field(default_factory=dict)
    """The repository sketch, joined by the files that are already there."""
    instructions: dict[FunctionId, str] = field(default_factory=dict)
    """What the user has asked of single functions or files, for this build only."""
    frozen: set[str] = field(default_factory=set)
    """Files that no repair may touch, such as the test that a fix must pass."""
    _drawn: tuple[Tree, list[Section]] = field(default_factory=lambda: ({}, []), init=False)

    async def is_scaffolded(self) -> bool:
        """Whether the design is computed around the model's replies. Otherwise it is the model's own."""
        return Ablation.NO_SCAFFOLD not in self.options.ablations and await self.asker.is_steered()

    async def held_to(self, grammar: str) -> str:
        return grammar if await self.asker.is_steered() else ""

    def instructed(self, path: str, names: Sequence[str] = ()) -> list[Section]:
        asked = (self.instructions.get(FunctionId(path, name)) for name in ("", *names))
        return [paragraph(text) for text in dict.fromkeys(asked) if text]

    def background(self, path: str = "", names: Sequence[str] = ()) -> list[Section]:
        """The start that prompts share: the README, the tree and the user's own schemas."""
        return [self.readme_section(path, names), *self._tree_sections(), *self._given_files()]

    def readme_section(self, path: str = "", names: Sequence[str] = ()) -> Section:
        """If it cannot be whole, it keeps the parts about this file and these functions."""
        readme = self.requirements.readme

        def excerpt(window: int) -> list[Section]:
            return self.excerpts().of_file(path, names, window) if path else overview(readme, names)

        return readme_section(readme, excerpt, self.options.language)

    def has_shown_readme(self, path: str) -> bool:
        """Whether a request for this file held all of it."""
        return self.asker.has_shown(self.readme_section().text, path)

    def excerpts(self) -> Excerpts:
        found = {path: self.project.summary(path).functions for path in self.project.files if is_python(path)}
        signatures = {path: {name: f.signature for name, f in each.items()} for path, each in found.items()}
        return Excerpts(self.requirements, self.tree, signatures)

    @cached_property
    def describes(self) -> Callable[[str], bool]:
        """Whether the README says enough of a file to compute its sketch."""
        return cache(DocumentedSketcher(self.requirements).describes)

    @cached_property
    def documented(self) -> Callable[[str, tuple[Import, ...]], str]:
        """The sketch that the README gives a file with these imports."""
        return cache(DocumentedSketcher(self.requirements).file)

    @cached_property
    def named_tree(self) -> Tree:
        """The files that the README names, with the imports that it implies."""
        return self.requirements.facts.tree()

    @property
    def shows_notes(self) -> bool:
        return Ablation.NO_IMPORTS not in self.options.ablations and self.options.language == "Python"

    @property
    def nests_tree(self) -> bool:
        return Ablation.NO_TREE_FORMAT in self.options.ablations

    def sketching_order(self) -> dict[str, list[str]]:
        """The Python files, each with those that must be sketched before it."""
        graph = import_graph(self.tree)
        return without_cycles(graph) if self.options.is_ordered else {path: [] for path in graph}

    def marked(self, source: str, names: Sequence[str]) -> str:
        """The file as a request for these bodies shows it."""
        return marked_sketch(source, () if Ablation.NO_TODO in self.options.ablations else names)

    def imports_of(self, path: str, files: Files) -> list[Section]:
        is_sketched = path in files
        fills_blind = is_sketched and Ablation.NO_RELEVANT_SKETCHES in self.options.ablations
        if fills_blind or not (is_sketched or self.options.is_ordered):
            return []
        return imported_sections(Neighbours(files).outlines(path, self.tree.get(path, ())))

    def _tree_sections(self) -> list[Section]:
        if self._drawn[0] != self.tree:
            tree = dict(self.tree)
            section = tree_section(tree, notes=self.shows_notes, nested=self.nests_tree)
            self._drawn = tree, [section] if tree.keys() - {self.project.readme_path} else []
        return self._drawn[1]

    def _given_files(self) -> list[Section]:
        readme_path = self.project.readme_path
        return [
            file_section(path, text, Rank.BACKGROUND)
            for path, text in self.project.files.items()
            if not is_python(path) and path != readme_path and not self.project.owns_file(path)
            if path.endswith(SCHEMA_SUFFIXES) or (path in self.requirements.facts.paths and "." in path[1:])
        ]
