"""Which paths a build may write. They come from models and READMEs, and neither is trusted."""

import re
import sys
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from pathlib import PureWindowsPath

from reposketch_shared import limits

MAX_NAME_BYTES = 200
PACKAGING_FILES = ("pyproject.toml", ".gitignore", "tests/test_readme.py")
"""Computed at the end of a build, and no part of the tree."""

# Every other hidden name is refused: hooks, editor tasks, CI workflows and .envrc all run by themselves.
HARMLESS_HIDDEN_FILES = {".gitignore", ".dockerignore", ".env.example", ".gitkeep"}
RUN_BY_TOOLS = re.compile(
    r"(site|user)customize\.py|conftest\.py|.*\.(pth|code-workspace)|__pycache__|node_modules|pyvenv\.cfg"
)
RUN_BY_TOOLS_AT_THE_TOP = ("setup.py", "noxfile.py", "tox.ini")
WINDOWS_DEVICES = re.compile(r"(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?")
UNPORTABLE = re.compile(r'[<>:"|?*\\]|[ .]$|^ ')
SEVERAL_FILES = re.compile(r"\.py[,; ]+\w.*\.\w")
LIKE_A_DRAWING = re.compile(r"(^| |\.py)#|^[│├└]|^[+`][─-]{2}|^[-*+•]( |$)")


@lru_cache(maxsize=8192)  # The editor checks a whole tree at each keystroke.
def refusal(path: str) -> str | None:
    """Why nothing may be written at this path, whatever else the project holds."""
    parts = _folded(path).split("/")
    if PureWindowsPath(path).anchor or ".." in parts or path.startswith("~"):
        return f"{path} is outside the project"
    if len(parts) > limits.TREE_DEPTH:
        return f"{path[:MAX_NAME_BYTES]} lies more than {limits.TREE_DEPTH} levels deep"
    hidden = [part for part in parts if part.startswith(".") and part not in HARMLESS_HIDDEN_FILES]
    if hidden or parts[0] in RUN_BY_TOOLS_AT_THE_TOP or any(map(RUN_BY_TOOLS.fullmatch, parts)):
        return f"{path} is a place that other tools read or run by themselves"
    if not all(map(_is_portable, parts)):
        return f"{path} is not a name that every system can store"
    if any(map(LIKE_A_DRAWING.search, parts)):
        return f"{path} would be read as a comment or a branch in the repository sketch"
    if SEVERAL_FILES.search(path):
        return f"{path} names several files, and each needs a line of its own"
    if parts[-1].endswith(".py") and not path.endswith(".py"):
        return f"{path} cannot be imported unless it ends in a lower-case .py"
    top = parts[1] if parts[0] == "src" and len(parts) > 1 else parts[0]
    is_module = top.endswith(".py") or path.endswith(f"{top}/__init__.py")
    if is_module and top.removesuffix(".py") in sys.stdlib_module_names:
        return f"{path} would hide the standard library's {top.removesuffix('.py')} module"
    return None


class PathRules:
    """Admits paths one by one. Of two that cannot both exist, the first stands."""

    def __init__(self) -> None:
        self._taken: dict[str, str] = {}
        self._files: set[str] = set()

    def admit(self, path: str) -> str | None:
        """The reason for a refusal, or None."""
        if reason := refusal(path):
            return reason
        claims = {_folded(name).rstrip("/"): name for name in [*_folders_of(path), path]}
        for key, name in claims.items():
            if (other := self._taken.get(key, name)) != name:
                return f"{path} clashes with {other}"
        if path not in self._files and len(self._files) >= limits.TREE_FILES:
            return f"{path} is past the limit of {limits.TREE_FILES:,} files"
        self._taken |= claims
        self._files.add(path)
        return None


def rival_modules(paths: Collection[str]) -> dict[str, str]:
    """Each `x.py` that stands beside a folder `x/` with Python in it, and why that cannot work."""
    packages = {folder for path in paths if path.endswith(".py") for folder in _folders_of(path)}
    return {
        path: f"{path} and {folder} have one name, so Python can import only one of them"
        for path in paths
        if path.endswith(".py") and (folder := package_folder(path)) in packages
    }


def package_folder(module_path: str) -> str:
    return module_path.removesuffix(".py") + "/"


def new_rivals(paths: Collection[str], existing: Collection[str]) -> dict[str, str]:
    """The paths that would set an `x.py` beside a package `x/`. A pair that exists is the user's affair."""
    before, after = rival_modules(existing), rival_modules([*existing, *paths])
    reasons = {package_folder(module): reason for module, reason in after.items() if module not in before}
    return {
        path: reasons[folder]
        for path in sorted({*paths} - {*existing})
        if path.endswith(".py")
        for folder in [*_folders_of(path), package_folder(path)]
        if folder in reasons
    }


def clash(path: str, others: Collection[str]) -> str | None:
    """Why a new file cannot join the others."""
    rules = PathRules()
    for other in others:
        rules.admit(other)
    return rules.admit(path) or new_rivals([path], others).get(path)


@lru_cache(maxsize=8192)
def _folders_of(path: str) -> tuple[str, ...]:
    return tuple(path[: slash.end()] for slash in re.finditer("/", path))


def _is_portable(name: str) -> bool:
    fits = name.isprintable() and 0 < len(name.encode()) <= MAX_NAME_BYTES
    return fits and not UNPORTABLE.search(name) and not WINDOWS_DEVICES.fullmatch(name)


def _folded(path: str) -> str:
    """As macOS and Windows compare names."""
    return unicodedata.normalize("NFC", path).casefold()
