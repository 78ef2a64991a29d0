"""Problems: the faults of a repository sketch as it is typed, and what the last checks found."""

from collections.abc import Iterator

from lsprotocol import types

from reposketch.lsp.buffer import Buffer
from reposketch.lsp.projects import Project
from reposketch.lsp.server import Server
from reposketch_shared.protocol.project import Mark, ProblemView
from reposketch_shared.states import State
from reposketch_shared.tree import TREE_PATH
from reposketch_shared.tree_editing import faults

Severity = types.DiagnosticSeverity
SOURCE = "RepoSketch"
OF_FUNCTIONS = {
    State.FAILING: Severity.Error,
    State.STALE: Severity.Information,
    State.DROPPED: Severity.Information,
}
MARKS = {Mark.UNSERVED: "No function is linked to this.", Mark.LEFT_OUT: "The model does not read this part."}


class Diagnostics:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._shown: dict[Project, set[str]] = {}

    def publish_all(self, project: Project) -> None:
        open_paths = {
            file.relative_to(project.root).as_posix()
            for file in self._server.buffers
            if file.is_relative_to(project.root)
        }
        ours = {*project.files, project.view.readme, TREE_PATH} & open_paths
        ours |= {problem.path for problem in project.view.problems}
        ours |= {project.view.readme} if project.view.error and project.view.readme else set()
        for path in ours | self._shown.get(project, set()):
            self.publish(project, path)

    def publish(self, project: Project, path: str) -> None:
        buffer, shown = self._server.buffers.get(project.root / path), self._shown.setdefault(project, set())
        found = list(self._diagnostics(project, path, buffer))
        (shown.add if found else shown.discard)(path)
        uri, version = (buffer.uri, buffer.version) if buffer else (project.uri(path), None)
        self._server.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))

    def _diagnostics(self, project: Project, path: str, buffer: Buffer | None) -> Iterator[types.Diagnostic]:
        view, lines = project.view, [line.rstrip("\r\n") for line in buffer.lines] if buffer else None
        span = (buffer or Buffer("", "", position_codec=self._server.workspace.position_codec)).span
        problems = [problem for problem in view.problems if problem.path == path]
        for problem in problems:
            if (line := _followed(problem, lines)) is not None:
                severity = Severity.Error if problem.is_error else Severity.Warning
                yield _diagnostic(span(line, problem.line_text), problem.message, severity, problem.kind)
        if path == view.readme and view.error:
            yield _diagnostic(span(0, ""), view.error, Severity.Error, "unreadable")
        if buffer and lines is not None:
            if path == TREE_PATH:
                yield from _of_tree(project, buffer)
            elif path == view.readme and not self._server.is_extension:
                yield from _marks(project, buffer, lines)
            elif path in project.files:
                yield from _of_functions(project, path, buffer, lines, problems)


def _followed(problem: ProblemView, lines: list[str] | None) -> int | None:
    """The nearest line that still has the problem's text, from 0."""
    if lines is None:
        return problem.line - 1
    same = (number for number, text in enumerate(lines or [""]) if text == problem.line_text)
    return min(same, key=lambda number: abs(number + 1 - problem.line), default=None)


def _of_tree(project: Project, buffer: Buffer) -> Iterator[types.Diagnostic]:
    lines, there = buffer.source.splitlines(), [file.path for file in project.view.files if file.exists]
    seen = {*there}
    for fault in faults(buffer.source, lambda path: path in seen or (project.root / path).exists(), there):
        severity = Severity.Error if fault.stops_build else Severity.Warning
        yield _diagnostic(
            buffer.span(fault.line, lines[fault.line], fault.subject), fault.message, severity, fault.kind
        )


def _of_functions(
    project: Project, path: str, buffer: Buffer, lines: list[str], problems: list[ProblemView]
) -> Iterator[types.Diagnostic]:
    for view in (view for view in project.files[path].functions if view.state in OF_FUNCTIONS):
        is_said = any(problem.message in view.reason for problem in problems)
        if (function := buffer.functions.get(view.name)) and not is_said:
            line, message = function.node.lineno - 1, f"{view.state.capitalize()}: {view.reason}"
            span = buffer.span(line, lines[line], function.node.name)
            yield _diagnostic(span, message, OF_FUNCTIONS[view.state], view.state)


def _marks(project: Project, buffer: Buffer, lines: list[str]) -> Iterator[types.Diagnostic]:
    """The extension draws them in the margin instead."""
    is_built = any(file.functions for file in project.view.files)
    for passage in project.view.passages if is_built else ():
        if passage.mark in MARKS and passage.line <= len(lines):
            span = buffer.span(passage.line - 1, lines[passage.line - 1])
            yield _diagnostic(span, MARKS[passage.mark], Severity.Hint, passage.mark)


def _diagnostic(span: types.Range, message: str, severity: Severity, kind: str) -> types.Diagnostic:
    return types.Diagnostic(span, message, severity, str(kind), source=SOURCE)
