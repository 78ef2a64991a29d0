"""A table, for the terminal and the HTML report alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import rich.table
from rich import box
from rich.console import Console
from rich.text import Text

from reposketch.cli.run import printable

WIDEST = 200  # a narrow terminal should wrap a line rather than cut a figure short


@dataclass(frozen=True)
class Table:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    text_columns: int = 1
    """The columns after these hold figures."""


def print_table(table: Table) -> None:
    drawn = rich.table.Table(
        title=_plain(table.title), caption=_plain(table.note), box=box.SIMPLE_HEAD, pad_edge=False
    )
    for index, heading in enumerate(table.headings):
        drawn.add_column(_plain(heading), justify="left" if index < table.text_columns else "right")
    for row in table.rows:
        drawn.add_row(*map(_plain, row))
    Console(width=WIDEST).print(drawn)


def _plain(text: str) -> Text:
    return Text(printable(text))
