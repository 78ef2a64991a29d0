"""Constants and methods that a body counts on, and that its file's sketch lacks."""

import ast

from reposketch_shared.code.functions import PLACEHOLDER, Function, parse
from reposketch_shared.code.insertions import add_definitions


def method_called(caller: Function, name: str) -> str | None:
    """A placeholder that takes what is passed, if the caller calls `self.name` or gives it to a button."""
    wanted = f"self.{name}"
    for call in (node for node in ast.walk(caller.node) if isinstance(node, ast.Call)):
        if ast.unparse(call.func) == wanted:
            return _placeholder(name, _parameters(call))
        if any(option.arg == "command" and ast.unparse(option.value) == wanted for option in call.keywords):
            return _placeholder(name, [])
    return None


def with_constant(name: str, value: str, source: str) -> str:
    """Before the first definition, which may use it."""
    kinds = ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef
    first = next((node.name for node in parse(source).body if isinstance(node, kinds)), "")
    return add_definitions(source, f"{name} = {value}\n", before=first)


def _parameters(call: ast.Call) -> list[str]:
    keywords = [option.arg for option in call.keywords if option.arg]
    names: list[str] = []
    for index, argument in enumerate(call.args, 1):
        name = ast.unparse(argument).rpartition(".")[2]
        is_usable = isinstance(argument, ast.Name | ast.Attribute) and name not in ("self", *names, *keywords)
        names.append(name if is_usable else f"value{index}")
    return names + keywords


def _placeholder(name: str, parameters: list[str]) -> str:
    purpose = name.strip("_").replace("_", " ").capitalize()
    return f'def {name}({", ".join(["self", *parameters])}):\n    """{purpose}."""\n    {PLACEHOLDER}\n'
