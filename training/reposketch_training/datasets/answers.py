"""The right reply to each of a build's questions, taken from a repository that has been formatted."""

from collections.abc import Collection

from reposketch_shared.code.functions import Function, functions
from reposketch_shared.code.lines import INDENT, shifted
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.sketches import DELIBERATE, with_placeholders
from reposketch_shared.conversation import Task
from reposketch_shared.readme.blocks import fenced
from reposketch_shared.tree import format_tree, tree_of


def answer(files: dict[str, str], task: Task, path: str, names: Collection[str]) -> str:
    if task is Task.TREE:
        return fenced(format_tree(tree_of(files)))
    if not is_python(path):
        return fenced(files[path], path.rpartition(".")[2])
    return fenced(bodies(files[path], names) if task is Task.BODIES else sketch(files[path]), "python")


def sketch(source: str) -> str:
    found = functions(source).values()
    lines = source.split("\n")
    for function in found:
        if function.is_stub and not (function.is_declaration or function.is_placeholder):
            lines[function.last_line - 1] += f"  # {DELIBERATE}"
    return with_placeholders("\n".join(lines), [function.name for function in found if not function.is_stub])


def bodies(source: str, names: Collection[str]) -> str:
    """The named functions without their docstrings, methods inside their classes, and nothing else."""
    lines, code = source.split("\n"), ""
    open_classes: list[str] = []
    for function in (function for function in functions(source).values() if function.name in names):
        classes = function.name.split(".")[:-1]
        shared = next((n for n in range(len(classes), 0, -1) if classes[:n] == open_classes[:n]), 0)
        code += "\n" * (1 if shared else 2)
        code += "".join(f"{INDENT * n}class {classes[n]}:\n" for n in range(shared, len(classes)))
        code += _text(function, lines, len(classes))
        open_classes = classes
    return code.lstrip("\n")


def _text(function: Function, lines: list[str], depth: int) -> str:
    """One that stands under `if` or `try` is moved left."""
    node = function.node
    numbers = list(range(function.first_line, function.last_line + 1))
    if function.statements and function.statements[0] is not node.body[0]:
        end = node.body[0].end_lineno or 0
        next_text = next((number for number in numbers if number > end and lines[number - 1].strip()), 0)
        numbers = [number for number in numbers if not node.body[0].lineno <= number < next_text]
    return shifted("".join(f"{lines[n - 1]}\n" for n in numbers), " " * node.col_offset, INDENT * depth)
