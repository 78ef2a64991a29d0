"""The libraries that a small model may use, and the names that it takes from them without an import."""

import re
from collections.abc import Iterable

from reposketch_shared.promises import COMMON_LIBRARIES, named_libraries
from reposketch_shared.requirements import Requirements

# A README that names the first leaves the others unsaid.
COMPANIONS = {
    "fastapi": "pydantic sqlalchemy starlette uvicorn",
    "flask": "flask_login flask_migrate flask_sqlalchemy flask_wtf jinja2 sqlalchemy werkzeug wtforms",
    "pandas": "numpy",
    "textual": "rich",
    "typer": "rich",
}
ALSO_PLAIN_WORDS = ("requests", "rich")


def usable_libraries(requirements: Requirements) -> list[str]:
    """Modules. A small model reaches for packages that it has only heard of."""
    words = set(re.findall(r"\w+", " ".join(block.text for block in requirements.readme.blocks).lower()))
    named = {*named_libraries(requirements), *words.intersection(COMMON_LIBRARIES) - {*ALSO_PLAIN_WORDS}}
    return sorted({*named, *_companions(named)} - {*requirements.facts.packages})


def _companions(libraries: Iterable[str]) -> list[str]:
    return [other for library in libraries for other in COMPANIONS.get(library, "").split()]
