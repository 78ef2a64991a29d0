"""Options that name a table's columns."""

from typing import Annotated

from typer import Option

Column = Annotated[str | None, Option(metavar="NAME", help="Where the column has a name of its own.")]


def named_columns(**names: str | None) -> dict[str, str]:
    return {role: name for role, name in names.items() if name}
