"""Which of a README's Python blocks call the project."""

import ast
import re
from collections import ChainMap
from collections.abc import Collection
from dataclasses import replace

from reposketch_shared.code.functions import FunctionNode, parse, parses
from reposketch_shared.code.modules import imports_in
from reposketch_shared.readme.blocks import STRAIGHT_QUOTES, Block
from reposketch_shared.readme.example import Example
from reposketch_shared.readme.scripts import bound_names, free_names, python_steps
from reposketch_shared.readme.typos import mistyped_steps


class Relevance:
    """Keeps the Python blocks that call the project, and the data that those blocks rely on."""

    def __init__(self, programs: Collection[str], names: Collection[str]) -> None:
        self._programs = programs
        self._names = names
        self._helpers: dict[str, Example] = {}
        """Functions and classes of the reader's that no example has needed yet."""
        self._unused: dict[str, Example] = {}
        """Data that no example has needed yet, by variable."""
        self.variables: set[str] = set()

    def calling_the_project(self, steps: list[Example]) -> list[Example]:
        known = _bound_by(steps)
        imports = (imported for step in steps for imported in imports_in(parse(step.source), ""))
        ours = {imported.name for imported in imports if imported.module.partition(".")[0] in self._programs}
        only_defines = all(map(_only_defines, steps))
        ours |= {name for name in known if only_defines and name in self._names}
        steps = [step for step in steps if not self._is_signature(step, known) and not _redefines(step, ours)]
        steps = [step for step in steps if not _cannot_succeed(step)]
        source = "\n".join(step.source for step in steps)
        if not steps or not parses(source):
            return []
        if not self._calls_the_project(source, steps, only_defines):
            data = {
                name: step for step in steps if _is_data(step.source) for name in bound_names(step.source)
            }
            self._unused |= data
            self.variables -= data.keys()
            self._helpers |= {name: s for s in steps if _is_definition(s) for name in bound_names(s.source)}
            return []
        # A bare `total(1)` means the project's, even if the README has listed a `def total`.
        at_hand = ChainMap(
            self._unused, self._helpers if any(name in source for name in self._programs) else {}
        )
        wanted = sorted(free_names(source) - self.variables)
        steps = [*dict.fromkeys(at_hand[name] for name in wanted if name in at_hand), *steps]
        self.variables |= _bound_by(steps)
        return steps

    def mistyped(self, block: Block, steps: list[Example], *, has_output: bool) -> list[Example]:
        """`steps` are what was read from the block. One that imports only other libraries is not ours."""
        words = set(re.findall(r"\w+", block.text))
        if not steps and "import" in words and words.isdisjoint([*self._programs, *self.variables]):
            return []
        straight = replace(block, text=block.text.translate(STRAIGHT_QUOTES))
        lines = {step.line for step in mistyped_steps(straight, has_output=has_output)}
        return [step for step in mistyped_steps(block, has_output=has_output) if step.line in lines]

    def _is_signature(self, step: Example, known: set[str]) -> bool:
        """`add(name, quantity=1)`, where nothing is called `name`."""
        match parse(step.source).body:
            case [ast.Expr(ast.Call(args=arguments))] if step.expected is None:
                names = {part.id for part in arguments if isinstance(part, ast.Name) and part.id.islower()}
                shown = ChainMap(self._unused, self._helpers)
                unknown = (name for name in names - known - self.variables if name not in shown)
                return any(map(free_names, unknown))
        return False

    def _calls_the_project(self, source: str, steps: list[Example], only_defines: bool) -> bool:
        tree, free = parse(source), free_names(source)
        if any(imported.module.partition(".")[0] in self._programs for imported in imports_in(tree, "")):
            return True
        if only_defines:
            return False
        if free & self.variables or not free.isdisjoint(self._programs):
            return True
        states_a_result = "assert " in source or any(step.expected for step in steps)
        return any(name not in self._unused for name in free) and (states_a_result or _constructs(tree, free))


def steps_in(block: Block) -> list[Example]:
    """Curly quotes are straightened only where they keep code from parsing: in a string they are data."""
    straight = block.text.translate(STRAIGHT_QUOTES)
    straightened = python_steps(replace(block, text=straight)) if straight != block.text else []
    return max(python_steps(block), [replace(step, block=block.id) for step in straightened], key=len)


def _bound_by(steps: list[Example]) -> set[str]:
    return {name for step in steps for name in bound_names(step.source)}


def _is_definition(step: Example) -> bool:
    return isinstance(parse(step.source).body[0], FunctionNode | ast.ClassDef)


def _only_defines(step: Example) -> bool:
    is_import = isinstance(parse(step.source).body[0], ast.Import | ast.ImportFrom)
    return step.expected is None and (is_import or _is_definition(step) or _is_data(step.source))


def _redefines(step: Example, ours: set[str]) -> bool:
    """A definition of one of the project's names is a listing, which would hide the project's."""
    return (_is_definition(step) or _is_data(step.source)) and not ours.isdisjoint(bound_names(step.source))


def _cannot_succeed(step: Example) -> bool:
    """A `raise` or a `return`, a statement with a `...` for its reader to fill in, or one of Python 2."""
    if re.match(r"print ?>>|[^\n#]*\bsys\.argv\[[1-9]\][^\n]*\Z", step.source):
        return True  # Nor is a step started with arguments.
    statement = parse(step.source).body[0]
    kinds = set(map(type, ast.walk(statement)))
    if ast.Return in kinds and kinds.isdisjoint([ast.FunctionDef, ast.AsyncFunctionDef]):
        return True
    if step.expected is not None or not isinstance(statement, ast.Expr | ast.Assign):
        return step.expected is None and isinstance(statement, ast.Raise)
    holders = (
        node
        for node in ast.walk(statement)
        if isinstance(node, ast.Call | ast.keyword | ast.List | ast.Assign)
    )
    parts = (part for holder in holders for part in ast.iter_child_nodes(holder))
    return any(isinstance(p, ast.Constant) and p.value is ... for p in parts)


def _constructs(tree: ast.Module, free: set[str]) -> bool:
    """Whether the block starts like `cart = Cart()`, leaving out the import."""
    match tree.body[0]:
        case ast.Assign(value=ast.Call(ast.Name(name))):
            return name in free
    return False


def _is_data(source: str) -> bool:
    match parse(source).body[0]:
        case ast.Assign([ast.Name() | ast.Tuple(), *_]) as assignment:
            return not any(isinstance(node, ast.Call) for node in ast.walk(assignment))
    return False
