"""An editor for tests: a pytest-lsp client of the real server, with buffers that it edits as an editor does.

async with editor_for(folder, model=f"replay:{reference}") as editor:
    await editor.open("README.md")
    outcome = await editor.run("build")
"""

import asyncio
import os
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import psutil
import pytest_lsp
from lsprotocol import converters, types
from pytest_lsp.client import register_lsp_features

from reposketch_shared.protocol.project import ProjectChange, ProjectView
from reposketch_shared.protocol.work import Outcome

PATIENCE_SECONDS = 90


async def eventually(condition):
    """The first value of the condition that is true."""
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


def offset_of(text: str, position: types.Position) -> int:
    """By the specification's own rules, and not by the server's code."""
    starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))]
    start = starts[position.line]
    return start + len(text[start:].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le"))


def position_of(text: str, offset: int) -> types.Position:
    lines = re.split(r"\r\n|\r|\n", text[:offset])
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


def edited(text: str, edits) -> str:
    for edit in reversed(edits):
        text = (
            text[: offset_of(text, edit.range.start)]
            + edit.new_text
            + text[offset_of(text, edit.range.end) :]
        )
    return text


class Editor:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.client = client = pytest_lsp.LanguageClient(converter_factory=converters.get_converter)
        self.texts, self.versions, self.views = {}, {}, {}
        self.heard = {"reposketch/activity": [], "reposketch/writing": []}
        self.questions, self.registrations, self.changes = [], [], []
        self.buttons = set()
        """The buttons that the user presses when they are offered."""
        self.key = ""
        self.before_edit = lambda: None
        register_lsp_features(client)
        answers = {
            types.WORKSPACE_APPLY_EDIT: self._apply,
            types.WINDOW_SHOW_MESSAGE_REQUEST: self._choose,
            types.CLIENT_REGISTER_CAPABILITY: lambda params: self.registrations.extend(params.registrations),
            types.WORKSPACE_CODE_LENS_REFRESH: lambda params: None,
            "reposketch/key": lambda params: {"key": self.key},
            "reposketch/project": lambda change: self._update(ProjectChange(**change)),
            "reposketch/projectClosed": lambda params: self.views.pop(params["root"]),
        }
        for method, answer in (answers | {name: log.append for name, log in self.heard.items()}).items():
            self.answer(method, answer)

    def answer(self, method: str, handler) -> None:
        self.client.feature(method)(lambda params: handler(params))

    @property
    def view(self) -> ProjectView:
        return self.views.get(str(self.root), ProjectView(root=""))

    @property
    def processes(self) -> list[psutil.Process]:
        """The server's children."""
        return psutil.Process(self.client._server.pid).children(recursive=True)

    def uri(self, path: str) -> str:
        return (self.root / path).as_uri()

    def document(self, path: str) -> types.TextDocumentIdentifier:
        return types.TextDocumentIdentifier(self.uri(path))

    def at(self, path: str, text: str) -> tuple[types.TextDocumentIdentifier, types.Position]:
        """Just after the text."""
        return self.document(path), position_of(self.texts[path], self.texts[path].index(text) + len(text))

    def open(self, path: str) -> None:
        self.texts[path], self.versions[path] = (self.root / path).read_bytes().decode("utf-8-sig"), 1
        item = types.TextDocumentItem(self.uri(path), "text", 1, self.texts[path])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def replace(self, path: str, old: str, new: str) -> None:
        """Types into the buffer, and saves nothing."""
        text = self.texts[path]
        span = types.Range(position_of(text, text.index(old)), position_of(text, text.index(old) + len(old)))
        self._change(path, [types.TextEdit(span, new)])

    def problems(self, path: str) -> list[types.Diagnostic]:
        return list(self.client.diagnostics.get(self.uri(path), []))

    async def request(self, method: str, params: dict):
        return await self.client.protocol.send_request_async(method, params)

    async def run(self, action: str, **more) -> Outcome:
        return Outcome(
            **await self.request("reposketch/run", {"root": str(self.root), "action": action, **more})
        )

    async def lenses(self, path: str) -> list[types.CodeLens]:
        return await self.client.text_document_code_lens_async(types.CodeLensParams(self.document(path)))

    async def click(self, path: str, title: str):
        command = next(lens.command for lens in await self.lenses(path) if lens.command.title == title)
        params = types.ExecuteCommandParams(command.command, command.arguments)
        return await self.client.workspace_execute_command_async(params)

    async def hover(self, path: str, text: str) -> str:
        found = await self.client.text_document_hover_async(types.HoverParams(*self.at(path, text)))
        return found.contents.value if found else ""

    def _update(self, change: ProjectChange) -> None:
        self.changes.append(change)
        root = change.view.root
        self.views[root] = change.applied_to(self.views.get(root, ProjectView(root=root)))

    def _choose(self, params):
        self.questions.append(params)
        return next((action for action in params.actions if action.title in self.buttons), None)

    def _apply(self, params):
        self.before_edit()
        (change,) = params.edit.document_changes
        path = next(path for path in self.texts if self.uri(path) == change.text_document.uri)
        if is_current := change.text_document.version == self.versions[path]:
            self._change(path, change.edits)
        return types.ApplyWorkspaceEditResult(is_current)

    def _change(self, path: str, edits) -> None:
        self.texts[path], self.versions[path] = edited(self.texts[path], edits), self.versions[path] + 1
        changes = [types.TextDocumentContentChangePartial(e.range, e.new_text) for e in reversed(edits)]
        document = types.VersionedTextDocumentIdentifier(self.versions[path], self.uri(path))
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, changes))


@asynccontextmanager
async def editor_for(root: Path, *others: Path, is_extension=True, environment=None, **settings):
    """Any client but the extension has Neovim's capabilities."""
    editor = Editor(root)
    own = {name: str(root.parent / name.lower()) for name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME")}
    command = [sys.executable, "-I", "-m", "reposketch", "serve"]
    await editor.client.start_io(*command, env=os.environ | own | (environment or {}), cwd=root)
    capabilities = pytest_lsp.client_capabilities("visual-studio-code" if is_extension else "neovim")
    if capabilities.general:
        capabilities.general.position_encodings = [types.PositionEncodingKind.Utf16]
    try:
        await editor.client.initialize_session(
            types.InitializeParams(
                capabilities,
                workspace_folders=[types.WorkspaceFolder(f.as_uri(), f.name) for f in (root, *others)],
                initialization_options={"isExtension": is_extension, "settings": settings},
            )
        )
        yield editor
    finally:
        await editor.client.shutdown_session()
        await editor.client.stop()
