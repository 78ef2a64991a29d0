"""What a README says about the project's packages, files and commands."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from reposketch_shared.code.modules import module_name
from reposketch_shared.readme.blocks import Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.installing import OTHER_PEOPLES
from reposketch_shared.readme.naming import Names, find_names
from reposketch_shared.readme.outsiders import USUAL_PROGRAMS, Outsiders
from reposketch_shared.readme.programs import Command, find_commands, first_words
from reposketch_shared.readme.sentences import SPAN
from reposketch_shared.readme.usage import Usage
from reposketch_shared.tree import entries

FILE_IN_PROSE = re.compile(r"(?!__init__)[\w/-]+\.py")
"""A bare `__init__.py` does not say whose it is."""
RUN_BY_A_SERVER = re.compile(r"\bstreamlit run ([\w/-]+\.py)\b")
CALLED_A_PACKAGE = re.compile(r"`(\w+\.py)` (?:package|library)\b")
READERS_FOLDER = re.compile(r"(?:my|your)[_-]")
OF_A_PROJECT = re.compile(r"[^/]+/(?:README.*|setup\.py|pyproject\.toml|requirements\.txt|main\.py|tests/.*)")
"""What stands in a project's folder, and not in a package's."""
BESIDE_THE_CODE = re.compile(
    r"tests?|test_.*|docs?|examples?|demos|scripts|tools|bin|bench(marks?)?|setup|conftest|Lib|python"
)
"""Files and folders that are no package of the project."""


@dataclass(frozen=True)
class Layout:
    packages: tuple[str, ...]
    """The project's top-level modules."""
    notes: dict[str, str]
    """The paths that the README names, with the remark beside each in a drawing."""
    commands: tuple[Command, ...]
    loose_files: frozenset[str]
    """Bare names such as `tax.py` beside a package. They may stand in any folder, or be someone else's."""

    def holds(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self.packages


def find_layout(readme: Readme, usage: Usage) -> Layout:
    spans = [
        span for block in readme.blocks if block.kind is not Kind.CODE for span in SPAN.findall(block.text)
    ]
    imported = [each.module.partition(".")[0] for each in usage.imports]
    started = {word.replace("-", "_") for block in readme.blocks for word in first_words(block)}
    names = find_names(readme, imported, started)
    drawn = _drawn(readme, names)
    outsiders = Outsiders(readme, names, drawn)
    # Some packages have a file's name, as in "the `discord.py` library".
    packages_named = {name for block in readme.blocks for name in CALLED_A_PACKAGE.findall(block.text)}
    files = [span for span in spans if FILE_IN_PROSE.fullmatch(span) and span not in packages_named]
    served = [file for block in readme.blocks for file in RUN_BY_A_SERVER.findall(block.text)]
    if outsiders.is_django_app and not drawn and any(f'"{names.module}"' in b.text for b in readme.blocks):
        files.append(f"{names.module}/__init__.py")
    notes = {path: "" for path in files + served if path not in outsiders} | drawn
    commands = find_commands(readme, names, _without_bare_repeats(notes), outsiders)
    programs = [command.path for command in commands]
    notes = _without_bare_repeats(dict.fromkeys(programs, "") | notes)
    uses = _uses(names.module, imported, usage, spans)
    placed = {*drawn, *served, *programs, *USUAL_PROGRAMS, *(f"{root}.py" for root in uses)}
    is_package = (names.module in uses or names.is_published) and f"{names.module}.py" not in notes
    loose = frozenset(path for path in notes if is_package and "/" not in path and path not in placed)
    notes = {path: note for path, note in notes.items() if path not in loose}
    packages = _packages(names.module, notes, uses, usage, spans)
    for span in spans:
        if re.fullmatch(r"[\w-]+/[\w/-]+\.\w+", span) and span.partition("/")[0] in packages:
            notes.setdefault(span, "")
    return Layout(packages, _without_bare_repeats(notes), commands, loose)


def _uses(title: str, imported: list[str], usage: Usage, spans: list[str]) -> Counter[str]:
    """How often each top-level name is used like a module."""
    uses = Counter(imported)
    modules = {*imported, *{title} - usage.variables}
    uses.update(root for call in usage.calls if (root := call.partition(".")[0]) in modules and "." in call)
    uses.update(called[1] for span in spans if (called := re.fullmatch(r"(\w+)(\.\w+)+\(.*\)", span)))
    uses.update(title for span in spans if span.startswith(f"{title}."))
    return uses


def _packages(
    title: str, paths: Iterable[str], uses: Counter[str], usage: Usage, spans: list[str]
) -> tuple[str, ...]:
    named = [module_name(path).partition(".")[0] for path in paths if is_importable(path)]
    named = [name for name in named if not BESIDE_THE_CODE.fullmatch(name)]
    if title in uses:
        named.insert(0, title)
    elif not named:
        variables = {*usage.instances, *(m[1] for span in spans if (m := re.match(r"(\w+) = ", span)))}
        variables |= (usage.variables | usage.parameters) - {each.module for each in usage.imports}
        foreign = OTHER_PEOPLES | variables | {i.name for i in usage.imports if i.name != i.module}
        named = [root for root, _ in uses.most_common() if root not in foreign][:1]
    return tuple(name for name in dict.fromkeys(named) if name.isidentifier())


def is_importable(path: str) -> bool:
    """A script such as `my-tool.py` or `web.check.py` can only be run."""
    return path.endswith(".py") and all(map(str.isidentifier, path.removesuffix(".py").split("/")))


def _without_bare_repeats(notes: dict[str, str]) -> dict[str, str]:
    """Prose says `cart.py` for the `shop/cart.py` of a drawing."""
    endings = {path[slash.end() :] for path in notes for slash in re.finditer("/", path)}
    return {path: note for path, note in notes.items() if path not in endings}


def _drawn(readme: Readme, names: Names) -> dict[str, str]:
    notes: dict[str, str] = {}
    for block in readme.blocks:
        if block.kind is Kind.CODE and re.search(r"[├└]|^[\w.-]+/\s*$", block.text, re.MULTILINE):
            drawing = block.text.partition("\n$ ")[0].removeprefix("/")
            drawn = {entry.path: entry.note for entry in entries(drawing, loose=True)}
            if any(path.endswith(".py") for path in drawn) and not READERS_FOLDER.match(drawing):
                notes |= without_project_folder(drawn, (names.module,) * _is_package(names, drawn))
    return notes


def _is_package(names: Names, drawn: dict[str, str]) -> bool:
    """Whether a drawing's top folder, if named like the project, is its package."""
    name = names.module
    is_project = f"{name}/{name}.py" in drawn or any(map(OF_A_PROJECT.fullmatch, drawn))
    return f"{name}/__main__.py" in drawn or (names.is_imported and not is_project)


def without_project_folder(notes: dict[str, str], packages: tuple[str, ...]) -> dict[str, str]:
    """Drawings often start with the project's own folder, which is no part of its paths."""
    root = project_folder(list(notes), packages)
    return {path.removeprefix(root): note for path, note in notes.items()}


def project_folder(paths: list[str], packages: tuple[str, ...]) -> str:
    root = paths[0].partition("/")[0] + "/" if paths else ""
    if root == "src/" or not all(path.startswith(root) for path in paths) or f"{root}__init__.py" in paths:
        return ""
    holds_itself = any(path.startswith((root + root, root + "src/")) for path in paths)
    return "" if root[:-1] in packages and not holds_itself else root
