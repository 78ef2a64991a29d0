"""A syntax tree as words to hash. They are in every lock, so they must never change."""

import ast
from collections.abc import Collection
from functools import cache

IGNORED_FIELDS = ("ctx", "kind", "type_comment")


def shape(root: ast.AST, without: Collection[object] = (), uses: set[str] | None = None) -> list[str]:
    """The same in every version of Python, which `ast.dump` and `ast.unparse` are not.

    `uses` gains its variables and attributes, which saves a second walk.
    """
    uses = set() if uses is None else uses
    words: list[str] = []
    stack: list[object] = [root]
    while stack:
        node = stack.pop()
        if type(node) is str:
            words.append(node)
        elif type(node) is ast.Name:
            words += "Name", "id", node.id, ")"
            uses.add(node.id)
        elif type(node) is ast.Attribute:
            words += "Attribute", "attr", node.attr, "value"
            uses.add(node.attr)
            stack += ")", node.value
        elif type(node) is ast.Constant:
            words.append(ascii(node.value))
        elif type(node) is ast.Expr and isinstance(text := getattr(node.value, "value", None), str):
            words.append(" ".join(text.split()))  # Formatters re-indent docstrings.
        elif isinstance(node, ast.AST):
            words.append(type(node).__name__)
            stack.append(")")
            for name in _fields(node._fields):
                value = getattr(node, name, None)
                if type(value) is list:
                    if items := [item for item in value if item not in without] if without else value:
                        stack += items
                        stack.append(name)
                elif value is not None and (value or name != "is_lazy"):  # Python 3.15 added that
                    stack += value, name
        else:
            words.append(str(node))
    return words


@cache
def _fields(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name not in IGNORED_FIELDS]
