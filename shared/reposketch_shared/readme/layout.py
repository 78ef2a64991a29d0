"""What a README says about the project's packages, files and commands."""

import re
import sys
from collections import Counter
from dataclasses import dataclass

from reposketch_shared.code.modules import module_name
from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.sentences import PYTHON_LANGUAGES, SPAN
from reposketch_shared.readme.usage import Usage
from reposketch_shared.tree import entries

# Names that READMEs import or run without being the project.
OTHER_PEOPLES = sys.stdlib_module_names | set(
    re.findall(
        r"\w+",
        "pip pipx pytest build twine flask django fastapi uvicorn gunicorn streamlit numpy np pandas pd "
        "scipy matplotlib plt torch sklearn requests httpx yaml PIL cv2 pygame sqlalchemy pydantic click "
        "typer rich self mypy ruff black tox coverage virtualenv setup",
    )
)
RUN_BY_PYTHON = re.compile(r"\b(?:python[\d.]*|py) +(?:-m +(?P<module>[\w.]+)|(?P<script>[\w./-]+\.py))")
CALLED_A_PACKAGE = re.compile(r"`(\w+\.py)` (?:package|library)\b")
SHELL_LANGUAGES = {"console", "sh", "bash", "shell", "zsh", "shell-session", "text", ""}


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


def find_layout(readme: Readme, usage: Usage) -> Layout:
    spans = [
        span for block in readme.blocks if block.kind is not Kind.CODE for span in SPAN.findall(block.text)
    ]
    title = _package_name(readme)
    # Some packages have a file's name, as in "the `discord.py` library".
    packages_named = {name for block in readme.blocks for name in CALLED_A_PACKAGE.findall(block.text)}
    files = [span for span in spans if re.fullmatch(r"[\w/-]+\.py", span) and span not in packages_named]
    notes = dict.fromkeys(files, "") | _drawn(readme, title)
    commands = _commands(readme, title, notes)
    notes = dict.fromkeys((command.path for command in commands), "") | notes
    roots = Counter(imported.module.partition(".")[0] for imported in usage.imports)
    roots.update(
        m[1]
        for span in spans
        if (m := re.fullmatch(r"(\w+)(\.\w+)*\.\w+\(.*\)|(\w+)(\.\w+){2,}", span)) and m[1]
    )
    roots.update(title for span in spans if span.startswith(f"{title}."))
    named = [module_name(path).partition(".")[0] for path in notes if is_importable(path)]
    if title in roots:
        named.insert(0, title)
    elif not named:
        variables = {*usage.instances, *(m[1] for span in spans if (m := re.match(r"(\w+) = ", span)))}
        named = [root for root, _ in roots.most_common() if root not in OTHER_PEOPLES | variables][:1]
    packages = tuple(name for name in dict.fromkeys(named) if name.isidentifier() and name != "tests")
    inside = tuple(f"{package}/" for package in packages)
    notes |= {
        s: "" for s in spans if s.startswith(inside) and re.fullmatch(r"[\w/-]+\.\w+", s) and s not in notes
    }
    return Layout(packages, _without_bare_repeats(notes), commands)


def is_importable(path: str) -> bool:
    """A script such as `my-tool.py` or `web.check.py` can only be run."""
    return path.endswith(".py") and all(map(str.isidentifier, path.removesuffix(".py").split("/")))


def _package_name(readme: Readme) -> str:
    """A project called tea-shop may be imported as teashop."""
    name = _title_name(readme.title)
    joined = name.replace("_", "")
    return joined if any(re.search(rf"(from|import) {joined}\b", b.text) for b in readme.blocks) else name


def _title_name(title: str) -> str:
    name = re.split(r":| [-–—] ", title)[0]
    return re.sub(r"\W+", "_", name.lower()).strip("_")


def _without_bare_repeats(notes: dict[str, str]) -> dict[str, str]:
    """Prose says `cart.py` for the `shop/cart.py` of a drawing."""
    return {path: note for path, note in notes.items() if not any(p.endswith(f"/{path}") for p in notes)}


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


def _commands(readme: Readme, title: str, notes: dict[str, str]) -> tuple[Command, ...]:
    blocks: dict[str, list[Block]] = {}
    scripts = {}
    name = _title_name(readme.title).replace("_", "[-_]")
    installed = re.compile(rf"^(?:\$ )?({name})(?: +[^\s=(]|$)", re.MULTILINE)
    source = "src/" if any(path.startswith(f"src/{title}/") for path in notes) else ""
    for block in readme.blocks:
        is_code = block.kind is Kind.CODE
        if is_code and block.language in PYTHON_LANGUAGES - SHELL_LANGUAGES:
            continue
        text = block.text if is_code else "\n".join(SPAN.findall(block.text))
        paths = [_started_path(call, source) for call in RUN_BY_PYTHON.finditer(text)]
        if is_code and title and block.language in SHELL_LANGUAGES and (call := installed.search(text)):
            paths.append(f"{source}{title}/__main__.py")
            scripts[paths[-1]] = call[1]
        for path in filter(None, dict.fromkeys(paths)):
            blocks.setdefault(path, []).append(block)
    return tuple(Command(path, tuple(shown), scripts.get(path, "")) for path, shown in blocks.items())


def _started_path(call: re.Match[str], source: str) -> str:
    if script := call["script"]:
        return "" if script == "setup.py" else script.removeprefix("./")
    module = call["module"]
    if module.partition(".")[0] in OTHER_PEOPLES:
        return ""
    return source + (module.replace(".", "/") + ".py" if "." in module else f"{module}/__main__.py")
