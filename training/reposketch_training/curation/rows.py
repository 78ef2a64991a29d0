"""Streams the rows of a JSON, JSON Lines, CSV or Parquet file, each with its place."""

import csv
import gzip
import json
import re
import zlib
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from reposketch_shared.errors import BadInput

MOST_CHARACTERS = 2_000_000
"""In one row."""
ENDINGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".parquet")
SEPARATORS = ",;\t|"
LINES_ABOVE_HEADER = 20
BETWEEN_RECORDS = re.compile(r"[\s,]*")
STRAY_BYTE = re.compile("[\udc80-\udcff]")
"""What a byte that is not UTF-8 is read as."""
UTF_16_MARKS = ("\udcff\udcfe", "\udcfe\udcff")
NOT_UTF_8 = "it holds bytes that are not UTF-8"

IsHeader = Callable[[Collection[str]], bool]


@dataclass(frozen=True)
class Row:
    place: str
    fields: dict[str, Any]


@dataclass(frozen=True)
class Malformed:
    place: str
    cause: str


def column_name(name: str) -> str:
    """As typed in a spreadsheet, `Test List ` is `test_list`."""
    return re.sub(r"[\s_-]+", "_", name.strip().lower())


def read_rows(file: Path, is_header: IsHeader) -> Iterator[Row | Malformed]:
    """`is_header` tells a table's header from the title lines above it."""
    kind = Path(file.name.lower().removesuffix(".gz")).suffix
    if kind not in ENDINGS:
        raise BadInput(f"{file} is of no known kind: give a file that ends in {', '.join(ENDINGS)}.")
    try:
        if kind == ".parquet":
            yield from _parquet(file)
            return
        opening = gzip.open if file.suffix.lower() == ".gz" else open
        with opening(file, "rt", encoding="utf-8-sig", errors="surrogateescape") as stream:
            if kind in (".csv", ".tsv"):
                yield from _table(_in_utf_8(stream, file.name), file.name, is_header)
            else:
                yield from _json(stream, file.name)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise BadInput(f"{file} cannot be read ({cause}): check the file.") from None


def _row(place: str, record: object) -> Row | Malformed:
    if not isinstance(record, dict):
        return Malformed(place, "it is not an object with named fields")
    return Row(place, {column_name(name): value for name, value in record.items()})


def _parquet(file: Path) -> Iterator[Row | Malformed]:
    from pyarrow.parquet import ParquetFile  # It takes long to import.

    with ParquetFile(file) as table:
        records = chain.from_iterable(batch.to_pylist() for batch in table.iter_batches(batch_size=1000))
        for number, record in enumerate(records, 1):
            yield _row(f"{file.name}, row {number}", record)


def _json(stream: IO[str], name: str) -> Iterator[Row | Malformed]:
    opening = stream.read(1000).lstrip()
    stream.seek(0)
    if opening.startswith(UTF_16_MARKS):
        raise BadInput(f"{name} is not UTF-8 text: save it as UTF-8.")
    if opening.startswith("["):
        yield from _array(stream, name)
        return
    if opening.partition("\n")[0].strip() == "{":
        raise BadInput(f"{name} is one JSON object: give a list of records, or one record on each line.")
    for number, line in enumerate(stream, 1):
        place = f"{name}, line {number}"
        if len(line) > MOST_CHARACTERS:
            yield Malformed(place, f"it has over {MOST_CHARACTERS:,} characters")
        elif STRAY_BYTE.search(line):
            yield Malformed(place, NOT_UTF_8)
        elif line.strip():
            try:
                yield _row(place, json.loads(line))
            except (ValueError, RecursionError) as error:
                yield Malformed(place, f"it is not one whole JSON object ({getattr(error, 'msg', error)})")


def _array(stream: IO[str], name: str) -> Iterator[Row | Malformed]:
    """A record at a time. After a syntax error there is no telling where the next one starts."""
    text, decoder, line = stream.read(MOST_CHARACTERS), json.JSONDecoder(), 1
    number, earlier, counted, position = 0, 0, 0, text.index("[") + 1
    while True:
        position = gap.end() if (gap := BETWEEN_RECORDS.match(text, position)) else position
        line, counted = line + text.count("\n", counted, position), position
        if len(text) - position < MOST_CHARACTERS and (more := stream.read(MOST_CHARACTERS)):
            text, counted, position = text[position:] + more, 0, 0
        elif text.startswith("]", position) and not text[position + 1 :].strip():
            return
        else:
            try:
                record, position = decoder.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                line += text.count("\n", position, getattr(error, "pos", position))
                cause = getattr(error, "msg", error)
                raise BadInput(
                    f"{name}, line {line}: this is not JSON ({cause}). Correct that line."
                ) from None
            number += 1
            place = f"{name}, line {line}" + (f" (record {number})" if line == earlier else "")
            is_damaged = STRAY_BYTE.search(text, counted, position)
            yield Malformed(place, NOT_UTF_8) if is_damaged else _row(place, record)
            earlier = line


def _in_utf_8(lines: Iterable[str], name: str) -> Iterator[str]:
    """A spreadsheet saves a whole table in one code page, and nothing in the file says which."""
    for number, line in enumerate(lines, 1):
        if STRAY_BYTE.search(line):
            raise BadInput(
                f"{name}, line {number}: this is not UTF-8 text. "
                'Save the table as UTF-8: in Excel, choose Save As and then "CSV UTF-8".'
            )
        yield line


def _table(stream: Iterator[str], name: str, is_header: IsHeader) -> Iterator[Row | Malformed]:
    top = list(islice(stream, LINES_ABOVE_HEADER))
    if not "".join(top).strip():
        return
    index, separator, header = _header(top, is_header)
    if repeated := [column for column in header if column and header.count(column) > 1]:
        raise BadInput(f"{name}, line {index + 1}: two columns are named {repeated[0]}. Rename one.")
    is_spaced = f"{separator} " in top[index]  # Otherwise a cell's first spaces are its code's indent.
    for line, cells in _records(chain(top[index + 1 :], stream), separator, is_spaced):
        place = f"{name}, line {index + 1 + line}"
        if isinstance(cells, csv.Error):
            yield Malformed(place, f"its quotes do not pair up, or a cell is too long ({cells})")
        elif "".join(cells[len(header) :]).strip():
            yield Malformed(place, f"it has {len(cells)} cells, and the header has {len(header)}")
        elif "".join(cells).strip() and [*map(column_name, cells)] != header:
            yield Row(place, dict.fromkeys(header, "") | dict(zip(header, cells, strict=False)))


def _header(top: list[str], is_header: IsHeader) -> tuple[int, str, list[str]]:
    """Its index, separator and names. If no line has known names, it is the first with the most cells."""
    readings = [
        (index, separator, [*map(column_name, next(csv.reader([line[:10_000]], delimiter=separator), []))])
        for index, line in enumerate(top)
        for separator in SEPARATORS
    ]
    known = (reading for reading in readings if is_header(reading[2]))
    return next(known, None) or max(readings, key=lambda reading: (len(reading[2]) > 1, -reading[0]))


def _records(
    lines: Iterator[str], separator: str, is_spaced: bool
) -> Iterator[tuple[int, list[str] | csv.Error]]:
    """Each with the line on which it starts. The rows that a stray quote takes in are read again."""
    csv.field_size_limit(MOST_CHARACTERS)
    again: deque[str] = deque()
    taken: list[str] = []

    def taking() -> Iterator[str]:
        while text := (again.popleft() if again else next(lines, "")):
            taken.append(text)
            yield text

    line = 1
    while True:
        try:
            for cells in csv.reader(taking(), delimiter=separator, strict=True, skipinitialspace=is_spaced):
                yield line, cells
                line += len(taken)
                taken.clear()
            return
        except csv.Error as error:
            yield line, error
        again.extendleft(reversed(taken[1:]))
        taken.clear()
        # Indented lines are the rest of that row's code, and would pass for rows.
        if any(not text[0].isspace() for text in taking()):
            again.appendleft(taken.pop())
        line += 1 + len(taken)
        taken.clear()
