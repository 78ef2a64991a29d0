"""The repository sketch as a language: completion, links to its files, and formatting."""

import re
from collections.abc import Iterator

from lsprotocol import types

from reposketch.lsp.projects import Document, Projects
from reposketch.lsp.scoped import SKETCHES, Feature
from reposketch_shared.code.modules import module_paths
from reposketch_shared.tree import BRANCHES, TREE_PATH, entries
from reposketch_shared.tree_editing import tidied

Kind = types.CompletionItemKind
USUAL_FILES = ("__init__.py", "__main__.py")


def features(projects: Projects) -> list[Feature]:
    def sketch(uri: str) -> Document | None:
        document = projects.document(uri)
        return document if document and document.path == TREE_PATH else None

    def complete(params: types.CompletionParams) -> list[types.CompletionItem] | None:
        document = sketch(params.text_document.uri)
        is_triggered = bool(params.context and params.context.trigger_character)
        return list(_completions(document, params.position, is_triggered)) if document else None

    def links(params: types.DocumentLinkParams) -> list[types.DocumentLink] | None:
        document = sketch(params.text_document.uri)
        return list(_links(document)) if document else None

    def format_tree(params: types.DocumentFormattingParams) -> list[types.TextEdit] | None:
        document = sketch(params.text_document.uri)
        return list(document.buffer.edits_to(tidied(document.buffer.source))) if document else None

    triggers = types.CompletionOptions(trigger_characters=["#", ";", " "])
    return [
        Feature(types.TEXT_DOCUMENT_COMPLETION, SKETCHES, complete, triggers),
        Feature(types.TEXT_DOCUMENT_DOCUMENT_LINK, SKETCHES, links),
        Feature(types.TEXT_DOCUMENT_FORMATTING, SKETCHES, format_tree),
    ]


def _links(document: Document) -> Iterator[types.DocumentLink]:
    project, lines = document.project, document.buffer.source.splitlines()
    for entry in entries(document.buffer.source, loose=False):
        if entry.path == project.view.readme or (
            entry.path in project.files and project.files[entry.path].exists
        ):
            span = document.buffer.span(entry.line, lines[entry.line], entry.path.rpartition("/")[2])
            yield types.DocumentLink(span, project.uri(entry.path))


def _completions(
    document: Document, at: types.Position, is_triggered: bool
) -> Iterator[types.CompletionItem]:
    buffer, files = document.buffer, document.project.files
    line = "".join(buffer.lines[at.line : at.line + 1])
    before = line[: buffer.position_from_client_units(at).character]
    listed = {entry.line: entry.path for entry in entries(buffer.source, loose=False)}
    modules = module_paths(path for path in [*files, *listed.values()] if path != listed.get(at.line))

    def item(label: str, kind: Kind, typed: str, ending: str = "") -> types.CompletionItem:
        start = types.Position(at.line, at.character - buffer.position_codec.client_num_units(typed))
        gap = " " * before.removesuffix(typed).endswith(("#", ";"))
        return types.CompletionItem(
            label, kind=kind, text_edit=types.TextEdit(types.Range(start, at), gap + label + ending)
        )

    if not re.search(r"\S.*\s#", before):
        typed = BRANCHES.sub("", before, count=1)
        unlisted = [path for path in files if path not in listed.values()] if typed == before else []
        yield from (item(path, Kind.File, typed) for path in [*USUAL_FILES, *unlisted] if not is_triggered)
        return
    statement = re.split(r"[#;]", before)[-1].lstrip()
    if found := re.fullmatch(r"from ([\w.]+) import (?:\w+, *)*(\w*)", statement):
        file = files.get(modules.get(found[1], ""))
        yield from (item(name, Kind.Function, found[2], ";") for name in (file.names if file else ()))
        return
    for module, path in modules.items():
        names = files[path].names if path in files else []
        yield from (item(f"from {module} import {name}", Kind.Function, statement, ";") for name in names)
        yield item(f"import {module}", Kind.Module, statement, ";")
