"""Tells the modules that a snippet takes for granted from the variables that it is given."""

import ast
import builtins
import importlib
import importlib.util
import re
import warnings

from reposketch_shared.code.functions import parse
from reposketch_shared.code.names import bound_by, variables_in
from reposketch_shared.promises import COMMON_LIBRARIES
from reposketch_shared.repair.imports import import_of
from reposketch_training.curation.design.annotating import TYPE_WORDS
from reposketch_training.curation.design.shapes import undefined_names
from reposketch_training.curation.pairs import Pair

UNKNOWN_NAME = "the code uses a name of unknown origin"
LIBRARIES = {*COMMON_LIBRARIES, "cv2", "matplotlib", "nltk", "pylab", "scipy", "sklearn", "sympy", "torch"}


class NoRule(Exception):
    """Says why, in one of a few fixed phrases."""


def outside_names(code: str, pair: Pair) -> tuple[list[str], list[str]]:
    """The imports that the code lacks, and its other free variables."""
    nodes = list(ast.walk(parse(code)))
    called = {
        node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)
    }
    parts = [(ast.unparse(node.value), node.attr) for node in nodes if isinstance(node, ast.Attribute)]
    given = {name: ast.unparse(line) for line in parse(pair.context).body for name in bound_by(line)}
    imports, variables = [], []
    for name in undefined_names(code):
        attributes = {attribute for owner, attribute in parts if owner == name}
        is_named = re.search(rf"[`']{name}[`']", pair.intent)
        if statement := _import(name, attributes, name in called, given.get(name)):
            imports.append(statement)
        elif is_named or not (name in {*called, "self"} or (attributes and name.istitle() and name[1:])):
            variables.append(name)
        else:
            raise NoRule(UNKNOWN_NAME)
    return list(dict.fromkeys(imports)), variables


def shadowed_builtins(code: str, intent: str) -> list[str]:
    """Variables such as the one in "sort the list `list`", or in "largest of `list`"."""
    named = re.findall(rf"\b(?:{'|'.join(TYPE_WORDS)}) [`'](\w+)[`']", intent)
    as_builtins = re.findall(r"\w+(?=\()|(?<=\w=)\w+|(?<=[!=]= )\w+", code)  # called, a key, or a type
    as_builtins += re.findall(r"isinstance\(.*?, (\w+)\)", code)
    named += [name for name in re.findall(r"`([a-z]+)`", intent) if name not in as_builtins]
    used = variables_in(parse(code)) - {*bound_by(parse(code))}
    return [name for name in dict.fromkeys(named) if hasattr(builtins, name) and name in used]


def _import(name: str, attributes: set[str], is_called: bool, given: str | None) -> str | None:
    guess = given or import_of(name, {}, "")
    if not (attributes or is_called or given):
        return None
    if name in LIBRARIES and attributes:
        return given or f"import {name}"
    if guess != f"import {name}" or import_of(name, {}, "") != guess:
        return guess
    return None if is_called and name == "array" else _standard_import(name, attributes, is_called)


def _standard_import(name: str, attributes: set[str], is_called: bool) -> str | None:
    """`datetime` may be the module or the class, and `string` the module or a variable."""
    try:
        with warnings.catch_warnings(action="ignore"):
            module = importlib.import_module(name)
    except ImportError:  # It is for another system.
        return f"import {name}"
    if not is_called:
        is_package = hasattr(module, "__path__")
        inner = {part for part in attributes if is_package and importlib.util.find_spec(f"{name}.{part}")}
        if all(hasattr(module, attribute) for attribute in attributes - inner):
            return "\n".join(f"import {name}.{part}" for part in sorted(inner)) or f"import {name}"
    namesake = getattr(module, name, None)
    has_all = namesake and all(hasattr(namesake, attribute) for attribute in attributes)
    return f"from {name} import {name}" if has_all else None
