"""From a file or a folder to pairs."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from reposketch_shared.errors import BadInput
from reposketch_training.curation.layouts import LAYOUTS, Layout, Mbpp, Named
from reposketch_training.curation.pairs import Pair, Split
from reposketch_training.curation.rows import ENDINGS, Malformed, Row, column_name, read_rows
from reposketch_training.datasets.json_lines import explained
from reposketch_training.functions.sets import ALL_OF_MBPP

Columns = Mapping[str, str]
"""The user's names for the columns `intent`, `code`, `tests` and `id`."""

MBPP_SPLITS: dict[Split, range] = {
    "test": range(511),
    "validation": range(511, 601),
    "train": range(601, 975),
}
"""Its ten examples for few-shot prompts count as tests."""
SPLIT_NAMES: dict[Split, str] = {"validation": "validation|valid|val|dev", "test": "test"}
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
    """Streamed. Among several files, a name tells its split; in the whole of MBPP, a row's id does."""
    files = data_files(source)
    for file in files:
        named = (s for s, names in SPLIT_NAMES.items() if re.search(rf"(^|[\W_])({names})[\W_]", file.name))
        yield from _pairs(file, columns or {}, next(named, "train") if len(files) > 1 else "train")


def _pairs(file: Path, columns: Columns, split: Split) -> Iterator[Pair | Malformed]:
    names = {role: column_name(name) for role, name in columns.items()}

    def renamed(fields: Mapping[str, Any]) -> dict[str, Any]:
        return {**fields, **{role: fields[name] for role, name in names.items() if name in fields}}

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
    is_mbpp = layout is Mbpp and {str(fields.get("task_id")) for fields in whole} == ALL_OF_MBPP
    for row in chain(first, rows):
        found = _pair(row.place, layout or Named, renamed(row.fields)) if isinstance(row, Row) else row
        if isinstance(found, Pair):
            found = found.model_copy(update=_in_mbpp(int(found.id)) if is_mbpp else {"split": split})
        yield found


def _pair(place: str, layout: type[Layout], fields: Mapping[str, Any]) -> Pair | Malformed:
    try:
        pair = layout.model_validate(fields).pair()
        pair.model_dump_json()
    except ValidationError as error:
        return Malformed(place, explained(error))
    except PydanticSerializationError:
        return Malformed(place, "it holds half of a character")
    if max(len(pair.intent), len(pair.code)) > LONGEST_TEXT:
        return Malformed(place, f"its intent or its code has over {LONGEST_TEXT:,} characters")
    return pair.model_copy(update={"place": pair.place or place})


def _in_mbpp(number: int) -> dict[str, str]:
    split = next(split for split, numbers in MBPP_SPLITS.items() if number in numbers)
    return {"split": split, "origin": f"mbpp/{number}"}
