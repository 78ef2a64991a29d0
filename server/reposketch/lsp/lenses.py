"""What can be done where: as lenses above the text, and as code actions at the cursor."""

from collections.abc import Iterator
from dataclasses import dataclass

from lsprotocol import types

from reposketch.lsp.buffer import at_line
from reposketch.lsp.projects import Document, Projects
from reposketch.lsp.server import Server
from reposketch_shared.code.functions import Function
from reposketch_shared.code.modules import is_python
from reposketch_shared.protocol.project import FunctionView
from reposketch_shared.protocol.work import RUN_COMMAND, SHOW_COMMAND, Action, Place, Work
from reposketch_shared.states import State
from reposketch_shared.tree import TREE_PATH, entries

NEXT_FOR = {
    State.FAILING: ("Repair", Action.REPAIR),
    State.STALE: ("Update", Action.BUILD),
    State.UNCHECKED: ("Check", Action.CHECK),
}


@dataclass(frozen=True)
class Choice:
    lines: range
    """Where it applies, from 1. A lens goes above the first."""
    title: str
    work: Work | Place
    subject: str = ""
    """What a code action must name, since it stands in a menu."""
    has_lens: bool = True
    short_title: str = ""
    """For the lens."""

    def command(self) -> types.Command:
        name = RUN_COMMAND if isinstance(self.work, Work) else SHOW_COMMAND
        return types.Command(
            self.short_title or self.title, name, arguments=[self.work.model_dump(mode="json")]
        )


def register(server: Server, projects: Projects) -> None:
    def choices(uri: str) -> list[Choice]:
        document = projects.document(uri)
        found = _choices(document) if document else ()
        # LSP has no way to ask for a line of text.
        return [
            c for c in found if server.is_extension or not (isinstance(c.work, Work) and c.work.needs_text)
        ]

    @server.feature(types.TEXT_DOCUMENT_CODE_LENS)
    def lenses(params: types.CodeLensParams) -> list[types.CodeLens]:
        shown = (choice for choice in choices(params.text_document.uri) if choice.has_lens)
        return [types.CodeLens(at_line(choice.lines.start), choice.command()) for choice in shown]

    kinds = [types.CodeActionKind.QuickFix, types.CodeActionKind.RefactorRewrite]

    @server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions(code_action_kinds=kinds))
    def actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        line = params.range.start.line + 1
        here = [c for c in choices(params.text_document.uri) if line in c.lines and isinstance(c.work, Work)]
        # VS Code always shows lenses, so a light bulb at the top of every file would only be noise.
        return [_action(c) for c in here if not (server.is_extension and c.has_lens and c.lines == _line(1))]


def _action(choice: Choice) -> types.CodeAction:
    is_cure = isinstance(choice.work, Work) and choice.work.action in (Action.FILL, Action.REPAIR)
    verb, _, rest = choice.title.partition(" ")
    title = " ".join(filter(None, ["RepoSketch:", verb, choice.subject, rest]))
    kind = types.CodeActionKind.QuickFix if is_cure else types.CodeActionKind.RefactorRewrite
    return types.CodeAction(title, kind, command=choice.command())


def _choices(document: Document) -> Iterator[Choice]:
    if document.is_readme:
        yield from _for_readme(document)
    elif document.path == TREE_PATH:
        yield from _for_tree(document)
    elif document.path in document.project.files:
        yield from _for_file(document)


def _work(document: Document, action: Action, path: str = "", name: str = "", *, asks: bool = False) -> Work:
    return Work(root=str(document.project.root), action=action, path=path, name=name, needs_text=asks)


def _line(number: int) -> range:
    return range(number, number + 1)


def _onwards(document: Document) -> Iterator[Choice]:
    step = document.project.view.next
    if step:
        yield Choice(_line(1), step.title, step.work)
    if not step or step.work.action in (Action.TREE, Action.SKETCH):
        yield Choice(_line(1), "Build All", _work(document, Action.BUILD))


def _for_readme(document: Document) -> Iterator[Choice]:
    view = document.project.view
    yield from _onwards(document)
    if view.has_sketch:
        yield Choice(_line(1), "Open Repository Sketch", Place(root=view.root, path=TREE_PATH))
    for problem in view.problems:
        if problem.path == document.path and problem.is_error:
            yield Choice(_line(problem.line), "Repair", _work(document, Action.REPAIR), has_lens=False)


def _for_tree(document: Document) -> Iterator[Choice]:
    yield from _onwards(document)
    yield Choice(_line(1), "Regenerate", _work(document, Action.RESKETCH, TREE_PATH))
    yield Choice(
        _line(1), "Regenerate with Instruction…", _work(document, Action.RESKETCH, TREE_PATH, asks=True)
    )
    for entry in entries(document.buffer.source, loose=False):
        file = document.project.files.get(entry.path)
        if file and not file.exists:  # A lens on each line would tear the drawing apart.
            title, action = ("Sketch", Action.SKETCH) if is_python(file.path) else ("Write", Action.FILL)
            yield Choice(_line(entry.line + 1), title, _work(document, action, file.path), file.path, False)


def _for_file(document: Document) -> Iterator[Choice]:
    path, top = document.path, _line(1)
    if not is_python(path):
        yield Choice(top, "Regenerate", _work(document, Action.REGENERATE, path))
        yield Choice(top, "Regenerate with Instruction…", _work(document, Action.REGENERATE, path, asks=True))
        return
    found, step = document.buffer.functions, document.project.view.next
    unfilled = sum(function.is_placeholder for function in found.values())
    if unfilled > 1:
        yield Choice(top, "Fill File", _work(document, Action.FILL, path))
    if unfilled and step and step.work.action is Action.BUILD:
        yield Choice(top, "Fill All Files", step.work)
    is_sketch = bool(found) and unfilled == len(found)
    yield Choice(top, "Sketch Again", _work(document, Action.RESKETCH, path), has_lens=is_sketch)
    with_instruction = _work(document, Action.RESKETCH, path, asks=True)
    yield Choice(
        top, "Sketch Again with Instruction…", with_instruction, has_lens=is_sketch, short_title="Instruct…"
    )
    views = {function.name: function for function in document.project.files[path].functions}
    for function in found.values():
        yield from _for_function(document, function, views.get(function.name))


def _for_function(document: Document, function: Function, view: FunctionView | None) -> Iterator[Choice]:
    path, name, lines = document.path, function.name, range(function.first_line, function.last_line + 1)
    shown = function.node.name
    if function.is_placeholder:
        yield Choice(lines, "Fill", _work(document, Action.FILL, path, name), shown)
        return
    if function.is_declaration:
        return
    state = view.state if view and view.state is not State.TO_DO else State.UNCHECKED
    evidence = [*view.run_by, *view.serves, 1] if view else [1]
    readme = Place(root=str(document.project.root), path=document.project.view.readme, line=evidence[0])
    yield Choice(lines, state.capitalize() + (", yours" if view and view.is_users else ""), readme)
    if state in NEXT_FOR:
        yield Choice(lines, NEXT_FOR[state][0], _work(document, NEXT_FOR[state][1]))
    yield Choice(lines, "Regenerate", _work(document, Action.REGENERATE, path, name), shown)
    with_instruction = _work(document, Action.REGENERATE, path, name, asks=True)
    yield Choice(lines, "Regenerate with Instruction…", with_instruction, shown, short_title="Instruct…")
    yield Choice(lines, "Fix from a Symptom…", _work(document, Action.FIX, asks=True), has_lens=False)
