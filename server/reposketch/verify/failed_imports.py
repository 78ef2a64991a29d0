"""Which functions a failed import points to. Most that ran, such as decorators, are not at fault."""

import ast
from collections.abc import Iterator, Mapping

from reposketch.verify.harness.messages import Observation
from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.functions import Function, FunctionId, FunctionNode
from reposketch_shared.code.lines import first_line
from reposketch_shared.code.modules import imported_path, imports_in
from reposketch_shared.code.names import bound_by, used_by

DECLARATIONS = ast.Import | ast.ImportFrom | FunctionNode | ast.ClassDef

Functions = tuple[FunctionId, ...]


def is_failed_import(seen: Observation) -> bool:
    """Whatever asked for it: an import of its own, an example, a test or a page."""
    return bool(seen.import_at) or "ImportError" in seen.errors


def import_suspects(
    seen: Observation, entered: Mapping[FunctionId, Function], snapshot: Snapshot
) -> tuple[Functions, Functions]:
    """The function that raised, if one did, and those whose work the failing statement uses."""
    raisers = entered.keys() & snapshot.functions_at([seen.error_at] if seen.error_at else [])
    others = {target: function for target, function in entered.items() if target not in raisers}
    if not others or not seen.import_at or seen.is_of_the_text:
        return tuple(raisers), ()
    feeding = set(_feeding(*seen.import_at, entered, snapshot))
    return tuple(raisers), tuple(target for target in others if target in feeding)


def _feeding(
    path: str, line: int, entered: Mapping[FunctionId, Function], snapshot: Snapshot
) -> Iterator[FunctionId]:
    """Follows names back from the statement, through the modules' variables and the functions that ran."""
    if path not in snapshot.trees:
        return
    tree = snapshot.trees[path]
    paths = {imported_path(imported, snapshot.modules) for imported in imports_in(tree, path)}
    paths |= {target.path for target in entered}
    statements = [node for node in tree.body if first_line(node) <= line]
    names = used_by(statements.pop()) if statements else set()
    statements += [
        node for p in paths - {path} if p and p in snapshot.trees for node in snapshot.trees[p].body
    ]
    steps = [node for node in statements if not isinstance(node, DECLARATIONS)]
    variables = {name for step in steps for name in bound_by(step)}
    uses: dict[FunctionId | ast.stmt, set[str]] = {step: used_by(step) for step in steps}
    uses |= {target: used_by(function.node) for target, function in entered.items()}

    def matters(part: FunctionId | ast.stmt) -> bool:
        is_named = isinstance(part, FunctionId) and not names.isdisjoint(
            part.name.partition("#")[0].split(".")
        )
        return is_named or bool(uses[part] & variables & names)

    while reached := list(filter(matters, uses)):
        names.update(*(uses.pop(part) for part in reached))
        yield from (part for part in reached if isinstance(part, FunctionId))
