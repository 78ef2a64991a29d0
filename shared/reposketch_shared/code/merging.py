"""Takes a revised sketch into a file, one definition at a time, so that each can be refused by itself."""

import ast
from collections.abc import Callable, Collection, Iterator
from functools import partial

from reposketch_shared.code.filling import fill_from, text_of
from reposketch_shared.code.functions import Function, FunctionNode, functions, parse
from reposketch_shared.code.insertions import add_definitions, add_imports, add_method
from reposketch_shared.code.names import Assignment, bound_by
from reposketch_shared.code.splice import function_sources, replace_header, replace_statement

Change = Callable[[str], str]


def sketch_changes(source: str, sketch: str, revisable: Collection[str]) -> Iterator[Change]:
    """Adds what is new. Of what exists, only constants and the `revisable` functions change."""
    own, texts = functions(source), function_sources(sketch)
    bound = {*bound_by(parse(source))}
    for statement in parse(sketch).body:
        if isinstance(statement, ast.Import | ast.ImportFrom):
            for alias in (alias for alias in statement.names if bound.isdisjoint(bound_by(alias))):
                single = type(statement)(**{**vars(statement), "names": [alias]})
                yield partial(add_imports, statements=[ast.unparse(single)])
        elif {*bound_by(statement)} - bound and not isinstance(statement, ast.If):
            before = "main" if isinstance(statement, FunctionNode | ast.ClassDef) else next(iter(own), "")
            yield partial(add_definitions, code=text_of(statement, sketch), before=before.partition(".")[0])
        elif isinstance(statement, Assignment):
            yield partial(_with_assignment, new=statement, text=text_of(statement, sketch))
    for name, function in functions(sketch).items():
        owner = name.rpartition(".")[0]
        if name not in own and owner in bound:
            yield partial(add_method, class_name=owner, code=texts[name])
        elif name in own and name in revisable:
            if header_of(function) != header_of(own[name]):
                yield partial(replace_header, name=name, donor=texts[name])
            if not function.is_stub and _code(function) != _code(own[name]):
                yield partial(fill_from, code=sketch, names=[name])


def with_revised(source: str, code: str, name: str) -> str:
    """A body that comes back the same keeps its layout and its comments."""
    revised, own = fill_from(source, code, [name]), functions(source)
    return revised if name in own and _code(functions(revised)[name]) != _code(own[name]) else source


def header_of(function: Function) -> tuple[str, ...]:
    node = function.node
    parts = [node.args, *node.type_params, *node.decorator_list, *filter(None, [node.returns])]
    return (*map(ast.unparse, parts), " ".join(function.docstring.split()))


def _code(function: Function) -> list[str]:
    return [ast.unparse(statement) for statement in function.statements]


def _with_assignment(source: str, new: ast.stmt, text: str) -> str:
    for old in parse(source).body:
        if isinstance(old, Assignment) and [*bound_by(old)] == [*bound_by(new)] != []:
            return source if ast.unparse(old) == ast.unparse(new) else replace_statement(source, old, text)
    return source
