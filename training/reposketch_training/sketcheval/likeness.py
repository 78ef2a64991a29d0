"""How near each layer comes to its reference."""

import ast
import copy
import inspect
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from reposketch.verify.snapshot import Snapshot
from reposketch_shared.code.functions import Function, FunctionId, functions, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.splice import replace_bodies
from reposketch_shared.code.syntax import syntax_tree
from reposketch_shared.tree import Tree, format_tree
from reposketch_training.metrics.codebleu import codebleu
from reposketch_training.metrics.score import Score, share
from reposketch_training.metrics.sketchbleu import Repository, read_repository
from reposketch_training.metrics.text import bleu


def as_repository(files: Mapping[str, str]) -> Repository:
    """SketchBLEU counts everything in a folder, so it reads a copy that holds these files alone."""
    with TemporaryDirectory(prefix="reposketch-") as scratch:
        folder = Path(scratch, "copy")
        Snapshot(files).write(folder)
        found = read_repository(folder)
    notes = [note.replace(f"{folder}/", "").replace(str(folder), "The code") for note in found.notes]
    return replace(found, notes=notes)


def tree_bleu(reference: Tree, hypothesis: Tree) -> float:
    """Both are drawn alike first, so only names, nesting and import notes matter."""
    return bleu([format_tree(reference)], [format_tree(hypothesis)]) if hypothesis else 0.0


def path_f1(reference: Tree, hypothesis: Tree) -> float:
    return share(2 * len(reference.keys() & hypothesis.keys()), len(reference) + len(hypothesis))


def sketch_codebleu(reference: Mapping[str, str], hypothesis: Mapping[str, str]) -> Score | None:
    """Over the reference's Python files that are not empty. None if it has none."""
    paths = [path for path, text in reference.items() if is_python(path) and text.strip()]
    wanted, written = ([_sketch(files.get(path, "")) for path in paths] for files in (reference, hypothesis))
    return codebleu(wanted, written) if paths else None


def body_codebleu(reference: Mapping[str, str], hypothesis: Mapping[str, str]) -> Score | None:
    """Over the reference's functions that do any work. None if it has none."""
    wanted, written = working_functions(reference), working_functions(hypothesis)
    texts = [_without_docstring(written[target]) if target in written else "" for target in wanted]
    return codebleu([*map(_without_docstring, wanted.values())], texts) if wanted else None


def working_functions(files: Mapping[str, str]) -> dict[FunctionId, Function]:
    return {
        FunctionId(path, name): function
        for path, text in files.items()
        if is_python(path) and parses(text)
        for name, function in functions(text).items()
        if not function.is_stub
    }


def differing_files(reference: Mapping[str, str], hypothesis: Mapping[str, str]) -> list[str]:
    """The reference's Python files that are missing, or have another syntax tree."""
    return [
        path
        for path, text in reference.items()
        if is_python(path) and (path not in hypothesis or _comparable(text) != _comparable(hypothesis[path]))
    ]


def _comparable(source: str) -> str:
    """Without the white space around a docstring's lines, and a string's `u`, which formatting changes."""
    if not parses(source):
        return source
    tree = syntax_tree(source)
    for node in ast.walk(tree):
        match node:
            case ast.Expr(ast.Constant(str(docstring))):
                lines = inspect.cleandoc(docstring).strip().split("\n")
                node.value = ast.Constant("\n".join(line.rstrip() for line in lines))
            case ast.Constant():
                node.kind = None
    return ast.dump(tree)


def _sketch(source: str) -> str:
    """With `pass` for every body, as the words of a placeholder would always match."""
    if not parses(source):
        return source
    return replace_bodies(source, dict.fromkeys(functions(source), "def f():\n    pass\n"), reformat=False)


def _without_docstring(function: Function) -> str:
    return ast.unparse(copy.replace(function.node, body=function.statements, decorator_list=[]))
