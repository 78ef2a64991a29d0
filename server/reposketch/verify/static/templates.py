"""Web templates that the code renders, or other templates extend, and the project lacks."""

import ast
import posixpath
import re
from collections.abc import Iterator

from reposketch.verify.report import Finding
from reposketch.verify.snapshot import Snapshot, is_test_code
from reposketch.verify.static.resources import missing_file

TEMPLATE_TAG = re.compile(r"""\{%-?\s*(?:extends|include|import|from)\s+["']([^"']+)["'](?! ignore)""")
RENDERS = re.compile(r"render_template|render\s*\(\s*request|TemplateResponse")


def missing_templates(snapshot: Snapshot) -> Iterator[Finding]:
    for path, line, name in _template_uses(snapshot):
        if any(known.endswith(f"/{name}") for known in snapshot.paths) or _comes_with_a_library(
            name, snapshot
        ):
            continue
        yield missing_file(path, line, posixpath.join(_template_folder(path, snapshot), name))


def _template_uses(snapshot: Snapshot) -> Iterator[tuple[str, int, str]]:
    for path, text in snapshot.files.items():
        if "templates/" in path:
            yield from (
                (path, text.count("\n", 0, tag.start()) + 1, tag[1]) for tag in TEMPLATE_TAG.finditer(text)
            )
        elif path in snapshot.trees and not is_test_code(path) and RENDERS.search(text):
            for node in ast.walk(snapshot.trees[path]):
                match node:
                    case ast.Call(
                        ast.Name("render_template") | ast.Attribute(attr="render_template"),
                        [ast.Constant(str(name)), *_],
                    ) | ast.Call(
                        ast.Name("render") | ast.Attribute(attr="TemplateResponse"),
                        [ast.Name("request"), ast.Constant(str(name)), *_],
                    ):
                        yield path, node.lineno, name


def _comes_with_a_library(name: str, snapshot: Snapshot) -> bool:
    """As `bootstrap/base.html` does with flask_bootstrap, and `admin/base.html` with Django."""
    folder = name.partition("/")[0]
    return f"flask_{folder}" in snapshot.libraries or (folder == "admin" and "django" in snapshot.libraries)


def _template_folder(user: str, snapshot: Snapshot) -> str:
    """Beside the file that makes the application, which is where Flask looks."""
    if "templates/" in user:
        return user[: user.index("templates/")] + "templates"
    home = next((path for path in snapshot.modules.values() if "Flask(" in snapshot.files[path]), user)
    chosen = re.search(r"""template_folder=["']([^"']+)""", snapshot.files[home])
    return posixpath.normpath(posixpath.join(posixpath.dirname(home), chosen[1] if chosen else "templates"))
