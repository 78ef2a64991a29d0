"""Which of ty's reports are faults for certain. Working code does much that a type checker cannot follow."""

import ast
import re
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

from reposketch.verify.report import Finding, Problem
from reposketch.verify.snapshot import Snapshot
from reposketch.verify.systems import other_system
from reposketch_shared.code.distributions import REMOVED, catches
from reposketch_shared.code.modules import module_name
from reposketch_shared.code.names import bound_by

EXPECTED_ERRORS = {
    Problem.UNDEFINED_NAME: ("NameError",),
    Problem.MISSING_MODULE: ("ImportError", "ModuleNotFoundError"),
    Problem.MISSING_IMPORTED_NAME: ("ImportError",),
    Problem.MISSING_ATTRIBUTE: ("AttributeError",),
    Problem.ARGUMENTS: ("TypeError",),
}
GIVEN_BY_A_HOST = ("get_ipython", "__IPYTHON__")
WINDOWS_ONLY = ("msvcrt", "winreg", "winsound")
# Their members depend on the operating system or the version of Python.
VARY_BY_SYSTEM = {
    *("os", "sys", "signal", "socket", "ctypes", "select", "subprocess", "asyncio"),
    *("platform", "types", "typing", *WINDOWS_ONLY),
}
PLATFORM_TEST = re.compile(
    r"TYPE_CHECKING|platform|os\.name|version_info|hexversion|hasattr|WIN|(?i:windows)"
)


def is_certain(finding: Finding, snapshot: Snapshot) -> bool:
    around = list(enclosing(snapshot.trees[finding.path], finding.line))
    line = snapshot.files[finding.path].split("\n")[finding.line - 1]
    if any(_is_guard(node, finding) for node in around):
        return False
    match finding.problem:
        case Problem.MISSING_MODULE:
            return _is_missing_module(finding, snapshot) and not other_system(module_name(finding.path))
        case Problem.MISSING_IMPORTED_NAME:
            doubts = (
                _is_undocumented(finding),
                _may_be_there(finding, snapshot),
                _is_library(finding, snapshot),
            )
            return not (any(doubts) or other_system(module_name(finding.path)))
        case Problem.UNDEFINED_NAME:
            return finding.subject not in GIVEN_BY_A_HOST and not _has_foreign_names(finding.path, snapshot)
        case Problem.MISSING_ATTRIBUTE:
            return "# type: ignore" not in line and _is_missing_attribute(finding, around, snapshot)
        case Problem.ARGUMENTS:
            # With `*args`, the count rests on inferred types.
            is_unclear = re.search(r"[(,] ?\*+\w|# type: ignore", line)
            return not is_unclear and _has_plain_callee(finding, around, snapshot)
    return True


def enclosing(node: ast.AST, line: int) -> Iterator[ast.stmt]:
    """The statements that hold a line, outermost first."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.stmt):
            if child.lineno <= line <= (child.end_lineno or 0):
                yield child
                yield from enclosing(child, line)
        elif not isinstance(child, ast.expr):
            yield from enclosing(child, line)


def _has_plain_callee(finding: Finding, around: list[ast.stmt], snapshot: Snapshot) -> bool:
    """As opposed to one that is picked at run time, or a constructor that is written elsewhere."""
    calls = [node for statement in around[-1:] for node in ast.walk(statement) if isinstance(node, ast.Call)]
    callees = [call.func for call in calls if call.lineno <= finding.line <= (call.end_lineno or 0)]
    namesakes = [node for node in snapshot.bindings if _last_name(node) in map(_last_name, callees)]
    if any(_is_variable(callee, around, namesakes) for callee in callees):
        return False
    # attrs writes a constructor by decorator, and `__new__` may take other arguments than `__init__`.
    if finding.subject == "object.__init__":
        return not any(isinstance(node, ast.ClassDef) and node.decorator_list for node in namesakes)
    if finding.subject.endswith("ExceptionGroup.__init__"):
        return not _is_defined_anywhere("__new__", snapshot.bindings)
    return not re.match(r"_[A-Z]\w*\.", finding.subject)  # The type stubs' private bases are too narrow.


def _is_variable(callee: ast.expr, around: list[ast.stmt], bindings: list[ast.AST]) -> bool:
    name = _last_name(callee)
    namesakes = [node for node in bindings if _last_name(node) == name]
    if namesakes and not any(isinstance(node, ast.stmt) for node in namesakes):
        return True
    scope = ast.FunctionDef if isinstance(callee, ast.Name) else ast.ClassDef
    statements = [statement for node in around if isinstance(node, scope) for statement in node.body]
    is_assigned = any(name in bound_by(s) for s in statements if not isinstance(s, ast.FunctionDef))
    return is_assigned or (scope is ast.ClassDef and any(isinstance(n, ast.Attribute) for n in namesakes))


def _last_name(node: ast.AST) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name) | ast.FunctionDef(name) | ast.ClassDef(name):
            return name
    return ""


def _is_guard(node: ast.stmt, finding: Finding) -> bool:
    match node:
        case ast.Try():
            return catches(node, *EXPECTED_ERRORS[finding.problem])
        case ast.If(test):
            return bool(PLATFORM_TEST.search(ast.unparse(test)))
        case ast.With(items):
            return any(
                "raises" in (text := ast.unparse(item).lower()) or "suppress" in text for item in items
            )
    return False


def _is_missing_module(finding: Finding, snapshot: Snapshot) -> bool:
    """A library that is not installed is a need, and a script may import the module beside it."""
    top_level, _, inner = finding.subject.partition(".")
    folder = finding.path.rpartition("/")[0]
    if not top_level or top_level in REMOVED - snapshot.own_names:
        return True
    if top_level in sys.stdlib_module_names:
        return bool(inner)
    is_beside = f"{folder}/{top_level}.py" in snapshot.files and f"{folder}/__init__.py" not in snapshot.files
    stem = finding.subject.replace(".", "/")
    is_compiled = any(re.fullmatch(rf"(src/)?{stem}(\.[\w-]+)?\.(so|pyd)", path) for path in snapshot.assets)
    return top_level in snapshot.own_names and not (is_beside or is_compiled)


def _is_undocumented(finding: Finding) -> bool:
    """The standard library has names that its type stubs leave out."""
    module = _quoted_first(finding)
    is_standard = module.partition(".")[0] in sys.stdlib_module_names
    is_private = finding.subject.startswith("_") and (is_standard or module == "typing_extensions")
    if is_private or module in WINDOWS_ONLY:
        return True
    sources = Path(sysconfig.get_path("stdlib")).glob(f"{module.replace('.', '/')}.py") if is_standard else ()
    return any(
        re.search(rf"^(def|class) {finding.subject}\b", file.read_text("utf-8"), re.MULTILINE)
        for file in sources
    )


def _may_be_there(finding: Finding, snapshot: Snapshot) -> bool:
    """The project's module may set the name through `globals()`, or import it under a guard."""
    path = snapshot.modules.get(_quoted_first(finding), "")
    statements = snapshot.trees[path].body if path in snapshot.trees else []
    guards = [statement for statement in statements if isinstance(statement, ast.Try | ast.If)]
    return "globals()" in snapshot.files.get(path, "") or any(finding.subject in bound_by(g) for g in guards)


def _is_library(finding: Finding, snapshot: Snapshot) -> bool:
    """ty takes a folder such as examples/flask for the library, if that is not installed."""
    top_level = _quoted_first(finding).partition(".")[0]
    return f"/{top_level}/" in finding.path and top_level not in snapshot.own_names


def _quoted_first(finding: Finding) -> str:
    """The module or the class that lacks something."""
    return finding.message.split("`")[1]


def _has_foreign_names(path: str, snapshot: Snapshot) -> bool:
    """Whether names may come from a star import that ty cannot see into, or from `globals()`."""
    visible = snapshot.own_names | sys.stdlib_module_names
    starred = re.findall(r"from (\w+)\S* import \*", snapshot.files[path])
    return "globals()" in snapshot.files[path] or not visible.issuperset(starred)


def _is_missing_attribute(finding: Finding, around: list[ast.stmt], snapshot: Snapshot) -> bool:
    """On `self`, on a module, or on an instance of the project's classes, where nothing ever sets it."""
    owner = _quoted_first(finding)
    nodes = snapshot.bindings
    classes = [node for node in nodes if isinstance(node, ast.ClassDef)]
    if finding.message.startswith("Module "):
        if owner.partition(".")[0] not in snapshot.own_names:
            return owner in sys.stdlib_module_names - VARY_BY_SYSTEM and not finding.subject.startswith("_")
        return not (_is_set_from_outside(finding.subject, nodes) or _may_be_there(finding, snapshot))
    if owner == "self":
        owner = next((node.name for node in reversed(around) if isinstance(node, ast.ClassDef)), "")
    elif finding.subject.startswith("_"):
        return False  # The object may be a proxy that is only annotated as the class.
    definitions = [node for node in classes if node.name == owner]
    if not definitions or "Mixin" in owner or _is_set_from_outside(finding.subject, nodes):
        return False
    if any(_last_name(base) in ("type", "Protocol") for node in definitions for base in node.bases):
        return False  # Their instances are of other classes, with attributes of their own.
    # A subclass may supply what its base uses, and `setattr` anything.
    is_base = any(
        ast.unparse(base).partition("[")[0].endswith(owner) for node in classes for base in node.bases
    )
    is_dynamic = any(re.search(r"setattr|__dict__|vars\(", ast.unparse(node)) for node in definitions)
    return not is_dynamic and not (is_base and _is_defined_anywhere(finding.subject, nodes))


def _is_set_from_outside(name: str, nodes: list[ast.AST]) -> bool:
    return any(
        isinstance(node, ast.Attribute)
        and node.attr == name
        and isinstance(node.ctx, ast.Store)
        and ast.unparse(node.value) != "self"
        for node in nodes
    )


def _is_defined_anywhere(name: str, nodes: list[ast.AST]) -> bool:
    return any(_last_name(node) == name for node in nodes)
