"""The end of a run: `report.json`, and `report.html`, which needs no other file."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NoReturn

import typer
from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic_core import to_jsonable_python

from reposketch.cli.reporting import say
from reposketch.cli.run import FAILED
from reposketch_training.reports.plots import Plot
from reposketch_training.reports.runs import Record, write_whole
from reposketch_training.reports.tables import Table, print_table

HTML, JSON = "report.html", "report.json"
INTERVALS = (
    "Brackets and whiskers are 95% bootstrap intervals over the cases. With few cases they are too narrow."
)


def write_report(
    out: Path,
    title: str,
    rows: Sequence[Record],
    summary: Mapping[str, object],
    parts: Sequence[Table | Plot],
) -> str:
    """Returns the JSON: `ok`, `summary` and `rows`. The page adds each profile's setup, and the errors."""
    report = {"ok": not any(row.error for row in rows), "summary": summary, "rows": rows}
    text = json.dumps(to_jsonable_python(report))
    write_whole(out / JSON, text + "\n")
    write_whole(out / HTML, page(title, INTERVALS, [*parts, _errors(rows), _setups(rows)]))
    return text


def page(title: str, lead: str, parts: Sequence[Table | Plot]) -> str:
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.tests["plot"] = lambda part: isinstance(part, Plot)
    return pages.get_template("report.html.jinja").render(title=title, lead=lead, parts=parts)


def end_run(out: Path, rows: Sequence[Record], text: str, tables: Sequence[Table], as_json: bool) -> NoReturn:
    """Prints the JSON or the tables. A low score is a result; only a case without one fails the run."""
    if as_json:
        typer.echo(text)
    else:
        for table in tables:
            print_table(table)
    say(f"The report is in {out / HTML}")
    raise typer.Exit(FAILED if any(row.error for row in rows) else 0)


def _errors(rows: Sequence[Record]) -> Table:
    failed = [(row.profile, row.task, row.error) for row in rows if row.error]
    return Table("Cases without a result", ("Profile", "Case", "Why"), failed, text_columns=3)


def _setups(rows: Sequence[Record]) -> Table:
    setups = (
        (row.profile, row.model or "", json.dumps(row.settings), str(row.seed), row.commit or "")
        for row in rows
    )
    headings = ("Profile", "Model", "Settings", "Seed", "Commit")
    return Table("How it was run", headings, list(dict.fromkeys(setups)), text_columns=len(headings))
