"""Wires the features to one server, and runs it on standard input and output."""

import gc

from reposketch.lsp.child import start_process


def main() -> None:
    viewer = start_process()  # First, so that it does its imports while the server does its own.
    from reposketch.lsp import commands, lenses, presets, study, syncing, tracing, tree_language
    from reposketch.lsp.runner import Runner
    from reposketch.lsp.server import Server

    server = Server()
    projects = study.ObservedProjects(server)
    projects.viewer.started_ahead = viewer
    runner = Runner(server, projects)
    scoped = [*tracing.features(server, projects), *tree_language.features(projects)]
    syncing.register_workspace(server, projects, scoped)
    syncing.register_documents(server, projects, runner)
    commands.register(server, projects, runner)
    lenses.register(server, projects)
    tracing.register(server, projects)
    presets.register(server)
    study.register(server, projects)
    gc.freeze()  # A collection that walks the libraries' classes would hold up an answer.
    server.start_io()
