"""A tree in parentheses, which the CodeS paper's ablation study sets against the format of `tree`.

(README.md, shop (prices.py, cart.py [from shop.prices import total;]))
"""

import re

from reposketch_shared import limits
from reposketch_shared.tree import Tree, parse_tree, top_level

TOKEN = re.compile(r"\[[^\]]*\]?|[(),\n]|[^(),\n\[]+")


def format_nested(tree: Tree) -> str:
    files, folders = top_level(tree)
    notes = {name: " ".join(f"{imported};" for imported in files[name]) for name in files}
    parts = [f"{name} [{note}]" if note else name for name, note in notes.items()]
    parts += [f"{name} {format_nested(inside)}" for name, inside in folders.items()]
    return f"({', '.join(parts)})"


def parse_nested(text: str) -> Tree:
    """A reply that was cut off, or goes too deep, gives the files that it has named so far."""
    notes: dict[str, str] = {}
    folders: list[str] = []
    name = ""
    for token in filter(None, (found.strip(" ") for found in TOKEN.findall(text))):
        if len(folders) > limits.TREE_DEPTH:
            break
        path = "".join(folders) + name
        if token == "(":
            notes.pop(path, None)
            folders.append(name and name.rstrip("/") + "/")
        elif token == ")":
            del folders[-1:]
        elif token[0] == "[" and name:
            notes[path] = " ".join(token.strip("[]").split())
        name = "" if token[0] in "()[,\n" else token
        if name:
            notes["".join(folders) + name] = ""
    return parse_tree("\n".join(f"{path}  # {note}" for path, note in notes.items()), loose=True).tree
