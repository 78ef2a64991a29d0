"""What a README's Python examples show about the project's names."""

import ast
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field

from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.modules import Import, imports_in
from reposketch_shared.readme.blocks import PYTHON_LANGUAGES, Block, Kind
from reposketch_shared.readme.sessions import session_parts


@dataclass
class Usage:
    imports: list[Import] = field(default_factory=list)
    calls: dict[str, list[ast.Call]] = field(default_factory=dict)
    """By dotted name. A method is under its class, as `Cart.add`."""
    attributes: list[str] = field(default_factory=list)
    """Read or set without a call, as `Cart.lines`."""
    instances: dict[str, str] = field(default_factory=dict)
    """The class of each variable."""
    holders: set[str] = field(default_factory=set)
    """The names that stand before a dot."""
    aliases: dict[str, str] = field(default_factory=dict)
    """What each name from `import ... as name` stands for."""


def find_usage(blocks: Iterable[Block]) -> Usage:
    usage = Usage()
    for block in blocks:
        if block.kind is Kind.CODE and block.language in PYTHON_LANGUAGES:
            code = textwrap.dedent(block.text)
            for source in [code] if parses(code) else (part.source for part in session_parts(code)):
                if parses(source):
                    _read(parse(source), usage)
    return usage


def _read(tree: ast.Module, usage: Usage) -> None:
    usage.imports += imports_in(tree, "")
    nodes = [node for statement in tree.body for node in ast.walk(statement)]
    called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        match node:
            case ast.alias(name, str(alias)):
                usage.aliases[alias] = name
            case ast.Assign([ast.Name(variable)], ast.Call(maker)) | ast.withitem(
                ast.Call(maker), ast.Name(variable)
            ) if (name := ast.unparse(maker).rpartition(".")[2])[:1].isupper():
                usage.instances[variable] = name
            case ast.Call(callee):
                usage.calls.setdefault(_dotted(callee, usage), []).append(node)
            case ast.Attribute(ast.Name(variable)) if variable in usage.instances and id(node) not in called:
                usage.attributes.append(_dotted(node, usage))
    # In `@total.register`, `total` is a function.
    marks = {id(mark) for node in nodes for mark in getattr(node, "decorator_list", ())}
    attributes = (node for node in nodes if isinstance(node, ast.Attribute) and id(node) not in marks)
    names = (node.value.id for node in attributes if isinstance(node.value, ast.Name))
    usage.holders.update(usage.aliases.get(name, name) for name in names)


def _dotted(node: ast.expr, usage: Usage) -> str:
    match node:
        case ast.Attribute(ast.Name(variable), attribute) if variable in usage.instances:
            return f"{usage.instances[variable]}.{attribute}"
        case ast.Attribute(ast.Call(ast.Name(maker)), attribute) if maker[0].isupper():
            return f"{maker}.{attribute}"
    root, dot, rest = ast.unparse(node).partition(".")
    return usage.aliases.get(root, root) + dot + rest
