"""Which of a folder's files is its README."""

from collections.abc import Iterable
from pathlib import Path

from reposketch_shared.errors import BadInput

README_NAMES = ("readme.md", "readme.markdown", "readme.txt", "readme", "readme.rst")


class NoReadme(BadInput):
    def __init__(self, root: Path) -> None:
        step = "write one that describes the project"
        for name in sorted(file.name for file in root.iterdir() if file.name.lower().startswith("readme")):
            step = (
                f"take {name} out of .gitignore" if is_readme(name) else f"rename {name} if that is the one"
            )
        super().__init__(f"There is no README.md in {root}: {step}.")


def is_readme(path: str) -> bool:
    return path.lower() in README_NAMES


def readme_among(paths: Iterable[str]) -> str | None:
    return min(filter(is_readme, paths), key=lambda path: README_NAMES.index(path.lower()), default=None)
