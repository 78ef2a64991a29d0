"""How much each layer holds: the figures of the paper's Tables I and IV and its Figure 3."""

import ast
from collections.abc import Mapping
from pathlib import PurePosixPath

from pydantic import BaseModel

from reposketch_shared.code.functions import functions, parse, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.tree import Tree
from reposketch_training.sketcheval.repositories import sources


class Sizes(BaseModel):
    folders: int
    files: int
    """Source files, without shell scripts."""
    imports: int
    """The names that the tree's notes import."""
    lines: int
    sketches: int
    """The Python files that parse."""
    classes: int
    functions: int
    bodies: int
    """The functions that do any work."""
    calls: int
    body_lines: int


def sizes_of(tree: Tree, files: Mapping[str, str], language: str) -> Sizes:
    code = [text for path, text in files.items() if is_python(path) and parses(text)]
    defined = [function for text in code for function in functions(text).values()]
    written = [function for function in defined if not function.is_stub]
    in_bodies = (node for f in written for statement in f.statements for node in ast.walk(statement))
    return Sizes(
        folders=len({folder for path in tree for folder in PurePosixPath(path).parents[:-1]}),
        files=len(sources(dict.fromkeys(tree, ""), language)),
        imports=sum(map(len, tree.values())),
        lines=sum(len(text.encode().splitlines()) for text in sources(files, language).values()),
        sketches=len(code),
        classes=sum(isinstance(node, ast.ClassDef) for text in code for node in ast.walk(parse(text))),
        functions=len(defined),
        bodies=len(written),
        calls=sum(isinstance(node, ast.Call) for node in in_bodies),
        body_lines=sum(function.last_line - function.statements[0].lineno + 1 for function in written),
    )
