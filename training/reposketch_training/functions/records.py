"""Reads a file of records: JSON Lines or a JSON array, either perhaps gzipped, or Parquet."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained

MOST_MEGABYTES = 500

Records = dict[str, Any]
"""By where each stands, such as "line 3 of data.jsonl"."""


def read_records(file: Path) -> Records:
    try:
        if file.stat().st_size > MOST_MEGABYTES * 1_000_000:
            raise BadInput(f"{file} is larger than {MOST_MEGABYTES} MB: give only the test split.")
        records = _parquet(file) if file.suffix.lower() == ".parquet" else _json(file)
    except UnicodeError:
        raise BadInput(f"{file} is not UTF-8 text: save it as UTF-8.") from None
    except (OSError, EOFError, ValueError, RecursionError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadInput(f"{file} cannot be read ({cause}): give a JSON, JSON Lines or Parquet file.") from None
    if not records:
        raise BadInput(f"{file} holds no records: give another file.")
    return records


def validated[Shape: BaseModel](records: Records, shape: type[Shape]) -> list[Shape]:
    found = []
    for place, record in records.items():
        try:
            found.append(shape.model_validate(record))
        except ValidationError as error:
            raise BadInput(f"There is a fault in {place} ({explained(error)}): correct it.") from None
    return found


def _json(file: Path) -> Records:
    with (gzip.open if file.suffix.lower() == ".gz" else open)(file, "rt", encoding="utf-8-sig") as stream:
        text = stream.read()
    if text.lstrip().startswith("["):
        return _numbered(json.loads(text), file)
    lines = {f"line {number} of {file}": line for number, line in enumerate(text.split("\n"), 1)}
    return {place: _line(line, place) for place, line in lines.items() if line.strip()}


def _line(line: str, place: str) -> Any:
    try:
        return json.loads(line)
    except json.JSONDecodeError as error:
        raise BadInput(
            f"There is no valid JSON in {place} ({error.msg}): put one record on each line."
        ) from None


def _parquet(file: Path) -> Records:
    from pyarrow.parquet import read_table  # It takes long to import, and only files from the hub need it.

    return _numbered(read_table(file).to_pylist(), file)


def _numbered(records: list[Any], file: Path) -> Records:
    return {f"record {number} of {file}": record for number, record in enumerate(records, 1)}
