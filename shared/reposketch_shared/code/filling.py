"""Takes the bodies in a reply into a file, with the imports and helpers that they need."""

import ast
import copy
import re
import textwrap
from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import NamedTuple

from reposketch_shared.code.functions import Function, FunctionNode, functions, parse
from reposketch_shared.code.insertions import add_attribute, add_definitions, add_imports, add_method
from reposketch_shared.code.lines import first_line
from reposketch_shared.code.names import (
    Assignment,
    bound_by,
    bound_in,
    parameter_names,
    used_by,
    variables_in,
)
from reposketch_shared.code.splice import (
    function_sources,
    replace_bodies,
    under_header,
    with_first_statements,
)

ELISION = re.compile(
    r"""^\s*\#[\W\s]*(
        (the\ )?(rest|remainder)(\ of\ (\w+\ )?(code|function|method|class|file|body|implementation|logic))?
            \W+((is|are|remains?|stays?|goes|the)\ )*(unchanged|same|omitted|here|as\ before)
        | (existing|previous)\ code\W*(here)?$
        | (same\ as\ before|unchanged)\W*$
    )""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
RECEIVERS = ("self", "cls")


class Support(NamedTuple):
    """Something that a reply defines and the file lacks."""

    statement: ast.stmt
    owner: str = ""
    """The class that it would join."""


def fill_from(source: str, code: str, names: Collection[str]) -> str:
    """`code` may hold the functions, their class, the whole file, or one body alone.

    A function that it leaves out, or only pretends to write, stays as it is.
    """
    own = functions(source)
    targets = [function for name, function in own.items() if name in names]
    if len(targets) == 1 and _is_body_of(targets[0], code):
        code = under_header(f"def {targets[0].node.name}({ast.unparse(targets[0].node.args)}):", code)
    offered, namesakes = _by_last_name(functions(code)), _by_last_name(own)
    texts = function_sources(code, {f.name for target in targets for f in offered[target.node.name]})
    donors, used = {}, set[str]()
    for target in targets:
        donor = _counterpart(target, offered[target.node.name], namesakes[target.node.name])
        if donor and not donor.is_stub and not _elides(donor, texts[donor.name]):
            donors[target.name] = with_first_statements(texts[donor.name], _stand_ins(target, donor))
            used.update(*map(used_by, donor.statements))
    if not donors:
        return source
    first_user = re.split(r"[.#]", next(iter(donors)))[0]
    return _with_support(replace_bodies(source, donors), code, used, first_user)


def in_its_class(node: FunctionNode, name: str) -> str:
    """A function as code that `fill_from` can place."""
    owner = name.rpartition(".")[0]
    code = ast.unparse(node) + "\n"
    return f"class {owner}:\n{textwrap.indent(code, '    ')}" if owner.isidentifier() else code


def text_of(statement: ast.stmt, code: str) -> str:
    return "\n".join(code.split("\n")[first_line(statement) - 1 : statement.end_lineno]) + "\n"


def has_elision(code: str) -> bool:
    """Whether a comment stands in for code, as in "rest unchanged"."""
    return ELISION.search(code) is not None


def _elides(function: Function, text: str) -> bool:
    for statement in function.statements:
        match statement:
            case ast.Expr(ast.Constant(value)) if value is Ellipsis:
                return True
    return has_elision(text)


def _is_body_of(target: Function, code: str) -> bool:
    """Whether the code is the function's body alone, and not an example of its use."""
    if any(function.node.name == target.node.name for function in functions(code).values()):
        return False
    work = [s for s in parse(code).body if not isinstance(s, FunctionNode | ast.ClassDef)]
    if any(isinstance(node, ast.Return) for statement in work for node in ast.walk(statement)):
        return not any(isinstance(node, FunctionNode) for statement in work for node in ast.walk(statement))
    used = {name for statement in work for name in used_by(statement)}
    return target.node.name not in used and not used.isdisjoint([*parameter_names(target.node), "print"])


def _by_last_name(found: dict[str, Function]) -> dict[str, list[Function]]:
    grouped = defaultdict[str, list[Function]](list)
    for function in found.values():
        grouped[function.node.name].append(function)
    return grouped


def _counterpart(target: Function, answers: list[Function], namesakes: list[Function]) -> Function | None:
    """Of the reply's functions of that name, given the file's."""
    twins = [function for function in namesakes if _scope(function) == _scope(target)]
    candidates = [function for function in answers if _scope(function) == _scope(target)]
    if not candidates:
        # A method that came without its class is placed only if it can be no other.
        rivals = [f for f in namesakes if f not in twins and (f.is_placeholder or not f.parent)]
        candidates = [] if rivals else [function for function in answers if not function.parent]
    if len(twins) > 1:
        twins = [function for function in twins if _role(function) == _role(target)]
        candidates = [function for function in candidates if _role(function) == _role(target)]
    if len(twins) == 1:
        return next((function for function in reversed(candidates) if not function.is_stub), None)
    return candidates[twins.index(target)] if len(candidates) == len(twins) else None


def _scope(function: Function) -> str:
    return function.name.rpartition(".")[0]


def _role(function: Function) -> list[str]:
    """What tells a property's getter from its setter, and an overload from its implementation."""
    return [ast.unparse(decorator) for decorator in function.node.decorator_list]


def _stand_ins(target: Function, donor: Function) -> list[str]:
    """The sketch's signature stands, so parameters that the reply renamed or added become variables."""
    ours, theirs = parameter_names(target.node), parameter_names(donor.node)
    new = [name for name in theirs if name not in (*ours, *RECEIVERS)]
    lost = [name for name in ours if name not in (*theirs, *RECEIVERS)]
    values = _defaults(donor.node.args) | dict(zip(new, lost, strict=False))
    return [f"{name} = {values[name]}" for name in new if name in values]


def _defaults(given: ast.arguments) -> dict[str, str]:
    positional = zip(reversed(given.posonlyargs + given.args), reversed(given.defaults), strict=False)
    pairs = [*positional, *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    return {parameter.arg: ast.unparse(default) for parameter, default in pairs if default}


def _with_support(source: str, code: str, used: set[str], first_user: str) -> str:
    """Adds what the reply defines, the file lacks and the new bodies use, directly or not."""
    offers = list(_offers(source, code))
    taken: list[Support] = []
    while new := [o for o in offers if o not in taken and not used.isdisjoint(bound_by(o.statement))]:
        taken += new
        used = used.union(*(used_by(offer.statement) for offer in new))
    for statement, owner in (offer for offer in offers if offer in taken):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            source = add_imports(source, [ast.unparse(statement)])
        elif not owner:
            before = "" if _needs_later_code(statement, source, first_user) else first_user
            source = add_definitions(source, text_of(statement, code), before=before)
        elif isinstance(statement, FunctionNode):
            name = next(name for name, f in functions(code).items() if f.node.lineno == statement.lineno)
            source = add_method(source, owner, function_sources(code, [name])[name])
        else:
            source = add_attribute(source, owner, ast.unparse(statement))
    return source


def _needs_later_code(statement: ast.stmt, source: str, name: str) -> bool:
    """Whether the statement could not run if it stood before the named definition."""
    body = parse(source).body
    position = next((index for index, other in enumerate(body) if name in bound_by(other)), 0)
    later = {bound for other in body[position:] for bound in bound_by(other)}
    is_function = isinstance(statement, FunctionNode)
    parts = [p for p in ast.iter_child_nodes(statement) if not (is_function and isinstance(p, ast.stmt))]
    return any(later & variables_in(part) for part in parts)


def _offers(source: str, code: str) -> Iterator[Support]:
    bound = bound_in(source)
    classes = {node.name: node for node in parse(source).body if isinstance(node, ast.ClassDef)}
    for statement in parse(code).body:
        match statement:
            case ast.Import(aliases):
                for alias in aliases:
                    is_new_submodule = "." in alias.name and f"import {alias.name}" not in source
                    if is_new_submodule or bound.isdisjoint(bound_by(alias)):
                        yield Support(copy.replace(statement, names=[alias]))
            case ast.ImportFrom(names=aliases):
                new = [alias for alias in aliases if bound.isdisjoint(bound_by(alias))]
                yield from (Support(copy.replace(statement, names=[alias])) for alias in new)
            case ast.ClassDef(name) if name in classes:
                yield from _new_members(classes[name], statement.body)
            case ast.FunctionDef() | ast.AsyncFunctionDef() if parameter_names(statement)[:1] == ["self"]:
                for only_class in classes.values() if len(classes) == 1 else ():
                    yield from _new_members(only_class, [statement])
            case _ if _is_definition(statement) and bound.isdisjoint(bound_by(statement)):
                yield Support(statement)


def _new_members(owner: ast.ClassDef, members: list[ast.stmt]) -> Iterator[Support]:
    bound = {name for member in owner.body for name in bound_by(member)}
    for member in members:
        is_wanted = isinstance(member, FunctionNode | Assignment)
        if is_wanted and bound.isdisjoint(bound_by(member)):
            yield Support(member, owner.name)


def _is_definition(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Try):  # an optional import
        return isinstance(statement.body[0], ast.Import | ast.ImportFrom)
    return isinstance(statement, FunctionNode | ast.ClassDef | Assignment)
