"""The blocks of a README in Markdown, with the HTML that it may hold."""

import html
import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from reposketch_shared import limits
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import (
    STRAIGHT_QUOTES,
    TOO_DEEP,
    TOO_MANY_BLOCKS,
    Kind,
    Leaf,
    on_one_line,
)

TOKENS_A_BLOCK = 20
"""A row of a table has three for each cell."""
BRACKETS_IN_A_LINK = 5
"""Each level multiplies the time that a run of `[` takes."""
NO_LINK = re.compile(rf"\[+(?=(?:[^\[\]]*\[){{{BRACKETS_IN_A_LINK}}})")
HTML_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
# Anything else in angle brackets, such as <file>, is the author's own text.
HTML_MARKUP = re.compile(
    r"</?(?:a|b|i|u|p|br|hr|em|h[1-6]|ul|ol|li|div|span|img|sub|sup|kbd|pre|center|strong|picture"
    r"|source|video|details|summary|table|thead|tbody|t[rdh]|col|colgroup)(?:\s[^<>]*)?/?>",
    re.IGNORECASE,
)
HTML_GAPS = {r"</?code(?:\s[^<>]*)?>": "`", r"</(?:li|tr)>": ";", r"</?br ?/?>|</(?:t[dh]|p)>(?=\S)": "\n"}
HTML_PART = re.compile(r"<(h[1-6]|pre)(?:\s[^<>]*)?>(.*?)(?:</\1>|\Z)", re.DOTALL | re.IGNORECASE)
HTML_ROW = re.compile(r"(<tr\b(?:(?!</?tr\b).)*+</tr>)", re.DOTALL | re.IGNORECASE)
HTML_CELL = re.compile(r"<t[dh](?:\s[^<>]*)?>", re.IGNORECASE)
LOCAL_ADDRESS = re.compile(r"https?://(localhost|127\.0\.0\.1)\b")


def markdown_leaves(text: str) -> Iterator[Leaf]:
    # The parser drops what lies deeper without a word, so it may go one level past the limit.
    blocks = MarkdownIt("commonmark", {"maxNesting": limits.MARKUP_DEPTH + 1}).enable("table")
    blocks.disable("inline").block.ruler.before("table", "count", _stop_at_the_limit)
    inline, links = MarkdownIt("commonmark", {"maxNesting": BRACKETS_IN_A_LINK}), dict[str, object]()
    inline.inline.ruler.before("link", "brackets", _skip_open_brackets)
    tokens = blocks.parse(text, links)
    for token in (token for token in tokens if token.type == "inline"):
        token.children = inline.parseInline(token.content, links)[0].children
    if _depth(tokens) > limits.MARKUP_DEPTH:
        raise BadInput(TOO_DEEP)
    return _leaves(SyntaxTreeNode(tokens))


def _stop_at_the_limit(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A rule that matches nothing. Short rows are padded, so a small text can hold millions of cells."""
    if len(state.tokens) > TOKENS_A_BLOCK * limits.README_BLOCKS:
        raise BadInput(TOO_MANY_BLOCKS)
    return False


def _skip_open_brackets(state: StateInline, silent: bool) -> bool:
    """Spares the parser its search for the end of a link that cannot have one."""
    if found := NO_LINK.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _depth(tokens: Sequence[Token]) -> int:
    level = deepest = 0
    for token in tokens:
        level += token.nesting
        deepest = max(deepest, level + _depth(token.children or ()))
    return deepest


def _leaves(parent: SyntaxTreeNode) -> Iterator[Leaf]:
    for node in parent.children:
        line = (node.map[0] if node.map else 0) + 1
        match node.type:
            case "fence":
                yield Leaf(Kind.CODE, node.content.rstrip("\n"), line + 1, _language(node.info))
            case "code_block":
                yield Leaf(Kind.CODE, node.content.rstrip("\n"), line)
            case "tr":
                kind = Kind.TABLE_HEAD if parent.type == "thead" else Kind.ROW
                yield Leaf(kind, " | ".join(_prose(cell) for cell in node.children), line)
            case "heading":
                yield Leaf(Kind.HEADING, _prose(node), line, level=int(node.tag[1]))
            case "paragraph":
                yield _paragraph(node, _prose(node), line)
            case "html_block":
                yield from _html_leaves(node, line)
            case _:
                yield from _leaves(node)


def _language(info: str) -> str:
    """Also from `{.python}`, `python,no_run` and `{code-block} python`."""
    named = re.search(r"[\w+#-]+", info.lower().removeprefix("{code-block}"))
    return named[0] if named else ""


def _paragraph(node: SyntaxTreeNode, text: str, line: int) -> Leaf:
    if not text:
        return Leaf(Kind.BADGES, text, line)
    if node.parent is None or node.parent.type != "list_item":
        return Leaf(Kind.PARAGRAPH, text, line)
    links = [part for part in node.walk() if part.type == "link"]
    is_anchor = len(links) == 1 and str(links[0].attrs["href"]).startswith("#") and _prose(links[0]) == text
    return Leaf(Kind.CONTENTS if is_anchor else Kind.ITEM, text, line)


def _html_leaves(node: SyntaxTreeNode, line: int) -> Iterator[Leaf]:
    """Headings and preformatted text are blocks of their own."""
    source = HTML_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), node.content)
    first, *parts = HTML_PART.split(source)
    if first.strip() or not parts:
        yield from list(_html_prose(node, first, line)) or [Leaf(Kind.BADGES, "", line)]
    line += first.count("\n")
    for tag, inside, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if tag.lower() == "pre":
            code = html.unescape(HTML_MARKUP.sub("", re.sub(r"</?code[^<>]*>", "", inside)))
            yield Leaf(Kind.CODE, code.strip("\n"), line + len(code) - len(code.lstrip("\n")))
        else:
            text = on_one_line(_html_text(inside))
            yield Leaf(Kind.HEADING if text else Kind.BADGES, text, line, level=int(tag[1]))
        line += inside.count("\n")
        yield from _html_prose(node, after, line)
        line += after.count("\n")


def _html_prose(node: SyntaxTreeNode, source: str, line: int) -> Iterator[Leaf]:
    """The rows of tables, and the text around them."""
    for index, part in enumerate(HTML_ROW.split(source)):
        cells = [on_one_line(_html_text(cell)) for cell in HTML_CELL.split(part[: -len("</tr>")])[1:]]
        if index % 2 and any(cells):
            yield Leaf(Kind.ROW if "<td" in part.lower() else Kind.TABLE_HEAD, " | ".join(cells), line)
        elif not index % 2 and (text := on_one_line(_html_text(part))):
            yield _paragraph(node, text, line + part.startswith("\n"))
        line += part.count("\n")


def _html_text(source: str) -> str:
    for markup, gap in HTML_GAPS.items():
        source = re.sub(markup, gap, source)
    return html.unescape(HTML_MARKUP.sub("", HTML_COMMENT.sub("", source)))


def _prose(node: SyntaxTreeNode) -> str:
    return on_one_line(_inline_text(node))


def _inline_text(node: SyntaxTreeNode) -> str:
    match node.type:
        case "text":
            return node.content.translate(STRAIGHT_QUOTES)
        case "code_inline":
            return f"`{node.content.translate(STRAIGHT_QUOTES)}`"
        case "softbreak" | "hardbreak":
            return "\n"
        case "image":
            return ""
        case "html_inline":
            return _html_text(node.content)
    text = ""
    for child in node.children:
        text += _unmarked(child, after=text[-1:])
    return text


def _unmarked(node: SyntaxTreeNode, after: str) -> str:
    """Markdown takes __init__.py for bold text and 2*x*y for emphasis, and a link may hide a port."""
    text = _inline_text(node)
    if node.type == "link" and LOCAL_ADDRESS.match(address := str(node.attrs["href"])):
        return text if LOCAL_ADDRESS.search(text) else f"{text} ({address})"
    is_dunder = node.type == "strong" and node.markup == "__" and text.isidentifier() and text.islower()
    is_product = node.type in ("em", "strong") and after.isascii() and after.isalnum()
    return f"{node.markup}{text}{node.markup}" if is_dunder or is_product else text
