"""Where a function is now, and which README passage a line belongs to."""

import tokenize
from contextlib import suppress

from lsprotocol import types

from reposketch.lsp.buffer import at_line, functions_of
from reposketch.lsp.projects import Project
from reposketch.lsp.server import Server
from reposketch_shared.protocol.project import FunctionView, PassageView


def location(server: Server, project: Project, path: str, name: str = "", line: int = 1) -> types.Location:
    file = project.root / path
    found = server.buffers[file].functions if name and file in server.buffers else {}
    if name and file not in server.buffers:
        with suppress(OSError, SyntaxError, UnicodeError), tokenize.open(file) as stream:
            found = functions_of(stream.read())
    return types.Location(project.uri(path), at_line(found[name].node.lineno if name in found else line))


def passage_at(project: Project, line: int) -> PassageView | None:
    return next((passage for passage in reversed(project.view.passages) if passage.line <= line), None)


def serving(project: Project, passage: PassageView) -> list[tuple[str, FunctionView | None]]:
    """Each path, with the function unless it is the whole file."""
    files = project.view.files
    found: list[tuple[str, FunctionView | None]] = [
        (file.path, function)
        for file in files
        for function in file.functions
        if passage.line in function.serves
    ]
    return found + [(file.path, None) for file in files if passage.line in file.serves]
