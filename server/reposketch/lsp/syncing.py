"""Follows the editor: its settings, its folders, its buffers and the files on disk."""

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams

from reposketch.lsp import scoped
from reposketch.lsp.diagnostics import Diagnostics
from reposketch.lsp.messages import BufferChanged
from reposketch.lsp.projects import Project, Projects
from reposketch.lsp.runner import Runner
from reposketch.lsp.server import Server, file_of, read
from reposketch_shared.protocol.models import CONFIGURE, StartOptions


def register_workspace(server: Server, projects: Projects, features: list[scoped.Feature]) -> None:
    server.on_notification(CONFIGURE, lambda settings: setattr(server, "settings", settings))

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        try:
            options = read(StartOptions, params.initialization_options or {})
        except JsonRpcInvalidParams as fault:
            # Going on with the defaults could send the README to a model that was not meant.
            raise JsonRpcInvalidParams(f"RepoSketch cannot use the option {fault.message}") from None
        server.settings, server.is_extension = options.settings, options.is_extension
        scoped.declare(server, features)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        projects.follow_folders()
        scoped.register(server, features)
        abilities = server.client_capabilities.workspace
        if abilities and (watching := abilities.did_change_watched_files) and watching.dynamic_registration:
            everything = types.DidChangeWatchedFilesRegistrationOptions([types.FileSystemWatcher("**/*")])
            registration = types.Registration("files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, everything)
            server.client_register_capability(types.RegistrationParams([registration]))

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(_: types.DidChangeWorkspaceFoldersParams) -> None:
        projects.follow_folders()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(params: types.DidChangeWatchedFilesParams) -> None:
        for change in params.changes:
            if file := file_of(change.uri):
                projects.changed(file)

    def refresh_lenses(_: Project) -> None:
        abilities = server.client_capabilities.workspace
        if abilities and abilities.code_lens and abilities.code_lens.refresh_support:
            server.workspace_code_lens_refresh(None)

    projects.on_view.append(refresh_lenses)


def register_documents(server: Server, projects: Projects, runner: Runner) -> None:
    diagnostics = Diagnostics(server)
    projects.on_view.append(diagnostics.publish_all)

    def pass_on(uri: str) -> None:
        if not (file := file_of(uri)):
            return
        change = BufferChanged(file, server.buffers[file].source if file in server.buffers else None)
        projects.viewer.tell(change)
        runner.worker.tell(change)
        runner.relay.buffer_changed.set()
        projects.changed(file)
        if project := projects.project_of(file):
            diagnostics.publish(project, file.relative_to(project.root).as_posix())

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        server.open(params.text_document)
        pass_on(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        pass_on(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        pass_on(params.text_document.uri)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if file := file_of(params.text_document.uri):
            server.buffers.pop(file, None)
        pass_on(params.text_document.uri)
