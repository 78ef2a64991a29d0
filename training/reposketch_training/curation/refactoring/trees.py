"""Whether two pieces of code do the same, going by their syntax trees."""

import ast
import re
from collections.abc import Set

from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.names import bound_by, variables_in

NEGATED: dict[type[ast.cmpop], type[ast.cmpop]] = {ast.In: ast.NotIn, ast.Is: ast.IsNot}
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
ACT_ON_IMPORT = {"readline"}
GRAMMAR_RULE = re.compile(r"[pt]_")
"""PLY reads the docstrings of functions that are named so."""


def is_same(before: str, after: str, mentioned: Set[str] = frozenset()) -> bool:
    """But for docstrings' layout, `pass`, `not a in b`, and imports that nothing uses or has `mentioned`."""
    if not parses(after) or not parse(after).body:
        return False
    needed = _needed(parse(before)) | mentioned
    return _essence(parse(before), needed) == _essence(parse(after), needed)


def _needed(tree: ast.Module) -> set[str]:
    """A string may be evaluated, and an import that is tried asks whether the module is there."""
    names = variables_in(tree) | ACT_ON_IMPORT
    for node in ast.walk(tree):
        match node:
            case ast.Constant(str(text)):
                names.update(re.findall(r"\w+", text))
            case ast.Try() | ast.TryStar() | ast.With():
                names.update(bound_by(node))
            case ast.Attribute(attr="__doc__" | "getdoc") | ast.Name("getdoc"):
                names.add("__doc__")
    return names


def _essence(part: object, needed: Set[str]) -> object:
    match part:
        case list():
            pieces = (piece for each in part for piece in _pieces(each, needed))
            return [_essence(piece, needed) for piece in pieces]
        case ast.Constant(value):
            return repr(value)
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.In() | ast.Is() as operator], right)):
            return _essence(ast.Compare(left, [NEGATED[type(operator)]()], right), needed)
        case ast.AST():
            fields = {
                name: _essence(value, needed) for name, value in ast.iter_fields(part) if name != "body"
            }
            return type(part), fields, _body(part, needed)
    return part


def _body(node: ast.AST, needed: Set[str]) -> object:
    """A string that is all of the code is a value, and so is a docstring that something reads."""
    is_read = "__doc__" in needed or (isinstance(node, ast.FunctionDef) and GRAMMAR_RULE.match(node.name))
    is_value = is_read or (isinstance(node, ast.Module) and len(node.body) == 1)
    if isinstance(node, DOCUMENTED) and not is_value and (docstring := ast.get_docstring(node)) is not None:
        examples = [line.strip() for line in docstring.splitlines() if ">>>" in line]
        return re.sub(r"[\s.]", "", docstring.lower()), examples, _essence(node.body[1:], needed)
    return _essence(getattr(node, "body", None), needed)


def _pieces(part: object, needed: Set[str]) -> list[object]:
    """What a statement counts as: nothing, itself, or one import for each name."""
    if isinstance(part, ast.Import | ast.ImportFrom):
        module = getattr(part, "module", "")
        return [
            (module, getattr(part, "level", 0), alias.name, alias.asname)
            for alias in part.names
            if module == "__future__" or alias.name == "*" or not needed.isdisjoint(bound_by(alias))
        ]
    if isinstance(part, ast.Delete):  # black takes the brackets off `del (a, b)`.
        inner = (getattr(target, "elts", [target]) for target in part.targets)
        return [ast.Delete([target]) for targets in inner for target in targets]
    return [] if isinstance(part, ast.Pass) else [part]
