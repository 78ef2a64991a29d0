"""What the user names: folders, git URLs, installed distributions, and lists of them."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Annotated

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, NonNegativeInt

from reposketch.project.readme_file import is_readme
from reposketch_shared.errors import BadInput
from reposketch_training.datasets.json_lines import read_rows

DISTRIBUTION = "dist:"
GIT_URL = re.compile(r"(?:(?:https?|ssh|file)://[^/]*|\w[\w.-]*@\w[\w.-]*:)(?P<path>[^?#]+)")


def _day(stated: object) -> date:
    """Code hosts give a creation date with its time of day."""
    try:
        return datetime.fromisoformat(str(stated)).date()
    except ValueError:
        raise ValueError(f"{stated} is not a date of the form 2023-08-01") from None


Day = Annotated[date, BeforeValidator(_day)]


class Source(BaseModel, frozen=True):
    """One repository. The other fields come from a list, where it gives them."""

    source: str = Field(min_length=1)
    stars: NonNegativeInt | None = None
    created: Day | None = None
    licence: str | None = Field(default=None, validation_alias=AliasChoices("licence", "license"))

    @property
    def name(self) -> str:
        """It holds no password and no path of the machine, since it is written into the data."""
        if url := GIT_URL.match(self.source):
            parts = url["path"].strip("/").removesuffix(".git").split("/")
            return "/".join(parts[-1 if self.source.startswith("file:") else -2 :])
        if self.source.startswith(DISTRIBUTION):
            return self.source.removeprefix(DISTRIBUTION)
        return Path(self.source).resolve().name


def find_sources(named: Iterable[str]) -> list[Source]:
    """Raises BadInput for any that is plainly not there, before time is spent on the others."""
    sources: list[Source] = []
    for text in named:
        if text.lower().endswith(".jsonl"):
            if not (rows := list(read_rows(Path(text), Source))):
                raise BadInput(f'{text} lists no source: write one a line, as in {{"source": "shop"}}.')
            for listed in rows:
                sources += _expanded(listed, Path(text).parent)
        else:
            sources += _expanded(Source(source=text or "."), Path())
    return sources


def repositories_in(folder: Path) -> list[Path]:
    """A folder with no README and no Python file at its top is taken for a folder of repositories."""
    inside = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    is_repository = any(is_readme(path.name) or path.suffix == ".py" for path in inside)
    return ([] if is_repository else [path for path in inside if path.is_dir()]) or [folder]


def _expanded(source: Source, base: Path) -> Iterator[Source]:
    if GIT_URL.match(source.source):
        yield source
    elif source.source.startswith(DISTRIBUTION):
        if not source.name or not any(distributions(name=source.name)):
            raise BadInput(
                f"No distribution called {source.name!r} is installed: install it, or check the name."
            )
        yield source
    elif (folder := base / Path(source.source).expanduser()).is_dir():
        yield from (source.model_copy(update={"source": str(path)}) for path in repositories_in(folder))
    else:
        raise BadInput(
            f"{folder} is not a folder: pass a folder, a git URL, {DISTRIBUTION}NAME or a .jsonl list."
        )
