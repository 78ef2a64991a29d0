"""A tree in parentheses, which the CodeS paper's ablation study sets against the format of `tree`.

(README.md, shop (prices.py, cart.py [from shop.prices import total;]))
"""

import re

from reposketch_shared.tree import Tree, folder_listing, parse_tree

TOKEN = re.compile(r"\[[^\]]*\]?|[(),\n]|[^(),\n\[]+")


def format_nested(tree: Tree, folder: str = "") -> str:
    files, folders = folder_listing(tree, folder)
    notes = {name: " ".join(f"{imported};" for imported in tree[folder + name]) for name in files}
    parts = [f"{name} [{note}]" if note else name for name, note in notes.items()]
    parts += [f"{name} {format_nested(tree, f'{folder}{name}/')}" for name in folders]
    return f"({', '.join(parts)})"


def parse_nested(text: str) -> Tree:
    """A reply that was cut off gives the files that it names."""
    lines: list[str] = []
    folders: list[str] = []
    name = ""
    for token in filter(None, (found.strip(" ") for found in TOKEN.findall(text))):
        if token == "(":
            folders.append(name.rstrip("/") + "/" if name else "")
        elif token == ")":
            del folders[-1:]
        elif token[0] == "[" and name:
            lines[-1] += f"  # {' '.join(token.strip('[]').split())}"
        elif token not in ",\n":
            name = token
            lines.append("".join(folders) + name)
            continue
        if token == "(" and name:
            lines.pop()
        name = ""
    return parse_tree("\n".join(lines), loose=True).tree
