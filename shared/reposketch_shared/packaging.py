"""The files that make a project installable."""

import ast
import re
import sys
from collections.abc import Mapping

import tomlkit

from reposketch_shared.code.calls import file_imports
from reposketch_shared.code.distributions import canonical, third_party_imports
from reposketch_shared.code.functions import FunctionNode, functions, parses
from reposketch_shared.code.modules import is_python, module_name, module_paths
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import is_rst
from reposketch_shared.requirements import Requirements

GITIGNORE = "__pycache__/\n*.egg-info/\n.pytest_cache/\n.venv/\n/dist/\n"
NOT_SHIPPED = ("tests/", "docs/", "test_", "conftest.py", "setup.py")
BESIDE_A_MODULE = re.compile(r"templates/|static/|[^/]+\.sql$")
ENTRY_FUNCTIONS = ("main", "cli")
DESCRIPTION_LENGTH = 200
VERSION_BOUND = re.compile(r"([A-Za-z][\w.-]*) ?((?:[<>=~]=|[<>]) ?\d+(?:\.\d+)*)")


def pyproject(requirements: Requirements, files: Mapping[str, str], readme_path: str, folder: str) -> str:
    code = {path: files[path] for path in files if is_python(path) and not path.startswith(NOT_SHIPPED)}
    paragraphs = (block.text for block in requirements.readme.blocks if block.kind is Kind.PARAGRAPH)
    first_sentence = re.split(r"(?<=[.!?]) ", " ".join(next(paragraphs, "").split()))[0]
    project: dict[str, object] = {
        "name": _name([*requirements.facts.packages, requirements.readme.title, folder]),
        "version": "0.1.0",
        "description": first_sentence[:DESCRIPTION_LENGTH],
        "readme": {
            "file": readme_path,
            "content-type": "text/x-rst" if is_rst(readme_path) else "text/markdown",
        },
        "requires-python": f">={sys.version_info.major}.{sys.version_info.minor}",  # what the checks ran on
        "dependencies": _dependencies(requirements, code),
    }
    if scripts := _scripts(requirements, code):
        project["scripts"] = scripts
    build_system = {"requires": ["hatchling"], "build-backend": "hatchling.build"}
    tool = {"hatch": {"build": {"targets": {"wheel": _wheel(files, code)}}}}
    return tomlkit.dumps({"build-system": build_system, "project": project, "tool": tool})


def _name(candidates: list[str]) -> str:
    names = (re.sub(r"[^a-z0-9]+", "-", candidate.lower()).strip("-") for candidate in candidates)
    return next(filter(None, names), "project")


def _wheel(files: Mapping[str, str], code: Mapping[str, str]) -> dict[str, list[str]]:
    # An application that is a single module looks for these beside itself.
    beside = [path for path in files if BESIDE_A_MODULE.match(path.removeprefix("src/"))]
    tops = sorted({_top(path) for path in [*code, *beside]})
    has_src = any(top.startswith("src/") for top in tops)
    return {"only-include": tops, "sources": ["src"]} if has_src else {"only-include": tops}


def _top(path: str) -> str:
    root = "src/" if path.startswith("src/") else ""
    return root + path.removeprefix(root).partition("/")[0]


def _dependencies(requirements: Requirements, code: Mapping[str, str]) -> list[str]:
    """What the code imports, at the versions that the README states."""
    text = "\n".join(block.text for block in requirements.readme.blocks)
    bounds = {canonical(name): bound.replace(" ", "") for name, bound in VERSION_BOUND.findall(text)}
    return [name + bounds.get(canonical(name), "") for name in sorted(third_party_imports(code))]


def _scripts(requirements: Requirements, code: Mapping[str, str]) -> dict[str, str]:
    named = {command.path: command.script for command in requirements.facts.commands}
    scripts: dict[str, str] = {}
    for path in [*named, *(path for path in code if path.endswith("/__main__.py"))]:
        if entry_point := _entry_point(path, code):
            name = named.get(path) or module_name(path).partition(".")[0].replace("_", "-")
            scripts.setdefault(name, entry_point)
    return scripts


def _entry_point(path: str, code: Mapping[str, str]) -> str | None:
    """Named where it is defined, since importing a `__main__.py` may already run the program."""
    if path not in code or not parses(code[path]):
        return None
    modules = module_paths(code)
    homes = {imported.name: modules.get(imported.module) for imported in file_imports(code[path], path)}
    for name in ENTRY_FUNCTIONS:
        home = homes.get(name) or path
        function = functions(code[home]).get(name) if parses(code[home]) else None
        if function and _needs_no_arguments(function.node):
            return f"{module_name(home)}:{name}"
    return None


def _needs_no_arguments(function: FunctionNode) -> bool:
    """A decorator, such as click's, supplies them."""
    required = len(function.args.posonlyargs + function.args.args) - len(function.args.defaults)
    return isinstance(function, ast.FunctionDef) and (required == 0 or bool(function.decorator_list))
