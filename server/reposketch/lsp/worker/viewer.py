"""Works out a project's view, from its files, its lock and the last checks. It runs no code."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path

from reposketch.lsp.messages import Look
from reposketch.lsp.worker.checks import Checks, example_keys, remembered_checks
from reposketch.lsp.worker.next_step import next_step
from reposketch.pipeline.result import Verdict
from reposketch.pipeline.status import Status, status
from reposketch.project.cache import Summaries
from reposketch.project.project import Project
from reposketch.project.proposals import Proposal, waiting
from reposketch.project.readme_file import readme_among
from reposketch.project.workspace import OWN_FOLDER, Workspace
from reposketch_shared.code.functions import FunctionId, forget_parsed
from reposketch_shared.code.modules import is_python
from reposketch_shared.errors import RepoSketchError
from reposketch_shared.order import import_graph, without_cycles
from reposketch_shared.paths import PACKAGING_FILES
from reposketch_shared.protocol import project as views
from reposketch_shared.protocol.project import Mark, ProjectChange, ProjectView
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.example import ExampleKind
from reposketch_shared.requirements import Requirements, read_requirements
from reposketch_shared.states import State, worst
from reposketch_shared.tree import parse_tree

requirements_of = lru_cache(maxsize=4)(read_requirements)


class Viewer:
    def __init__(self) -> None:
        self._summaries: dict[Path, Summaries] = {}
        self._last: dict[Path, ProjectView] = {}
        self._described: dict[Path, tuple[object, ProjectView]] = {}
        """With what it was made from. Opening, saving or closing a file changes none of that."""

    async def view(self, look: Look, workspace: Callable[[Path], Workspace]) -> ProjectChange | None:
        root, view = look.root, ProjectView(root=str(look.root))
        try:
            view.readme = _readme_in(root)
            if (root / OWN_FOLDER).is_dir() or remembered_checks(Project(workspace(root))).time:
                view = await self._description(view, Project(workspace(root)))
        except (RepoSketchError, OSError) as error:
            view.error = str(error)
        view.next = next_step(view)
        forget_parsed()
        last, self._last[root] = self._last.get(root) if look.has_last else None, view
        return None if view == last else ProjectChange.between(last, view)

    async def _description(self, view: ProjectView, project: Project) -> ProjectView:
        root = project.workspace.root
        project.summaries = self._summaries.setdefault(root, project.summaries)
        await project.load()
        view.has_sketch = project.sketch is not None
        view.proposals = list(map(_proposal, await waiting(project)))
        checks, last = remembered_checks(project), self._described.get(root)
        texts = project.files, project.sketch, project.assets, project.stored_lock.version
        sources = texts, view.root, view.proposals, checks.time
        if last and last[0] == sources:
            return last[1]
        requirements = requirements_of(project.files[project.readme_path], project.readme_path)
        found = await status(project, requirements)
        if not last:  # Later ones are mostly of unsaved text, and a build keeps its own.
            project.summaries.save()
        view.files = _files(project, requirements, found, _runners(requirements, checks))
        view.passages = sorted(_passages(requirements, found), key=lambda passage: passage.line)
        view.examples = list(_examples(requirements, checks))
        view.problems, view.checked_at = checks.problems, checks.time
        self._described[root] = sources, view
        return view


def _readme_in(root: Path) -> str:
    """Without reading the project, since most folders with a README are not ours."""
    return readme_among(file.name for file in root.iterdir()) or ""


def _runners(requirements: Requirements, checks: Checks) -> dict[FunctionId, list[int]]:
    lines = defaultdict[FunctionId, list[int]](list)
    examples = list(requirements.examples)
    for key, example in zip(example_keys(examples), examples, strict=True):
        for function in checks.examples[key].executed if key in checks.examples else ():
            lines[function].append(example.line)
    return lines


@lru_cache(maxsize=4)
def _imports_in_order(sketch: str, unlisted: tuple[str, ...], readme: str) -> dict[str, list[str]]:
    """For each file, in the order of writing."""
    tree = {path: () for path in unlisted if path not in PACKAGING_FILES and not path.startswith(OWN_FOLDER)}
    listed = tree | parse_tree(sketch).tree
    graph = import_graph(listed)
    ordered = [*without_cycles(graph), *(path for path in listed if path not in graph and path != readme)]
    return {path: graph.get(path, []) for path in ordered}


def _files(
    project: Project, requirements: Requirements, found: Status, runners: dict[FunctionId, list[int]]
) -> list[views.FileView]:
    units = defaultdict[str, list[Verdict]](list)
    for unit in found.units:
        units[unit.path].append(unit)
    unlisted = (path for path in [*project.files, *units] if is_python(path) or path in project.lock.files)
    imports = _imports_in_order(project.sketch or "", tuple(dict.fromkeys(unlisted)), project.readme_path)
    files = []
    for path in imports:
        whole = next((unit for unit in units[path] if not unit.name), None)
        functions = [
            views.FunctionView(
                name=unit.name,
                state=unit.state,
                reason=unit.reason,
                is_users=unit.is_users,
                serves=unit.lines,
                run_by=runners.get(FunctionId(path, unit.name), []),
            )
            for unit in units[path]
            if unit.name
        ]
        names = [*(f.name for f in functions), *(s.name for s in requirements.facts.symbols_in(path))]
        files.append(
            views.FileView(
                path=path,
                exists=project.exists(path),
                state=worst((unit.state for unit in units[path]), State.STATIC),
                reason=whole.reason if whole else "",
                imports=imports[path],
                names=sorted({re.split(r"[.#]", name)[0] for name in names}),
                serves=whole.lines if whole else [],
                functions=functions,
            )
        )
    return files


def _passages(requirements: Requirements, found: Status) -> Iterator[views.PassageView]:
    unserved = {passage.line: passage for passage in found.unserved}
    for block in (blocks := requirements.readme.blocks):
        mark = Mark.UNSERVED if block.line in unserved else Mark.SERVED
        is_tagline = block is blocks[:2][-1] and mark is Mark.UNSERVED and blocks[0].kind is Kind.HEADING
        mark = Mark.NONE if is_tagline or block.kind in (Kind.HEADING, Kind.TABLE_HEAD) else mark
        is_new = block.line in unserved and unserved[block.line].is_new
        yield views.PassageView(line=block.line, mark=mark, text=block.text, is_new=is_new)
    for part in requirements.readme.left_out:
        yield views.PassageView(line=part.line, mark=Mark.LEFT_OUT, text=part.reason)


def _examples(requirements: Requirements, checks: Checks) -> Iterator[views.ExampleView]:
    sections = {block.id: block.section for block in requirements.readme.blocks}
    examples = list(requirements.examples)
    for key, example in zip(example_keys(examples), examples, strict=True):
        section = "".join(sections.get(example.block, ())[-1:]).replace("`", "")
        view = views.ExampleView(
            line=example.line, section=section, source=example.source, expected=example.expected
        )
        if run := checks.examples.get(key):
            view.trial, view.got, view.detail = run.trial, run.got, run.detail
        if example.kind is not ExampleKind.FILE or run:
            yield view


def _proposal(proposal: Proposal) -> views.ProposalView:
    origins = {new: old for old, new in proposal.moves.items()}
    texts = dict.fromkeys(origins, (None, None)) | proposal.changes
    changes = [
        views.ChangeView(path=path, old_path=origins.get(path, path), old=old or "", new=new or "")
        for path, (old, new) in sorted(texts.items())
    ]
    return views.ProposalView(kind=proposal.kind, title=proposal.title, changes=changes)
