"""What a README's Python examples show about the project's names."""

import ast
import re
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, field

from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.modules import Import, imports_in
from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.sentences import SPAN
from reposketch_shared.readme.sessions import IPYTHON, session_parts

TYPED_CLASS = re.compile(r"(?m)^ *>>> class (\w+)")
STATEMENT_START = re.compile(r"\n(?=[\w@])(?!(?:else|elif|except|finally)\b)")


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
    variables: set[str] = field(default_factory=set)
    """The names that are assigned, indexed or computed with, or whose attributes are set."""
    parameters: set[str] = field(default_factory=set)
    bases: dict[str, list[str]] = field(default_factory=dict)
    """For each class that is defined, the first name in each of its bases."""
    tried_classes: set[str] = field(default_factory=set)
    """Those that a block defines and then calls, or types at a prompt, as a listing does not."""
    aliases: dict[str, str] = field(default_factory=dict)
    """What each name from `import ... as name` stands for."""


def find_usage(blocks: Iterable[Block]) -> Usage:
    usage = Usage()
    for block in blocks:
        for source in filter(parses, _sources(block)):
            _read(parse(source), usage)
        usage.tried_classes.update(TYPED_CLASS.findall(block.text))
    return usage


def _sources(block: Block) -> list[str]:
    """A block with one fault, or with a listing in it, still shows the rest."""
    if block.kind is not Kind.CODE:
        return [span for span in SPAN.findall(block.text) if span.startswith("from ")]
    if not block.is_python:
        return []
    if parses(code := textwrap.dedent(block.text)) and not IPYTHON.match(code):
        return [code]
    script = re.split(r"(?m)^ *>>>|^In \[", code, maxsplit=1)[0]
    parts = (part for part in STATEMENT_START.split(script) if block.language or "import " in part)
    # A decorator parses only above a definition.
    statements = [part + "\ndef f(): pass" * part.startswith("@") for part in parts]
    return statements + [part.source for part in session_parts(code)]


def _read(tree: ast.Module, usage: Usage) -> None:
    usage.imports += imports_in(tree, "")
    nodes = [node for statement in tree.body for node in ast.walk(statement)]
    called = {id(node.func) for node in nodes if isinstance(node, ast.Call)}
    for node in nodes:
        match node:
            case ast.alias(name, str(alias)) if not name.startswith(f"{alias}."):
                usage.aliases[alias] = name
            case ast.arg(name):
                usage.parameters.add(name)
            case ast.ClassDef(name, bases):
                usage.bases[name] = [_dotted(base, usage).partition(".")[0] for base in bases]
            case ast.Assign([ast.Name(variable)], ast.Call(maker)) if made := _class_name(maker):
                usage.instances[variable] = made
            case ast.withitem(ast.Call(maker), ast.Name(variable)) if _abbreviates(
                variable, _class_name(maker)
            ):
                usage.instances[variable] = _class_name(maker)
            case ast.Call(callee):
                usage.calls.setdefault(_dotted(callee, usage), []).append(node)
            case ast.Attribute(ast.Name(variable)) if variable in usage.instances and id(node) not in called:
                usage.attributes.append(_dotted(node, usage))
    # In `@total.register`, `total` is a function. Like a base class, a decorator needs no call to exist.
    marks = {
        mark for node in nodes for part in ("decorator_list", "bases") for mark in getattr(node, part, ())
    }
    for node in (node for node in nodes if isinstance(node, ast.Attribute)):
        if node in marks or node.attr == "register":
            usage.calls.setdefault(_dotted(node, usage), [])
        elif isinstance(node.value, ast.Name):
            usage.holders.add(usage.aliases.get(node.value.id, node.value.id))
    tried = {node.id for node in nodes if isinstance(node, ast.Name) and id(node) in called}
    usage.tried_classes |= tried & {node.name for node in tree.body if isinstance(node, ast.ClassDef)}
    usage.variables.update(filter(None, map(_variable_in, nodes)))


def _variable_in(node: ast.AST) -> str:
    match node:
        case (
            ast.Name(name, ast.Store())
            | ast.Attribute(ast.Name(name), ctx=ast.Store())
            | ast.Subscript(ast.Name(name))
            | ast.BinOp(ast.Name(name))
            | ast.BinOp(right=ast.Name(name))
            | ast.For(iter=ast.Name(name))
            | ast.Call(ast.Name("print" | "len"), [ast.Name(name)])
        ):
            return name
        case ast.Call(ast.Name("len" | "list"), [ast.Attribute() as value]):
            return ast.unparse(value)
    return ""


def _class_name(maker: ast.expr) -> str:
    name = ast.unparse(maker).rpartition(".")[2]
    return name if name[:1].isupper() else ""


def _abbreviates(variable: str, name: str) -> bool:
    """`with` may give any object: `db` is the `Database` that was opened, but `fh` is no `Lock`."""
    letters = iter(name.lower())
    return all(letter in letters for letter in variable.rpartition("_")[2].lower())


def _dotted(node: ast.expr, usage: Usage) -> str:
    match node:
        case ast.Attribute(ast.Name(variable), attribute) if variable in usage.instances:
            return f"{usage.instances[variable]}.{attribute}"
        case ast.Attribute(ast.Call(ast.Name(maker)), attribute) if maker[0].isupper():
            return f"{maker}.{attribute}"
    root, dot, rest = ast.unparse(node).partition(".")
    return usage.aliases.get(root, root) + dot + rest
