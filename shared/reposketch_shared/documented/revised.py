"""What differs between a file and the sketch that the README now gives."""

import ast
import re
from collections.abc import Collection

from reposketch_shared.code.functions import Function, functions, parse
from reposketch_shared.code.names import bound_by
from reposketch_shared.code.splice import remove_functions, replace_header
from reposketch_shared.code.syntax import copied
from reposketch_shared.readme.changes import means_the_same
from reposketch_shared.repair.wording import wording_of


def revised_definitions(source: str, sketch: str, stale: Collection[str]) -> tuple[str, list[str]]:
    """The sketch with only new functions and those of `stale` that differ, and their names.

    Types that the file has already are carried over.
    """
    own, drawn = functions(source), functions(sketch)
    differing = [
        name for name in drawn if name not in own or (name in stale and _differs(own[name], drawn[name]))
    ]
    if not differing and {*bound_by(parse(sketch))} - {*bound_by(parse(source))} <= _imported(sketch):
        return "", []
    for name in (name for name in differing if name in own):
        sketch = _with_types(sketch, drawn[name], own[name])
    return remove_functions(sketch, drawn.keys() - {*differing}), differing


def _imported(source: str) -> set[str]:
    return {
        name
        for node in parse(source).body
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in bound_by(node)
    }


def _differs(old: Function, new: Function) -> bool:
    was, now = wording_of(old.docstring), wording_of(new.docstring)
    is_same_code = new.is_placeholder or [*map(ast.unparse, old.statements)] == [
        *map(ast.unparse, new.statements)
    ]
    is_same_call = _parameters(old) == _parameters(new)
    return not (
        is_same_code
        and is_same_call
        and means_the_same(was.prose, now.prose)
        and was.examples == now.examples
    )


def _parameters(function: Function) -> list[str]:
    arguments = function.node.args
    return [*(argument.arg for argument in arguments.args), *map(ast.unparse, arguments.defaults)]


def _with_types(sketch: str, function: Function, old: Function) -> str:
    node = copied(function.node)
    types = {argument.arg: argument.annotation for argument in old.node.args.args}
    for argument in node.args.args:
        argument.annotation = argument.annotation or types.get(argument.arg)
    was, now = (re.sub(r"[\d.]", "", wording_of(each.docstring).prose) for each in (old, function))
    # Other words may call for another type of result, and other numbers do not.
    node.returns, node.body = node.returns or (old.node.returns if was == now else None), [ast.Pass()]
    return replace_header(sketch, function.name, ast.unparse(node))
