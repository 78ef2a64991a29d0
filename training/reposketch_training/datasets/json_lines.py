"""Reads JSON Lines into checked rows, and names the line and the field that are wrong."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained


def read_rows[Row: BaseModel](file: Path, kind: type[Row]) -> Iterator[Row]:
    try:
        with file.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if line.strip():
                    yield _row(line, kind, f"{file}, line {number}")
    except UnicodeError:
        raise BadInput(f"{file} is not UTF-8 text: save it as UTF-8.") from None
    except OSError as error:
        raise BadInput(f"{file} cannot be read ({error.strerror}): check the path.") from None


def _row[Row: BaseModel](line: str, kind: type[Row], place: str) -> Row:
    try:
        return kind.model_validate_json(line)
    except ValidationError as error:
        raise BadInput(f"{place}: {explained(error)}. Correct or remove that line.") from None
