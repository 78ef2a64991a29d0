"""Between the README and the code: hovers both ways, the jump to the code, and folding to the sketch."""

import re
from collections.abc import Iterator
from textwrap import shorten

from lsprotocol import types

from reposketch.lsp.places import location, passage_at, serving
from reposketch.lsp.projects import Document, Project, Projects
from reposketch.lsp.scoped import PYTHON, READMES, Feature
from reposketch.lsp.server import Server
from reposketch_shared.code.functions import Function
from reposketch_shared.code.modules import is_python
from reposketch_shared.protocol.project import FunctionView, Mark, PassageView, Trial
from reposketch_shared.states import State

MOST_LISTED = 8
QUOTE_WIDTH = 240
MEANINGS = {
    State.VERIFIED: "a passing README example ran it.",
    State.TESTED: "a passing test ran it, and no README example did.",
    State.STATIC: "no example or test ran it, so read it.",
    State.UNCHECKED: "it has not been checked as it stands.",
}
SPAN_OR_MARK = re.compile(r"(?<!`)(`[^`]+`)(?!`)|[!-/:-@\[-`{-~]")


def register(server: Server, projects: Projects) -> None:
    @server.feature(types.TEXT_DOCUMENT_HOVER)
    def hover(params: types.HoverParams) -> types.Hover | None:
        document = projects.document(params.text_document.uri)
        paragraphs = list(_about(document, params.position.line + 1)) if document else []
        content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(paragraphs))
        return types.Hover(content) if paragraphs else None


def features(server: Server, projects: Projects) -> list[Feature]:
    def definition(params: types.DefinitionParams) -> list[types.Location] | None:
        document = projects.document(params.text_document.uri)
        if not document or not (passage := _passage(document, params.position.line + 1)):
            return None
        found, word = serving(document.project, passage), document.buffer.word_at_position(params.position)
        named = [
            (path, function) for path, function in found if function and word in function.name.split(".")
        ]
        return [location(server, document.project, path, f.name if f else "") for path, f in named or found]

    def bodies(params: types.FoldingRangeParams) -> list[types.FoldingRange] | None:
        document = projects.document(params.text_document.uri)
        if not document or not is_python(document.path):
            return None
        headed = (
            (_last_line_of_sketch(document, f), f.last_line) for f in document.buffer.functions.values()
        )
        return [types.FoldingRange(start - 1, end - 1) for start, end in headed if start < end]

    return [
        Feature(types.TEXT_DOCUMENT_DEFINITION, READMES, definition),
        Feature(types.TEXT_DOCUMENT_FOLDING_RANGE, PYTHON, bodies),
    ]


def _last_line_of_sketch(document: Document, function: Function) -> int:
    if not function.statements:
        return function.last_line
    first, lines = function.statements[0], document.buffer.lines
    line = min(node.lineno for node in (first, *getattr(first, "decorator_list", ()))) - 1
    while line > function.node.lineno and lines[line - 1].strip()[:1] in ("", "#"):
        line -= 1
    return max(line, function.node.lineno)


def _passage(document: Document, line: int) -> PassageView | None:
    has_text = document.is_readme and "".join(document.buffer.lines[line - 1 : line]).strip()
    return passage_at(document.project, line) if has_text else None


def _about(document: Document, line: int) -> Iterator[str]:
    project = document.project
    if passage := _passage(document, line):
        yield from _about_passage(project, passage)
    elif is_python(document.path) and (file := project.files.get(document.path)):
        name = next((f.name for f in document.buffer.functions.values() if f.node.lineno == line), "")
        for function in (function for function in file.functions if function.name == name):
            yield from _about_function(project, function)


def _about_passage(project: Project, passage: PassageView) -> Iterator[str]:
    if passage.mark is Mark.LEFT_OUT:
        yield f"**Left out** of what the model reads: {as_text(passage.text)}."
    elif passage.mark is Mark.UNSERVED and any(file.functions for file in project.view.files):
        yield "**Unserved**: no function is linked to this. If it states a rule, name the function in it."
    elif found := serving(project, passage):
        yield "**Served by**"
        yield "\n".join(
            f"- {_code(f.name)} in {_link(project, path)}: {f.state}" if f else f"- {_link(project, path)}"
            for path, f in found[:MOST_LISTED]
        )


def _about_function(project: Project, function: FunctionView) -> Iterator[str]:
    view, owner = project.view, " It is yours, so a build only proposes changes to it."
    meaning = as_text(function.reason) or MEANINGS.get(function.state, "")
    yield f"**{function.state.capitalize()}**: {meaning}{owner if function.is_users else ''}"
    examples = [example for example in view.examples if example.line in function.run_by]
    if examples and function.state is not State.UNCHECKED:
        yield "\n".join(
            f"- {'Passes' if example.trial is Trial.PASSED else 'Does not pass'} {_code(example.source)}"
            + (f" → {_code(example.expected)}" if example.expected else "")
            + f" ({_link(project, view.readme, example.line)})"
            for example in examples[:MOST_LISTED]
        )
    served = [passage for passage in view.passages if passage.line in function.serves]
    for passage in [passage for passage in served if "\n" not in passage.text][:MOST_LISTED]:
        quote = as_text(shorten(passage.text, QUOTE_WIDTH, placeholder="…"))
        yield f"> {quote} ({_link(project, view.readme, passage.line)})"


def as_text(text: str) -> str:
    """Code spans stay. Nothing else can become a link, an image or markup."""
    return SPAN_OR_MARK.sub(lambda found: found[1] or f"\\{found[0]}", " ".join(text.split()))


def _code(text: str) -> str:
    return f"`{shorten(text.replace('`', chr(39)), QUOTE_WIDTH // 3, placeholder='…') or ' '}`"


def _link(project: Project, path: str, line: int = 0) -> str:
    if line:
        return f"[line {line}]({project.uri(path)}#L{line})"
    return f"[{as_text(path)}]({project.uri(path)})"
