"""What a README says about the project's packages, files and commands."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from reposketch_shared import limits
from reposketch_shared.code.modules import module_name
from reposketch_shared.errors import BadInput
from reposketch_shared.readme.blocks import PYTHON_LANGUAGES, SHELL_LANGUAGES, Block, Kind
from reposketch_shared.readme.commands import RUN_BY_PYTHON, script_of
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.naming import OTHER_PEOPLES, Names, find_names
from reposketch_shared.readme.outsiders import USUAL_PROGRAMS, Outsiders
from reposketch_shared.readme.sentences import SPAN
from reposketch_shared.readme.usage import Usage
from reposketch_shared.tree import entries

FIRST_WORD = re.compile(r"^(?:\$ )?(\w[\w-]*)(?: +[^\s=(]|$)", re.MULTILINE)
FILE_IN_PROSE = re.compile(r"(?!__init__)[\w/-]+\.py")
"""A bare `__init__.py` does not say whose it is."""
RUN_BY_A_SERVER = re.compile(r"\bstreamlit run ([\w/-]+\.py)\b")
CALLED_A_PACKAGE = re.compile(r"`(\w+\.py)` (?:package|library)\b")
DATA_LANGUAGES = {"yaml", "yml", "toml", "json", "ini"}
BESIDE_THE_CODE = re.compile(
    r"tests?|test_.*|docs?|examples?|demos|scripts|tools|bin|bench(marks)?|setup|conftest|Lib|python"
)
"""Files and folders that are no package of the project."""


@dataclass(frozen=True)
class Command:
    """A way to start the project."""

    path: str
    blocks: tuple[Block, ...]
    script: str = ""
    """Its name once installed, if the README calls it so."""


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
    roots = Counter(imported.module.partition(".")[0] for imported in usage.imports)
    started = {word.replace("-", "_") for block in readme.blocks for word in _first_words(block)}
    names = find_names(readme, roots, started)
    title = names.module
    # Some packages have a file's name, as in "the `discord.py` library".
    packages_named = {name for block in readme.blocks for name in CALLED_A_PACKAGE.findall(block.text)}
    files = [span for span in spans if FILE_IN_PROSE.fullmatch(span) and span not in packages_named]
    outsiders = Outsiders(readme, title)
    served = [file for block in readme.blocks for file in RUN_BY_A_SERVER.findall(block.text)]
    drawn = _drawn(readme, title)
    notes = {path: "" for path in files + served if path not in outsiders} | drawn
    commands = _commands(readme, names, _without_bare_repeats(notes), outsiders)
    notes = _without_bare_repeats(dict.fromkeys((command.path for command in commands), "") | notes)
    roots.update([root for call in usage.calls if (root := call.partition(".")[0]) in roots])
    roots.update(m[1] for span in spans if (m := re.fullmatch(r"(\w+)(\.\w+)+\(.*\)", span)))
    roots.update(title for span in spans if span.startswith(f"{title}."))
    is_package = title in roots and f"{title}.py" not in notes
    placed = {
        *drawn,
        *USUAL_PROGRAMS,
        *served,
        *(c.path for c in commands),
        *(f"{root}.py" for root in roots),
    }
    loose = frozenset(path for path in notes if is_package and "/" not in path and path not in placed)
    notes = {path: note for path, note in notes.items() if path not in loose}
    named = [module_name(path).partition(".")[0] for path in notes if is_importable(path)]
    named = [name for name in named if not BESIDE_THE_CODE.fullmatch(name)]
    if title in roots:
        named.insert(0, title)
    elif not named:
        variables = {*usage.instances, *(m[1] for span in spans if (m := re.match(r"(\w+) = ", span)))}
        foreign = OTHER_PEOPLES | variables | {i.name for i in usage.imports if i.name != i.module}
        named = [root for root, _ in roots.most_common() if root not in foreign][:1]
    packages = tuple(name for name in dict.fromkeys(named) if name.isidentifier())
    for span in spans:
        if re.fullmatch(r"[\w-]+/[\w/-]+\.\w+", span) and span.partition("/")[0] in packages:
            notes.setdefault(span, "")
    return Layout(packages, _without_bare_repeats(notes), commands, loose)


def is_importable(path: str) -> bool:
    """A script such as `my-tool.py` or `web.check.py` can only be run."""
    return path.endswith(".py") and all(map(str.isidentifier, path.removesuffix(".py").split("/")))


def _without_bare_repeats(notes: dict[str, str]) -> dict[str, str]:
    """Prose says `cart.py` for the `shop/cart.py` of a drawing."""
    endings = {path[slash.end() :] for path in notes for slash in re.finditer("/", path)}
    return {path: note for path, note in notes.items() if path not in endings}


def _drawn(readme: Readme, title: str) -> dict[str, str]:
    notes: dict[str, str] = {}
    for block in readme.blocks:
        if block.kind is Kind.CODE and re.search(r"[├└]|^[\w.-]+/\s*$", block.text, re.MULTILINE):
            drawn = {entry.path: entry.note for entry in entries(block.text, loose=True)}
            if any(path.endswith(".py") for path in drawn):
                notes |= without_project_folder(drawn, (title,) if f"{title}/__main__.py" in drawn else ())
    return notes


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


def _first_words(block: Block) -> list[str]:
    is_shell = block.kind is Kind.CODE and block.language in SHELL_LANGUAGES
    return FIRST_WORD.findall(block.text) if is_shell else []


def _commands(
    readme: Readme, names: Names, notes: dict[str, str], outsiders: Outsiders
) -> tuple[Command, ...]:
    blocks: dict[str, list[Block]] = {}
    scripts = {}
    source = "src/" if any(path.startswith(f"src/{names.module}/") for path in notes) else ""
    for block in readme.blocks:
        is_code = block.kind is Kind.CODE
        if is_code and block.language in (PYTHON_LANGUAGES - SHELL_LANGUAGES) | DATA_LANGUAGES:
            continue
        text = block.text if is_code else "\n".join(SPAN.findall(block.text))
        calls = [(script_of(call), call) for call in RUN_BY_PYTHON.finditer(text)]
        paths = [
            _started_path(call, source, notes)
            for file, call in calls
            if file != "setup.py" and (file in notes or file not in outsiders)
        ]
        if called := [word for word in _first_words(block) if word.replace("-", "_") in names.commands]:
            paths.append(_main_of(names.module, source, {*notes, *blocks}))
            scripts[paths[-1]] = called[0]
        for path in filter(None, dict.fromkeys(paths)):
            blocks.setdefault(path, []).append(block)
    if len(blocks) > limits.README_PROGRAMS:
        raise BadInput(f"The README starts over {limits.README_PROGRAMS} programs: split the project.")
    return tuple(Command(path, tuple(shown), scripts.get(path, "")) for path, shown in blocks.items())


def _started_path(call: re.Match[str], source: str, notes: dict[str, str]) -> str:
    if script := call["script"]:
        return script.removeprefix("./")
    module = call["module"].rstrip(".")
    is_foreign = not module or module.partition(".")[0] in OTHER_PEOPLES
    return "" if is_foreign else _main_of(module, source, notes)


def _main_of(module: str, source: str, known: Collection[str]) -> str:
    """The file that `python -m` runs."""
    stem = source + module.replace(".", "/")
    is_package = f"{stem}/__main__.py" in known or ("." not in module and f"{stem}.py" not in known)
    return f"{stem}/__main__.py" if is_package else f"{stem}.py"
