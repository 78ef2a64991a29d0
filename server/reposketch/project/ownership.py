"""Whose each unit of a file is, and what a change does to that. `Records` are one file's part of the lock."""

from collections.abc import Mapping

from reposketch.project.lock import Owner, Unit
from reposketch_shared.code.functions import functions, parses
from reposketch_shared.code.lines import lines_of
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.units import (
    PLACEHOLDER_HASH,
    body_unit,
    comments_in,
    is_named,
    pieces,
    unit_hashes,
)

Records = Mapping[str, Unit]


def is_generated(record: Unit | None, current_hash: str | None) -> bool:
    return record is not None and record.owner is Owner.GENERATED and record.hash == current_hash


def revives(records: Records, path: str, old: str, new: str) -> bool:
    """Whether the new text brings back something that the user has deleted."""
    deleted = records.keys() - pieces(path, old).keys()
    return any(is_named(key) and key in pieces(path, new) for key in deleted)


def touches_users_text(records: Records, path: str, old: str, new: str | None) -> bool:
    """The user's units must keep their meaning and every byte of their lines. Placeholders may be filled."""
    before = pieces(path, old)
    theirs = {key: piece for key, piece in before.items() if not is_generated(records.get(key), piece.hash)}
    if not theirs or new is None:
        return bool(theirs)
    after, to_fill = unit_hashes(path, new), _placeholder_lines(path, old)
    if any(key not in after or (after[key] != p.hash and key not in to_fill) for key, p in theirs.items()):
        return True
    numbers = {number for piece in theirs.values() for number in piece.lines}
    filled = {number for lines in to_fill.values() for number in lines}
    old_lines, remaining = lines_of(old), iter(lines_of(new))
    kept = (old_lines[number - 1] for number in sorted(numbers - filled))
    if not all(line in remaining for line in kept if line.strip()):
        return True
    remarks = comments_in(old) if filled else {}
    return any(remarks[number] not in new for number in filled & remarks.keys())


def recorded(records: Records, path: str, old: str | None, new: str, owner: Owner) -> dict[str, Unit]:
    """The records after a write. What was the user's stays so, such as a placeholder with their comment."""
    before, after = {} if old is None else unit_hashes(path, old), unit_hashes(path, new)
    theirs = {key for key, value in before.items() if not is_generated(records.get(key), value)}
    gone = before.keys() - after.keys()
    replaces_theirs = any(not is_named(key) for key in gone & theirs)
    result = {} if old is None else {key: unit for key, unit in records.items() if key not in gone}
    for key in (key for key in after if before.get(key) != after[key]):
        if key in before:
            is_theirs = key in theirs and before[key] != PLACEHOLDER_HASH
        else:
            is_theirs = replaces_theirs and not is_named(key)
        unit = Unit(owner=Owner.USER if is_theirs else owner, hash=after[key])
        if key in before and key in records:
            unit.blocks, unit.signatures = records[key].blocks, records[key].signatures
            unit.is_unasked = records[key].is_unasked
        result[key] = unit
    return result


def _placeholder_lines(path: str, text: str) -> dict[str, range]:
    found = functions(text).values() if is_python(path) and parses(text) else ()
    return {
        body_unit(function.name): range(function.statements[0].lineno, function.last_line + 1)
        for function in found
        if function.is_placeholder
    }
