"""Bodies that only hand values from one described function to the next. Names say what goes where."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import permutations

from reposketch_shared.code.functions import Function
from reposketch_shared.code.names import parameter_names
from reposketch_shared.readme.vocabulary import PATH_NAMES, SAVING
from reposketch_shared.repair.wording import wording_of

LONGEST_CHAIN = 4
MOST_LINKS = 7


def chains(function: Function, others: Collection[Function]) -> Iterator[str]:
    """Each way to pass all of the parameters through a row of calls, shortest first. Examples decide."""
    given = parameter_names(function.node)
    links = [other for other in others if not other.parent and other.name != function.name][-MOST_LINKS:]
    links = [link for link in links if _required(link) and link.name not in given and not is_action(link)]
    lists = [
        argument.arg for argument in function.node.args.args if _is_list(argument) and is_action(function)
    ]
    names = [name.removesuffix("s") if name in lists[:1] else name for name in given]
    for length in range(1 if is_action(function) else 2, LONGEST_CHAIN + 1):
        for row in permutations(links, length):
            if call := _chained(row, names):
                loop = f"for {lists[0].removesuffix('s')} in {lists[0]}:\n        " if lists else ""
                yield f"\n    {loop}print({call})" if is_action(function) else f"\n    return {call}"


def action_start(function: Function, others: Collection[Function]) -> list[str]:
    """The lines of a command that load its file, call the method named like it, and save."""
    given = parameter_names(function.node)
    with_path = [
        other for other in others if not other.parent and re.search(PATH_NAMES, " ".join(_required(other)))
    ]
    savers = [other for other in with_path if SAVING.search(other.name)]
    loaders = [other for other in with_path if other not in savers and not is_action(other)]
    if not (
        is_action(function)
        and given[:1] == ["path"]
        and loaders
        and len(_required(loaders[-1])) <= len(given)
    ):
        return []
    classes = [other.parent.name for other in others if other.parent]
    holder = next((name.lower() for name in classes if name.lower() not in given), "loaded")
    count = len(_required(loaders[-1]))
    lines = [f"{holder} = {loaders[-1].name}({', '.join(given[:count])})"]
    action, values = function.name.removeprefix("run_"), given[count:]
    methods = [other for other in others if other.parent and action in other.node.name.split("_")]
    if methods and len(_required(methods[0])) <= len(values) <= len(_parameters(methods[0])):
        gives = any(isinstance(node, ast.Return) and node.value for node in ast.walk(methods[0].node))
        lines.append(f"{'result = ' * gives}{holder}.{methods[0].node.name}({', '.join(values)})")
        if savers and len(_required(savers[-1])) == 2 and SAVING.search(wording_of(function.docstring).prose):
            arguments = ("path" if re.search(PATH_NAMES, name) else holder for name in _required(savers[-1]))
            lines.append(f"{savers[-1].name}({', '.join(arguments)})")
    return lines


def is_action(function: Function) -> bool:
    """Whether it is the computed sketch of a command, which prints its result."""
    returns_nothing = isinstance(function.node.returns, ast.Constant)
    return returns_nothing and bool(re.fullmatch(r"run(_\w+)?", function.name))


def _chained(row: Sequence[Function], names: list[str]) -> str | None:
    """The first call may take values by position. A later one takes the last result, and others by name."""
    call, unused = "", list(names)
    for link in row:
        wanted, arguments = _parameters(link)[bool(call) :], [call] * bool(call)
        for name in wanted:
            strangers = [
                value
                for value in unused
                if not call and not any(value in _parameters(other) for other in row)
            ]
            value = (
                name if name in names else next(iter(strangers), None) if name in _required(link) else None
            )
            if value is None and name in _required(link):
                return None
            if value:
                arguments.append(
                    value if len(arguments) == _parameters(link).index(name) else f"{name}={value}"
                )
                unused = [other for other in unused if other != value]
        call = f"{link.name}({', '.join(arguments)})"
    return None if unused else call


def _parameters(function: Function) -> list[str]:
    return [argument.arg for argument in function.node.args.args if argument.arg != "self"]


def _required(function: Function) -> list[str]:
    return _parameters(function)[: len(_parameters(function)) - len(function.node.args.defaults)]


def _is_list(argument: ast.arg) -> bool:
    return bool(argument.annotation and ast.unparse(argument.annotation).startswith("list"))
