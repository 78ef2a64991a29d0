"""Imports after a module has moved or a name has gone."""

import ast
import copy
import re
from collections.abc import Collection, Iterator, Mapping

from reposketch_shared.code.functions import parse
from reposketch_shared.code.modules import Import, imports_in
from reposketch_shared.code.splice import replace_nodes, replace_statement

ImportNode = ast.Import | ast.ImportFrom


def with_moved_modules(source: str, old_path: str, new_path: str, modules: Mapping[str, str]) -> str:
    """`modules` maps old names to new ones. The paths are this file's own, before and after."""
    nodes = list(ast.walk(parse(source)))
    replacements: list[tuple[ast.expr | ast.stmt, str]] = []
    for statement in (node for node in nodes if isinstance(node, ImportNode)):
        wanted = [_moved(imported, modules) for imported in imports_in(statement, old_path)]
        if wanted != list(imports_in(statement, new_path)):
            replacements.append((statement, _rewritten(source, statement, wanted)))
    plain = {a.name for node in nodes if isinstance(node, ast.Import) for a in node.names if not a.asname}
    if renamed := plain & modules.keys():
        uses = ((node, ast.unparse(node)) for node in nodes if isinstance(node, ast.Attribute | ast.Name))
        named = [(node, name) for node, name in uses if name in renamed]
        inner = {part for node, _ in named for part in ast.walk(node) if part is not node}
        replacements += [(node, modules[name]) for node, name in named if node not in inner]
    return replace_nodes(source, replacements)


def without_imports(source: str, path: str, gone: Collection[Import]) -> str:
    """Only those at the top level of the file."""
    for statement in reversed(parse(source).body):
        imported = list(imports_in(statement, path))
        if isinstance(statement, ast.ImportFrom) and any(each in gone for each in imported):
            kept = [alias for alias, each in zip(statement.names, imported, strict=True) if each not in gone]
            text = ast.unparse(copy.replace(statement, names=kept)) if kept else ""
            source = replace_statement(source, statement, text)
    return source


def _moved(imported: Import, modules: Mapping[str, str]) -> Import:
    if module := modules.get(f"{imported.module}.{imported.name}"):
        package, _, name = module.rpartition(".")
        return Import(package, name) if package else Import(name)
    return Import(modules.get(imported.module, imported.module), imported.name)


def _rewritten(source: str, statement: ImportNode, wanted: list[Import]) -> str:
    names = [alias.name for alias in statement.names]
    if [each.name for each in wanted] == names and len({each.module for each in wanted}) == 1:
        # Only the module changes, so the layout and the comments can stay.
        text = ast.get_source_segment(source, statement) or ""
        return re.sub(r"from\s*[\w.]+", f"from {wanted[0].module}", text, count=1)
    line = source.split("\n")[statement.lineno - 1]
    margin = line[: statement.col_offset]
    return ("; " if margin.strip() else f"\n{margin}").join(_statements(statement, wanted))


def _statements(statement: ImportNode, wanted: list[Import]) -> Iterator[str]:
    """What the file knows each import as stays the same, but for a plain `import a.b`."""
    by_module: dict[str, list[ast.alias]] = {}
    for alias, imported in zip(statement.names, wanted, strict=True):
        name = imported.name or imported.module
        known_as = alias.asname or (alias.name if isinstance(statement, ast.ImportFrom) else name)
        module = imported.module if imported.name else ""
        by_module.setdefault(module, []).append(ast.alias(name, None if known_as == name else known_as))
    for module, aliases in by_module.items():
        text = ast.unparse(ast.ImportFrom(module, aliases, 0) if module else ast.Import(aliases))
        yield f"lazy {text}" if getattr(statement, "is_lazy", False) else text
