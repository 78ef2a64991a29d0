"""The file or function that a user means."""

from reposketch.project.project import Project
from reposketch_shared.code.functions import FunctionId, functions, parses
from reposketch_shared.code.modules import is_python
from reposketch_shared.errors import BadInput


def find_target(project: Project, what: str) -> FunctionId:
    """`what` is a path, `path::name`, or a function's name if no other has it."""
    path, _, name = what.replace("\\", "/").removeprefix("./").partition("::")
    if path in project.files and path != project.readme_path and not name:
        if is_python(path) and not parses(project.files[path]):
            raise BadInput(f"{path} does not parse: correct it, or delete it and build.")
        return FunctionId(path, "")
    code = {other: text for other, text in project.files.items() if is_python(other) and parses(text)}
    every = [FunctionId(other, function) for other, text in code.items() for function in functions(text)]
    if FunctionId(path, name) in every:
        return FunctionId(path, name)
    found = [f for f in every if (f.path == path or not name) and f".{f.name}".endswith(f".{name or path}")]
    if len(found) > 1:
        raise BadInput(
            f"There are several functions called {what}: name one of {', '.join(map(str, found))}."
        )
    if not found:
        raise BadInput(
            f"There is no file or function called {what}: see `reposketch status --all` for the names."
        )
    return found[0]
