"""A small model's tree. It only names modules: their number and their imports are computed."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reposketch_shared.code.modules import Import, is_python, module_name
from reposketch_shared.promises import named_libraries
from reposketch_shared.readme.document import render
from reposketch_shared.requirements import Requirements
from reposketch_shared.tree import Tree

MODULES = (
    "Split the code of this project into a few Python modules, one for each part of its work. "
    "List their paths, one a line."
)
CHARACTERS_A_MODULE, MOST_MODULES = 1500, 6
NO_MODULE = re.compile(r"(tests?|docs?|examples?)(_.*)?|requirements|setup|readme|licen[cs]e")
WEB_FRAMEWORKS = {"flask", "fastapi"}
FIRST_IMPORTS = {
    "fastapi": "from fastapi import FastAPI",
    "flask": "from flask import Flask",
    "pygame": "import pygame",
    "streamlit": "import streamlit as st",
    "textual": "from textual.app import App",
    "tkinter": "import tkinter as tk",
}
STORAGE = re.compile(r"(?i)\b(database|sql\w*)\b")
PROGRAMS = ("__main__", "main", "run")
# Lowest first. A module with any other name stands at the empty rung.
RUNGS = (
    ("config", "constants", "settings", "errors", "exceptions"),
    ("db", "database", "extensions", "utils", "helpers"),
    ("model", "models", "schemas"),
    (),
    ("api", "gui", "routes", "ui", "views"),
    ("app", "cli", "server"),
    PROGRAMS,
)


@dataclass(frozen=True)
class Plan:
    paths: list[str]
    """Those that the README names, or that its framework's users expect."""
    folder: str
    """Where new modules go, with its slash."""
    open_places: int

    def completed(self, listing: str) -> list[str]:
        listed = dict.fromkeys(re.findall(r"(?m)^\S+\.py$", listing))
        new = [path for path in listed if path not in self.paths and not NO_MODULE.fullmatch(_stem(path))]
        return [*self.paths, *new[: self.open_places]]


def plan_of(requirements: Requirements, existing: Collection[str]) -> Plan:
    """Left to itself, a small model stops at the file that the README starts, or never stops."""
    text, named = render(requirements.readme.blocks), requirements.facts.paths
    packages = [path.removesuffix("__init__.py") for path in named if path.endswith("/__init__.py")]
    folder = min(packages, key=len, default="")
    stems = [
        _stem(path) for path in {*named, *existing} if is_python(path) and not path.endswith("__init__.py")
    ]
    places = max(min(1 + len(text) // CHARACTERS_A_MODULE, MOST_MODULES) - len(stems), 0)
    usual = []
    if WEB_FRAMEWORKS.intersection(named_libraries(requirements)):
        usual += ["app"] * {"app", "server", "main"}.isdisjoint(stems)
        usual += ["models"] * bool(STORAGE.search(text) and "models" not in stems)
    added = [f"{folder}{stem}.py" for stem in usual[:places]]
    return Plan([*named, *added], folder, places - len(added))


def is_program(path: str, commands: Collection[str]) -> bool:
    return path in commands or _stem(path) in PROGRAMS


def layered(paths: Sequence[str], commands: Collection[str]) -> Tree:
    """A small model's import notes are noise, so each module imports all that stand below it."""
    modules = [path for path in paths if is_python(path) and not path.endswith("__init__.py")]
    rungs = {path: _rung("main" if path in commands else _stem(path)) for path in modules}
    return {
        path: tuple(Import(module_name(other)) for other in modules if rungs[other] < rungs.get(path, 0))
        for path in paths
    }


def framework_imports(requirements: Requirements, tree: Tree, path: str) -> list[str]:
    """A small model forgets the README's framework, so the highest module but the program starts with it."""
    commands = requirements.facts.command_paths
    modules = [p for p in tree if is_python(p) and not p.endswith("__init__.py")]
    home = max(modules, key=lambda p: (not is_program(p, commands), _rung(_stem(p))), default="")
    named = named_libraries(requirements) if path == home else []
    return [FIRST_IMPORTS[name] for name in named if name in FIRST_IMPORTS][:1]


def _stem(path: str) -> str:
    return module_name(path).rpartition(".")[2]


def _rung(stem: str) -> int:
    return next((index for index, names in enumerate(RUNGS) if stem in names), RUNGS.index(()))
