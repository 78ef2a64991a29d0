"""Imports that a rule can add, correct, move or remove."""

import ast
import builtins
import copy
import symtable
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache

from reposketch_shared.code.calls import file_imports
from reposketch_shared.code.functions import functions, parse, parses
from reposketch_shared.code.insertions import add_imports
from reposketch_shared.code.modules import imported_path, imports_in, module_name, module_paths
from reposketch_shared.code.names import bound_by, bound_in, defined_in, variables_in
from reposketch_shared.code.splice import replace_bodies, replace_statement

STANDARD_NAMES = {
    "abc": "ABC abstractmethod",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "collections.abc": "Callable Iterable Iterator Mapping Sequence",
    "dataclasses": "asdict dataclass field",
    "datetime": "date timedelta timezone",
    "decimal": "Decimal InvalidOperation ROUND_HALF_UP",
    "enum": "Enum",
    "fractions": "Fraction",
    "functools": "lru_cache partial reduce wraps",
    "itertools": "chain groupby",
    "math": "ceil floor sqrt",
    "operator": "attrgetter itemgetter",
    "pathlib": "Path",
    "statistics": "mean median",
    "string": "Template",
    "tkinter": "filedialog messagebox simpledialog ttk",
    "typing": "Any Dict List Optional Set Tuple Union",
}
ALIASES = {"np": "numpy", "pd": "pandas", "plt": "matplotlib.pyplot", "sa": "sqlalchemy", "tk": "tkinter"}
# Plain words, so each group counts only in a project whose code holds its key.
LIBRARY_NAMES = {
    "Flask(": {
        "flask": "Blueprint Flask abort flash jsonify redirect render_template request session url_for",
        "flask_login": "LoginManager UserMixin current_user login_required login_user logout_user",
        "flask_sqlalchemy": "SQLAlchemy",
        "werkzeug.security": "check_password_hash generate_password_hash",
    },
    "from sqlalchemy": {
        "sqlalchemy": "Boolean Column Date DateTime Float ForeignKey Integer String Table Text create_engine",
        "sqlalchemy.orm": "Session declarative_base relationship sessionmaker",
    },
}
# Common variable names, or modules that act when they are imported.
NEVER_GUESSED = {"antigravity", "this", "code", "token", "numbers", "types", "site", "keyword", "cmd"}


def with_missing_imports(files: Mapping[str, str], path: str) -> str:
    source = files[path]
    found = (import_of(name, files, path) for name in sorted(_undefined(source) - _starred(files, path)))
    statements = [statement for statement in found if statement]
    return add_imports(source, statements) if statements else source


def lacks_names(code: str, source: str) -> bool:
    """Whether this code, which has become part of that file, may need an import there."""
    # What the code itself binds does not count, as not all of it has been taken in.
    return not _globals_read(code) <= bound_in(source)


def with_corrected_import(files: Mapping[str, str], path: str, line: int, missing: str) -> Iterator[str]:
    """The import on that line pointed at where its names really are, and then left out.

    `missing` is the module or the name that cannot be found.
    """
    source = files[path]
    for statement in ast.walk(parse(source)):
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            continue
        if statement.lineno <= line <= (statement.end_lineno or 0):
            wrong = [alias for alias in statement.names if alias.name == missing] or statement.names
            right = [alias for alias in statement.names if alias not in wrong]
            kept = [ast.unparse(copy.replace(statement, names=right))] if right else []
            corrected = filter(None, (_corrected(alias, files, path) for alias in wrong))
            yield _replaced(source, statement, [*kept, *corrected])
            yield _replaced(source, statement, kept)


def _corrected(alias: ast.alias, files: Mapping[str, str], path: str) -> str | None:
    statement = import_of(alias.name.rpartition(".")[2], files, path)
    return f"{statement} as {alias.asname}" if statement and alias.asname else statement


def _replaced(source: str, statement: ast.stmt, lines: list[str]) -> str:
    changed = replace_statement(source, statement, "\n".join(lines))
    return changed if parses(changed) else replace_statement(source, statement, "pass")


def with_deferred_imports(files: Mapping[str, str], path: str) -> Iterator[str]:
    """Each import from the project moved into the functions that use it, which breaks a cycle."""
    source, modules = files[path], module_paths(files)
    for statement in parse(source).body:
        is_import = isinstance(statement, ast.Import | ast.ImportFrom)
        if getattr(statement, "is_lazy", False):  # It starts no cycle, and may not stand in a function.
            continue
        if is_import and any(imported_path(imported, modules) for imported in imports_in(statement, path)):
            donors = {}
            for name, function in functions(source).items():
                if any(variables_in(part) & {*bound_by(statement)} for part in function.statements):
                    donors[name] = ast.unparse(
                        copy.replace(function.node, body=[statement, *function.statements])
                    )
            moved = replace_bodies(replace_statement(source, statement, ""), donors)
            guarded = f"if TYPE_CHECKING:\n    {ast.unparse(statement)}"
            for_annotations = [
                "from __future__ import annotations",
                "from typing import TYPE_CHECKING",
                guarded,
            ]
            is_still_named = not _globals_read(moved).isdisjoint(bound_by(statement))
            yield add_imports(moved, for_annotations) if is_still_named else moved


def without_unused_imports(source: str) -> str:
    used = variables_in(parse(source))
    for statement in reversed(parse(source).body):
        if isinstance(statement, ast.Import | ast.ImportFrom) and "__future__" not in ast.unparse(statement):
            kept = [a for a in statement.names if a.name == "*" or not used.isdisjoint(bound_by(a))]
            if len(kept) < len(statement.names):
                text = ast.unparse(copy.replace(statement, names=kept)) if kept else ""
                source = replace_statement(source, statement, text)
    return source.lstrip("\n")


def _starred(files: Mapping[str, str], path: str) -> set[str]:
    """The names that the file's star imports take from the project."""
    if "import *" not in files[path] or not parses(files[path]):
        return set()
    modules = module_paths(files)
    others = (imported_path(i, modules) for i in file_imports(files[path], path) if i.name == "*")
    sources = (files[other] for other in others if other and parses(files[other]))
    return {name for source in sources for name in bound_by(parse(source)) if not name.startswith("_")}


def _undefined(source: str) -> set[str]:
    read = _globals_read(source)
    return read - bound_in(source) if read else read


@lru_cache(maxsize=16)
def _globals_read(source: str) -> set[str]:
    """Empty for text that does not parse."""
    try:
        top = symtable.symtable(source, "file", "exec")
    except SyntaxError:
        return set()
    tables, read = [top], set()
    while tables:
        table = tables.pop()
        tables += table.get_children()
        read |= {
            s.get_name() for s in table.get_symbols() if s.is_referenced() and (s.is_global() or table is top)
        }
    return read - {*dir(builtins)}


def import_of(name: str, files: Mapping[str, str], path: str) -> str | None:
    """The likeliest statement that gives the file at `path` this name."""
    modules = module_paths(other for other in files if other != path and not other.startswith("tests/"))
    for module, other in modules.items():
        if not other.endswith("__main__.py") and name in defined_in(files[other]):
            return f"from {module} import {name}"
    for module in modules:
        package, _, last = module.rpartition(".")
        if last == name:
            return f"from {package} import {name}" if package else f"import {name}"
    if name in sys.stdlib_module_names and name not in NEVER_GUESSED and name != module_name(path):
        return f"import {name}"
    if name in ALIASES:
        return f"import {ALIASES[name]} as {name}"
    known = dict(STANDARD_NAMES)
    for sign, names_by_module in LIBRARY_NAMES.items():
        known |= names_by_module if any(sign in text for text in files.values()) else {}
    return next((f"from {m} import {name}" for m, names in known.items() if name in names.split()), None)
