"""Options that `train` and `prune` share."""

import math
from pathlib import Path
from typing import Annotated

from typer import Option

from reposketch_shared.errors import BadInput

DataPath = Annotated[
    Path | None,
    Option("--data", metavar="PATH", help="A folder from `reposketch dataset`, or chat JSON Lines."),
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="FIELD=VALUE", help="Change a field of the recipe; repeatable.")
]


def whole_numbers(option: str, text: str, below: float = math.inf) -> list[int]:
    """In rising order, each once."""
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and 0 < int(part) < below for part in parts):
        limit = f" and below {below}" if below < math.inf else ""
        raise BadInput(f"{option} {text} cannot be used: give whole numbers above 0{limit}, as in 20,40,60.")
    return sorted(set(map(int, parts)))
