"""SketchBLEU's view of a repository's structure: every subtree of three levels, without any names."""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from hashlib import blake2b
from typing import NamedTuple

from tree_sitter import Node

from reposketch_training.metrics.folders import Folder
from reposketch_training.metrics.syntax import descendants, parse
from reposketch_training.metrics.tokens import without_blank_lines

Shapes = Counter[Hashable]
Children = list[tuple[str | None, Node]]

VISIBLE_LEAVES = frozenset(["identifier", "string_start", "string_content", "string_end", "block"])
# The published metric strips C's comments from Python, so a floor division loses the rest of its line.
C_COMMENT_OR_QUOTED = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?P<quoted>'[^'\\]*(?:\\.[^'\\]*)*'|"[^"\\]*(?:\\.[^"\\]*)*")""", re.DOTALL
)
PRIME = 2**127 - 1
BASE = 0x9E3779B97F4A7C15F39CC0605CEDC835


class Listing(NamedTuple):
    """A polynomial hash of the root's children, which double in number with each level of folders."""

    digest: int = 0
    scale: int = 1


def shapes(repository: Folder) -> Shapes:
    found = Shapes()
    listing = _listing(repository, 1, found)
    if listing != Listing():
        found[listing] += 1
    return found


def _listing(folder: Folder, copies: int, found: Shapes) -> Listing:
    files = [_file(file.text, copies, found) for file in folder.files]
    subfolders = [_listing(subfolder, 2 * copies, found) for subfolder in folder.subfolders]
    marked = [part for subfolder in subfolders for part in (subfolder, _entry("directory"))]
    return _joined([*files, *marked, *subfolders])


def _file(text: str, copies: int, found: Shapes) -> Listing:
    """Adds the file's shapes to `found`. Its first statement or comment does not count."""
    code = without_blank_lines(C_COMMENT_OR_QUOTED.sub(lambda match: match["quoted"] or " ", text))
    top_level = parse(code).children[1:]
    children = {
        node: _visible_children(node) for top in top_level for node in descendants(top) if node.children
    }
    two_levels = {
        node: tuple((name, child.type) for name, child in below) for node, below in children.items()
    }
    visible: Children = [(None, node) for node in top_level if _is_visible(node)]
    for kind, below in [("file", visible), *((node.type, below) for node, below in children.items())]:
        if below:
            found[kind, *((name, child.type, two_levels.get(child, ())) for name, child in below)] += copies
    return _entry(repr([bool(top_level), *(node.type for _, node in visible)]))


def _is_visible(node: Node) -> bool:
    return node.child_count > 0 or node.type in VISIBLE_LEAVES


def _visible_children(node: Node) -> Children:
    return [
        (node.field_name_for_child(index), child)
        for index, child in enumerate(node.children)
        if _is_visible(child)
    ]


def _entry(description: str) -> Listing:
    return Listing(int.from_bytes(blake2b(description.encode(), digest_size=15).digest()), BASE)


def _joined(parts: Iterable[Listing]) -> Listing:
    digest, scale = Listing()
    for part in parts:
        digest, scale = (digest * part.scale + part.digest) % PRIME, scale * part.scale % PRIME
    return Listing(digest, scale)
