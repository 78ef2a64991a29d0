"""One round of checks: those of `verify`, the README's promises, and the user's notes in the tree."""

import asyncio
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

from cachetools import LRUCache

from reposketch.pipeline.options import Options
from reposketch.project.cache import keep, recall
from reposketch.project.project import Project
from reposketch.verify.checker import Checker
from reposketch.verify.environment import Environment
from reposketch.verify.memory import Memory
from reposketch.verify.report import Finding, Problem, Report
from reposketch.verify.sandbox import find_sandbox
from reposketch_shared.code.distributions import canonical
from reposketch_shared.code.functions import parses
from reposketch_shared.code.modules import imported_path, module_paths
from reposketch_shared.code.units import unit_hashes
from reposketch_shared.errors import BadInput, RepoSketchError
from reposketch_shared.events import Emit, Notice
from reposketch_shared.promises import broken_promises
from reposketch_shared.requirements import Requirements
from reposketch_shared.tree import TREE_PATH, parse_tree, project_imports

KEPT_REPORTS = 1_000
CHECKS = "checks"


class Inspector:
    def __init__(self, project: Project, requirements: Requirements, options: Options) -> None:
        self.environment = Environment(project.workspace.root)
        self.unavailable: set[str] = set()
        """Packages that the user agreed to, and that could not be installed."""
        self._project = project
        self._requirements = requirements
        self._options = options
        self._reports = LRUCache[tuple[int, bool], Report](KEPT_REPORTS)

    async def report(self, files: Mapping[str, str], *, examples_only: bool = False) -> Report:
        """`examples_only` is the quick round that tries a candidate."""
        key = hash(frozenset(files.items())), examples_only  # A string keeps its hash, so no text is read.
        if (report := self._reports.get(key)) is None:
            report = self._reports[key] = await asyncio.to_thread(self._check, dict(files), examples_only)
        return report

    async def install(self, emit: Emit) -> None:
        """The packages that the user has agreed to."""
        for name in self._options.install if self._options.run else ():
            if canonical(name) not in self.environment.installed():
                emit(Notice(f"Installing {name} into the project's own environment."))
                try:
                    await asyncio.to_thread(self.environment.install, [name])
                except BadInput:
                    raise
                except RepoSketchError as error:
                    self.unavailable.add(canonical(name))
                    emit(Notice(str(error)))

    @cached_property
    def checker(self) -> Checker:
        sandbox = find_sandbox(self._options.allow_unconfined) if self._options.run else None
        return Checker(
            self._requirements.readme, self._requirements.examples, sandbox, self.environment, self.memory
        )

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.environment, recall(CHECKS, self._project.workspace.root))

    def save_memory(self) -> None:
        if text := self.memory.to_store():
            keep(CHECKS, self._project.workspace.root, text)

    def _check(self, files: dict[str, str], examples_only: bool) -> Report:
        full = not examples_only
        report = self.checker.check(
            files, self._project.assets, static=full, run=self._options.run, tests=full, imports=full
        )
        if examples_only:
            return report
        promised = [
            Finding(Problem.BROKEN_PROMISE, broken.path, 1, broken.message, broken.name)
            for broken in broken_promises(self._requirements, files)
        ]
        return replace(report, findings=(*report.findings, *promised, *self._mismatches(files)))

    def _mismatches(self, files: dict[str, str]) -> Iterator[Finding]:
        """Notes that the user has typed are requirements. A build keeps the others up to date."""
        sketch, modules = self._project.sketch or "", module_paths(files)
        for path, notes in parse_tree(sketch).tree.items():
            record = self._project.unit(TREE_PATH, path)
            is_typed = not record or record.hash != unit_hashes(TREE_PATH, sketch)[path]
            if is_typed and notes and path in files and parses(files[path]):
                reached = {imported_path(imported, modules) for imported in project_imports(files, path)}
                for note in notes:
                    if imported_path(note, modules) not in {None, path, *reached}:
                        message = f"The repository sketch says `{note}`, and the file does not import it"
                        yield Finding(Problem.TREE_MISMATCH, path, 1, message, str(note))
