"""The blocks of a README in reStructuredText. Nothing that it points to is read, fetched or expanded."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import Any, ClassVar

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Directive, Parser, directives
from docutils.parsers.rst.states import Inliner
from docutils.utils import Reporter, new_document

from reposketch_shared import limits
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import STRAIGHT_QUOTES, TOO_DEEP, Kind, Leaf, check_length, on_one_line

NEVER = 5
"""Above the level of any fault, so that none is printed or stops the parser."""
SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": NEVER,
    "halt_level": NEVER,
    "line_length_limit": limits.RST_CHARACTERS,
}
CODE_DIRECTIVES = {"code": "", "code-block": "", "sourcecode": ""}
CODE_DIRECTIVES |= {"doctest": "pycon", "testcode": "python", "testoutput": "output"}
NAMING_DIRECTIVES = ("module", "function", "class", "exception", "method", "attribute", "data")
DIRECTIVE = re.compile(r"\s*\.\. (?:\|[^|]+\| )?([\w:-]+) ?::")
FOREIGN_DIRECTIVES = ("include", "literalinclude", "raw")
SPHINX_ROLE = re.compile(r":[\w:-]+:`[~.!]?([^`<]+?)(?: <[^`]*)?`")


class _Kept(Directive):
    """Takes any option, as Sphinx has many that docutils lacks."""

    has_content, optional_arguments, final_argument_whitespace = True, 1, True
    option_spec: ClassVar = defaultdict(lambda: directives.unchanged, name=directives.unchanged)


class _Code(_Kept):
    def run(self) -> list[nodes.Node]:
        text = "\n".join(self.content)
        language = CODE_DIRECTIVES[self.name.lower()] or "".join(self.arguments).lower()
        block = nodes.literal_block(text, text, language=language)
        block.line = self.content_offset + 1
        return [block]


class _Named(_Kept):
    """Sphinx's description of a function or a class."""

    def run(self) -> list[nodes.Node]:
        name = "".join(self.arguments)
        label, description = nodes.paragraph(name, "", nodes.literal(name, name)), nodes.container()
        label.line = self.lineno
        self.state.nested_parse(self.content, self.content_offset, description)
        return [label, description]


def _limited_inliner() -> Inliner:
    """Its time grows with the square of a paragraph's or a word's length. It cannot be subclassed."""
    inliner = Inliner()

    def parse(text: str, lineno: int, *context: Any) -> Any:
        check_length(text, lineno)
        check_length(max(text.split(), key=len, default=""), lineno, limits.RST_WORD_CHARACTERS)
        inliner.implicit_dispatch.clear()  # A bare address reads the same as text, and is slow to look for.
        return Inliner.parse(inliner, text, lineno, *context)

    vars(inliner).update(parse=parse)
    return inliner


def _count_fault(counter: Iterator[int], fault: nodes.system_message) -> None:
    """Each one costs a search to the end of its paragraph. A mere note does not count."""
    if fault["level"] >= Reporter.WARNING_LEVEL and next(counter) > limits.RST_FAULTS:
        raise BadInput(f"The README has over {limits.RST_FAULTS:,} faults as reStructuredText: correct them.")


def rst_leaves(text: str) -> Iterator[Leaf]:
    for name in CODE_DIRECTIVES:
        directives.register_directive(name, _Code)
    for name in NAMING_DIRECTIVES:
        directives.register_directive(name, _Named)
        directives.register_directive(f"py:{name}", _Named)
    settings = get_default_settings(Parser)
    vars(settings).update(SETTINGS)
    document = new_document("README", settings)
    document.reporter.attach_observer(partial(_count_fault, count(1)))
    try:
        Parser(inliner=_limited_inliner()).parse(text, document)
    except BadInput:
        raise
    except RecursionError:
        raise BadInput(TOO_DEEP) from None
    except Exception as error:  # docutils fails in many ways on markup that is far from valid.
        line = f" near line {document.current_line}" if document.current_line else ""
        raise BadInput(f"The README cannot be read as reStructuredText{line}: simplify it.") from error
    return _Reader(document, text).leaves(document, depth=0, level=0)


class _Reader:
    def __init__(self, document: nodes.document, text: str) -> None:
        self._substitutions = document.substitution_defs
        self._lines = text.splitlines()
        self._last_line = 0

    def leaves(self, parent: nodes.Element, depth: int, level: int) -> Iterator[Leaf]:
        if depth > limits.MARKUP_DEPTH:
            raise BadInput(TOO_DEEP)
        for node in parent.children:
            if leaf := self._leaf(node, level):
                yield leaf
            elif isinstance(node, nodes.Element) and not isinstance(node, nodes.Special | nodes.TextElement):
                yield from self.leaves(node, depth + 1, level + isinstance(node, nodes.section))

    def _leaf(self, node: nodes.Node, level: int) -> Leaf | None:
        match node:
            case nodes.title(parent=nodes.section()):
                return Leaf(Kind.HEADING, self._prose(node), self._line(node), level=min(level, 6))
            case nodes.topic() if "contents" in node["classes"]:
                return Leaf(Kind.CONTENTS, "", self._line(node))
            case nodes.image():
                return Leaf(Kind.BADGES, "", self._line(node))
            case nodes.literal_block() | nodes.doctest_block() | nodes.math_block():
                return Leaf(Kind.CODE, node.astext(), self._line(node), node.get("language", ""))
            case nodes.system_message(children=[*_, nodes.literal_block() as unread]):
                return self._unread(unread.astext(), self._line(unread, node.get("line")))
            case nodes.row():
                kind = Kind.TABLE_HEAD if isinstance(node.parent, nodes.thead) else Kind.ROW
                return Leaf(kind, " | ".join(map(self._prose, node.children)), self._first_line(node))
            case nodes.field() | nodes.option_list_item() | nodes.definition_list_item() if all(
                isinstance(part, nodes.paragraph) for part in node.children[-1].children
            ):
                return Leaf(Kind.ITEM, ": ".join(map(self._prose, node.children)), self._first_line(node))
            case nodes.TextElement() | nodes.option_group() if not isinstance(node, nodes.Invisible):
                text = self._prose(node)
                kind = Kind.ITEM if isinstance(node.parent, nodes.list_item) else Kind.PARAGRAPH
                return Leaf(kind if text else Kind.BADGES, text, self._line(node))
        return None

    def _unread(self, source: str, line: int) -> Leaf:
        """What docutils cannot read is kept as it was written, so that a model still sees it."""
        directive = DIRECTIVE.match(source)
        is_foreign = directive and directive[1].lower() in FOREIGN_DIRECTIVES
        return Leaf(Kind.FOREIGN, "", line) if is_foreign else Leaf(Kind.CODE, source.rstrip(), line, "rst")

    def _first_line(self, node: nodes.Element) -> int:
        return self._line(next(node.findall(nodes.TextElement), node))

    def _line(self, node: nodes.Element, stated: int | None = None) -> int:
        """docutils states no line for some nodes, and a neighbouring or the last one for others."""
        start = node.rawsource.strip().partition("\n")[0]
        stated = stated or node.line or self._last_line
        earliest = max(stated - node.rawsource.count("\n") - 2, self._last_line + 1)
        nearby = [stated, *range(earliest, max(earliest, stated) + 20)]
        found = (
            n
            for n in nearby
            if max(self._last_line, 1) <= n <= len(self._lines) and start in self._lines[n - 1]
        )
        self._last_line = next(found, max(min(stated, len(self._lines)), self._last_line, 1))
        return self._last_line

    def _prose(self, node: nodes.Node) -> str:
        return on_one_line(self._inline_text(node).translate(STRAIGHT_QUOTES))

    def _inline_text(self, node: nodes.Node) -> str:
        match node:
            case nodes.Text():
                return node.astext()
            case nodes.literal() | nodes.title_reference() | nodes.option_group():
                return f"`{node.astext()}`"
            case nodes.problematic():
                return SPHINX_ROLE.sub(r"`\1`", node.rawsource)
            case nodes.substitution_reference():
                meant = self._substitutions.get(node["refname"])
                is_image = meant and next(meant.findall(nodes.image), None)
                return "" if is_image else (meant or node).astext()[: limits.PARAGRAPH_CHARACTERS // 10]
            case nodes.image() | nodes.system_message() | nodes.comment() | nodes.footnote_reference():
                return ""
        gap = "" if isinstance(node, nodes.TextElement) else "\n"
        return gap.join(map(self._inline_text, node.children))
