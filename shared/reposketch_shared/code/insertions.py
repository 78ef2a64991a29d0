"""New imports, definitions and members for a Python file, whose other bytes stay as they were."""

import ast
import re
import sys
from collections.abc import Sequence

from reposketch_shared.code.formatting import formatted
from reposketch_shared.code.functions import FunctionNode
from reposketch_shared.code.layout import Definition, Edit, Layout, has_docstring
from reposketch_shared.code.lines import (
    INDENT,
    is_comment,
    shifted,
)
from reposketch_shared.code.splice import formatted_at


def add_imports(source: str, statements: Sequence[str]) -> str:
    """After the imports at the top, or else after the docstring."""
    for statement in statements:
        file = Layout(source)
        body, start = file.module.body, int(has_docstring(file.module))
        position = start if "__future__" in statement else _place_for(statement, file)
        text = "\n" * (position == start == 1) + file.placed(statement.rstrip("\n") + "\n", "")
        is_followed_by_import = position < len(body) and _is_import(body[position])
        source = _inserted(file, position, text, is_set_off=not is_followed_by_import)
    return source


def add_definitions(source: str, code: str, *, before: str = "") -> str:
    """At the top level: before the named definition, or else before the main guard or at the end."""
    file, new = Layout(source), Layout(formatted(code))
    body = file.module.body
    places = (i for i, s in enumerate(body) if _is_named(s, before) or _is_main_guard(s))
    position, first, last = next(places, len(body)), new.module.body[0], new.module.body[-1]
    text = file.placed(new.text(new.start(first), new.end(last)), "")
    return _inserted(file, position, _gap(first) * bool(position) + text, is_set_off=True)


def add_method(source: str, class_name: str, code: str) -> str:
    other, method = formatted_at(code, depth=1)
    text = "\n" + shifted(other.text(other.start(method), other.end(method)), INDENT, "")
    file, classes = _with_classes(source, class_name)
    return file.edited(_new_member(file, owner, len(owner.body), text) for owner in classes)


def add_attribute(source: str, class_name: str, code: str) -> str:
    """Before the class's first method."""
    file, classes = _with_classes(source, class_name)
    edits = []
    for owner in classes:
        methods = (index for index, member in enumerate(owner.body) if isinstance(member, FunctionNode))
        edits.append(_new_member(file, owner, next(methods, len(owner.body)), formatted(code, depth=1)))
    return file.edited(edits)


def _with_classes(source: str, name: str) -> tuple[Layout, list[ast.ClassDef]]:
    def classes(file: Layout) -> list[ast.ClassDef]:
        return [node for node in file.module.body if isinstance(node, ast.ClassDef) and node.name == name]

    file = Layout(source)
    file = file.spread(classes(file))
    return file, classes(file)


def _new_member(file: Layout, owner: ast.ClassDef, position: int, code: str) -> Edit:
    last = file.end(owner.body[position - 1]) if position else file.header_end(owner)
    return Edit(last + 1, last, file.placed(code, file.margin(owner.body[0])))


def _inserted(file: Layout, position: int, text: str, *, is_set_off: bool) -> str:
    """Before the file's statement at that position, and before its comments unless it is the first."""
    body = file.module.body
    while 0 < position < len(body) and body[position].lineno == body[position - 1].end_lineno:
        position += 1
    following = file.start(body[position]) if position < len(body) else len(file.lines) + 1
    last = file.end(body[position - 1]) if position else following - 1
    if is_set_off and position < len(body) and following == last + 1:
        text += _gap(body[position])
    return file.edited([Edit(last + 1, last, text)])


def _gap(statement: ast.stmt) -> str:
    return "\n\n" if isinstance(statement, Definition) else "\n"


def _is_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _place_for(statement: str, file: Layout) -> int:
    """After the other imports, but the standard library's before the rest."""
    body = file.module.body

    def is_standard(code: str) -> bool:
        return re.findall(r"(?m)^(?:lazy )?(?:from|import) (\w*)|$", code)[0] in sys.stdlib_module_names

    def comes_before(index: int) -> bool:
        # A comment above an import may head the whole file, so nothing is put before it.
        above = file.lines[file.end(body[index - 1]) : body[index].lineno - 1] if index else []
        is_in_order = is_standard(ast.unparse(body[index])) or not is_standard(statement)
        return is_in_order or any(map(is_comment, above))

    indexes = range(int(has_docstring(file.module)), len(body))
    return next((i for i in indexes if not (_is_import(body[i]) and comes_before(i))), len(body))


def _is_named(statement: ast.stmt, name: str) -> bool:
    return isinstance(statement, Definition) and statement.name == name


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)
