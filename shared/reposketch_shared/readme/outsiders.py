"""Python files that a README names, but that are its reader's or another project's."""

import ast
import re
from collections.abc import Collection, Iterator
from itertools import pairwise

from reposketch_shared.code.functions import parse, parses
from reposketch_shared.code.modules import imports_in
from reposketch_shared.paths import refusal
from reposketch_shared.readme.blocks import Block, Kind
from reposketch_shared.readme.commands import RUN_BY_PYTHON
from reposketch_shared.readme.document import Readme
from reposketch_shared.readme.installing import cloned_repositories, installed_packages, is_akin
from reposketch_shared.readme.naming import Names

READERS_OWN = re.compile(r"(?:my|your)[_-]?(?:script|file|code|program)\.py|.*path/to/.*")
DJANGO_SITE = ("manage.py", "settings.py", "urls.py")
BARE_SCRIPT = re.compile(r"(?<![\w/.-])\w+\.py\b")
TO_CREATE = re.compile(r"^Create a |\b[Cc]reate `\w+\.py`")
USUAL_PROGRAMS = ("main.py", "app.py", "run.py", "cli.py", "manage.py")


class Outsiders:
    """`path in outsiders` for the reader's scripts and Django site, and for other cloned repositories."""

    def __init__(self, readme: Readme, names: Names, drawn: Collection[str]) -> None:
        module = names.module
        self._is_library = names.is_published and names.is_imported
        self._own_scripts = {*drawn, *USUAL_PROGRAMS, f"{module}.py"}
        # A `setup.py` is spoken of wherever installing is, and the build computes its own packaging.
        self._names = {"setup.py", *(name for name, _ in readers_scripts(readme, {module}))}
        is_published = any(is_akin(name, module) for name in installed_packages(readme))
        is_listed = any("INSTALLED_APPS" in block.text and module in block.text for block in readme.blocks)
        self.is_django_app = is_published and is_listed
        if self.is_django_app:
            self._names.update(DJANGO_SITE)
        self._folders = {name for name in cloned_repositories(readme) if not is_akin(name, module)}

    def __contains__(self, path: str) -> bool:
        return (
            path in self._names
            or path.partition("/")[0] in self._folders
            or bool(READERS_OWN.fullmatch(path))
        )

    def is_not_installed(self, script: str) -> bool:
        """Whoever has installed a library, and then starts a script beside it, has written that script."""
        return self._is_library and "/" not in script and script.replace("-", "_") not in self._own_scripts


def readers_scripts(readme: Readme, programs: Collection[str]) -> Iterator[tuple[str, Block]]:
    """Whole scripts that show how to use the project as a library, each with the name to save it under."""
    introductions = {block: before for before, block in pairwise(readme.blocks) if before.text.endswith(":")}
    code = [block for block in readme.blocks if block.kind is Kind.CODE]
    prose = " ".join(block.text for block in readme.blocks if block.kind is not Kind.CODE)
    is_published = not {*programs}.isdisjoint(name.replace("-", "_") for name in installed_packages(readme))
    spoken_of = {*USUAL_PROGRAMS, *BARE_SCRIPT.findall(prose)}
    for block, following in pairwise([*code, None]):
        before = introductions.get(block) if block else None
        if not block or not _is_whole_script(block, programs, before):
            continue
        labels = re.findall(r"\A#.*", block.text)
        if before and before.kind is not Kind.CODE:
            labels.append(before.text.rpartition(". ")[2])
        names = BARE_SCRIPT.findall(" ".join(labels))
        if not names and following and (is_published or "__main__" in block.text):
            started = RUN_BY_PYTHON.search(following.text)
            names = [*{started["script"] or ""} - spoken_of] if started else []
        is_free = len(set(names)) == 1 and BARE_SCRIPT.fullmatch(names[0]) and not refusal(names[0])
        if is_free and not names[0].startswith("__") and names[0].removesuffix(".py") not in programs:
            spoken_of.discard(names[0])  # A later version of it need not be named again.
            yield names[0], block


def _is_whole_script(block: Block, programs: Collection[str], before: Block | None) -> bool:
    """It imports the project, and its reader is to create it or, unlike an excerpt, it ends by acting."""
    if not block.is_python or not parses(block.text):
        return False
    tree = parse(block.text)
    uses_project = any(imported.module.partition(".")[0] in programs for imported in imports_in(tree, ""))
    is_to_create = bool(before and TO_CREATE.search(before.text))
    return uses_project and (is_to_create or isinstance(tree.body[-1], ast.If | ast.Expr))
