"""From a file or a folder to pairs."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained
from reposketch_training.curation.layouts import LAYOUTS, Layout, Mbpp, Named
from reposketch_training.curation.pairs import Pair, Split
from reposketch_training.curation.rows import ENDINGS, Malformed, Row, column_name, read_rows
from reposketch_training.functions.sets import ALL_OF_MBPP

Columns = Mapping[str, str]
"""The user's names for the columns `intent`, `code`, `tests` and `id`."""

MBPP_SPLITS: dict[Split, range] = {
    "test": range(511),
    "validation": range(511, 601),
    "train": range(601, 975),
}
"""Its ten examples for few-shot prompts count as tests."""
SPLIT_NAMES: dict[Split, set[str]] = {"validation": {"validation", "valid", "val", "dev"}, "test": {"test"}}
MOST_OF_MBPP = 0.95 * len(ALL_OF_MBPP)
"""A few damaged rows must not turn its tests into training data."""
LONGEST_TEXT = 250_000


def data_files(source: Path) -> list[Path]:
    if source.is_file():
        return [source]
    if not source.is_dir():
        raise BadInput(f"There is no {source}: give a file of pairs, or a folder of such files.")
    files = sorted(
        file for file in source.iterdir() if file.name.lower().removesuffix(".gz").endswith(ENDINGS)
    )
    if not files:
        raise BadInput(f"{source} holds no file that ends in {', '.join(ENDINGS)}: check the path.")
    return files


def read_pairs(source: Path, columns: Columns | None = None) -> Iterator[Pair | Malformed]:
    """Streamed. A pair's split is told by its id in MBPP, its file's name among several, or its column."""
    files = data_files(source)
    for file in files:
        yield from _pairs(file, columns or {}, _split_in(file.name) if len(files) > 1 else None)


def _split_in(text: object) -> Split | None:
    words = set(re.split(r"[\W_]", str(text).lower()))
    return next((split for split, names in SPLIT_NAMES.items() if words & names), None)


def _pairs(file: Path, columns: Columns, split: Split | None) -> Iterator[Pair | Malformed]:
    names = {role: column_name(name) for role, name in columns.items()}

    def renamed(fields: Mapping[str, Any]) -> dict[str, Any]:
        others = {name: value for name, value in fields.items() if name not in names.values()}
        return others | {role: fields[name] for role, name in names.items() if name in fields}

    def layout_of(found: Any) -> type[Layout] | None:
        layouts = [Named] if names else LAYOUTS
        fitting = (layout for layout in layouts if layout.fits(renamed(dict.fromkeys(found))))
        return next(fitting, None) if set(names.values()) <= set(found) else None

    rows = read_rows(file, lambda found: layout_of(found) is not None)
    first = list(islice(rows, len(ALL_OF_MBPP) + 1))
    whole = [row.fields for row in first if isinstance(row, Row)]
    layout = next(filter(None, map(layout_of, whole)), None)
    if whole and not layout:
        raise BadInput(
            f"{file} has the columns {', '.join(list(whole[0])[:12])}: "
            "say which of them to read with --intent-column and --code-column."
        )
    ids = set(filter(str.isdigit, (str(fields.get("task_id")) for fields in whole)))
    is_mbpp = layout is Mbpp and ids <= ALL_OF_MBPP and len(ids) >= MOST_OF_MBPP
    for row in chain(first, rows):
        found = _pair(row.place, layout or Named, renamed(row.fields)) if isinstance(row, Row) else row
        if isinstance(found, Pair) and is_mbpp and found.id in ALL_OF_MBPP:
            found = found.model_copy(update=_in_mbpp(int(found.id)))
        elif isinstance(found, Pair) and isinstance(row, Row):
            found = found.model_copy(update={"split": split or _split_in(row.fields.get("split")) or "train"})
        yield found


def _pair(place: str, layout: type[Layout], fields: Mapping[str, Any]) -> Pair | Malformed:
    try:
        pair = layout.model_validate(fields).pair()
        pair.model_dump_json()
    except ValidationError as error:
        return Malformed(place, explained(error))
    except PydanticSerializationError, UnicodeError:
        return Malformed(place, "it holds half of a character")
    if max(len(pair.intent), len(pair.code)) > LONGEST_TEXT:
        return Malformed(place, f"its intent or its code has over {LONGEST_TEXT:,} characters")
    return pair.model_copy(update={"place": pair.place or place})


def _in_mbpp(number: int) -> dict[str, str]:
    split = next(split for split, numbers in MBPP_SPLITS.items() if number in numbers)
    return {"split": split, "origin": f"mbpp/{number}"}
