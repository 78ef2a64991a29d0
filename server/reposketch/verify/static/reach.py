"""Which files a change can reach, for a tool that follows imports. It errs on the side of more."""

import re
import sys
from collections.abc import Collection, Mapping

from reposketch.verify.environment import Environment
from reposketch_shared.code.distributions import canonical, distribution_of
from reposketch_shared.code.modules import module_name

FOR_THE_FOLDER = ("__init__.py", "conftest.py")
SOURCE_ROOTS = ("src/", "python/", "project/")
"""ty searches these too, unless they are packages."""


def reached_by(
    files: Mapping[str, str], now: Mapping[str, str], before: Mapping[str, str], environment: Environment
) -> set[str]:
    """`now` and `before` give each path's digest. A file may import any module whose name it spells."""
    news = {path for path in now.keys() | before.keys() if now.get(path) != before.get(path)}
    # A folder that comes or goes is a package that does.
    folders = _folders(now) ^ _folders(before)
    if not before or {*SOURCE_ROOTS} & {*folders, *(_home(path) for path in news)}:
        return {*files}
    installed, rest = environment.installed(), {path: files[path] for path in files.keys() - news}
    news |= {f"{folder}__init__.py" for folder in folders}
    while news and rest:
        if any(_hides_a_library(path, installed) for path in news):
            return {*files}
        names = {module_name(path).rpartition(".")[2] for path in news}
        homes = tuple(home for home in map(_home, news) if home is not None)
        spelled = re.compile(rf"(?:{'|'.join(map(re.escape, names))})\b")
        news = {path for path, text in rest.items() if path.startswith(homes) or spelled.search(text)}
        rest = {path: text for path, text in rest.items() if path not in news}
    return files.keys() - rest.keys()


def _folders(paths: Collection[str]) -> set[str]:
    return {path[: slash.end()] for path in paths for slash in re.finditer("/", path)}


def _home(path: str) -> str | None:
    """The folder whose files may use this one without naming it."""
    name = path.rpartition("/")[2]
    return path.removesuffix(name) if name in FOR_THE_FOLDER else None


def _hides_a_library(path: str, installed: Collection[str]) -> bool:
    """Other libraries may then get the project's module in its place."""
    top_level = module_name(path).partition(".")[0]
    return top_level in sys.stdlib_module_names or canonical(distribution_of(top_level)) in installed
