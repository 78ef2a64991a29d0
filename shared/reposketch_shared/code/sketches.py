"""File sketches. There is one copy of each file, so its sketch is always derived from it."""

import ast
import copy
from collections.abc import Collection

from reposketch_shared.code.functions import PLACEHOLDER, Function, FunctionNode, functions, parse
from reposketch_shared.code.modules import BLOCK_FIELDS
from reposketch_shared.code.names import bound_by
from reposketch_shared.code.splice import replace_bodies

DELIBERATE = "deliberately empty"
"""A comment with these words keeps an empty body in a model's sketch from being filled."""
CONSTRUCTORS = ("__new__", "__init__", "__post_init__")
MAIN_GUARD = 'if __name__ == "__main__":\n    raise SystemExit(main())\n'


def placeholders(source: str) -> list[str]:
    """In the order of filling: constructors first, so that methods see what they store."""
    found = [function for function in functions(source).values() if function.is_placeholder]
    return [function.name for function in sorted(found, key=lambda f: f.node.name not in CONSTRUCTORS)]


def with_placeholders(source: str, names: Collection[str]) -> str:
    return replace_bodies(source, dict.fromkeys(names, f"def f():\n    {PLACEHOLDER}\n"), reformat=False)


def sketch_of_reply(code: str) -> str:
    """Models write `pass`, `...` or whole bodies where a placeholder belongs."""
    found = functions(code).values()
    knows_placeholders = any(function.is_placeholder for function in found)
    lines = code.split("\n")

    def stays(function: Function) -> bool:
        is_marked = any(DELIBERATE in line for line in lines[function.first_line - 1 : function.last_line])
        is_meant = knows_placeholders or is_marked or function.is_declaration
        return function.is_placeholder or (function.is_stub and is_meant)

    return with_placeholders(code, [function.name for function in found if not stays(function)])


def outline(
    source: str, *, only: Collection[str] | None = None, brief: bool = False, keep: Collection[str] = ()
) -> str:
    """The file as another file's author needs it: no bodies but those of constructors.

    `only` keeps the named definitions, and `brief` cuts docstrings to their first paragraph.
    The functions in `keep` stay whole.
    """
    shown = [s for s in parse(source).body if only is None or not {*bound_by(s)}.isdisjoint(only)]
    whole = [function.node for name, function in functions(source).items() if name in keep]
    return ast.unparse(_without_bodies(ast.Module(shown, []), brief, whole))


def _without_bodies(node: ast.AST, brief: bool, whole: Collection[ast.AST]) -> ast.AST:
    """Copies only what it changes, since parsed trees are shared."""
    if node in whole:
        return node
    changed = copy.copy(node)
    if isinstance(changed, FunctionNode):
        changed.body = _outline_body(Function(changed.name, changed, None), brief)
        return changed
    for field in BLOCK_FIELDS:
        if block := getattr(node, field, None):
            setattr(changed, field, [_without_bodies(child, brief, whole) for child in block])
    return changed


def _outline_body(function: Function, brief: bool) -> list[ast.stmt]:
    body: list[ast.stmt] = []
    if function.docstring:
        summary = ast.Expr(ast.Constant(function.docstring.partition("\n\n")[0]))
        body.append(summary if brief else function.node.body[0])
    if function.node.name in CONSTRUCTORS and not function.is_stub:
        body += function.statements
    return body or [ast.Pass()]


def marked_sketch(source: str, targets: Collection[str]) -> str:
    """The file with only the targets marked as to do."""
    others = [name for name in placeholders(source) if name not in targets]
    return replace_bodies(source, dict.fromkeys(others, "def f():\n    pass\n"), reformat=False)
