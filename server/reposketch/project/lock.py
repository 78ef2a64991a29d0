"""The lock file: who owns each unit, what it was made from, and how its checks went."""

import json
import re
from enum import StrEnum

from pydantic import BaseModel, Field, ValidationError

from reposketch_shared.errors import BadInput
from reposketch_shared.tree import TREE_PATH

LOCK_PATH = ".reposketch/lock.json"
LOCK_VERSION = 1
ENCODER = json.JSONEncoder(sort_keys=True, ensure_ascii=False)


class Owner(StrEnum):
    GENERATED = "generated"
    USER = "user"


class Unit(BaseModel):
    owner: Owner
    hash: str
    blocks: list[str] = Field(default_factory=list)
    """The ids of the README blocks that it was made from."""
    signatures: dict[str, str] = Field(default_factory=dict)
    """The hash of its own signature and docstring, under "", and its callees' parameters by `path::name`."""
    is_unasked: bool = False
    """The README no longer asks for it, so it is dropped once nothing calls it."""
    check: str = ""
    checked: str = ""
    """The hash of the text that was checked, if the user had changed it."""


class Lock(BaseModel):
    version: int = LOCK_VERSION
    blocks: dict[str, str] = {}
    """The README's blocks as last built, by id."""
    other_blocks: dict[str, str] = {}
    """Blocks that some unit was made from, and that are gone from that README or newer than it."""
    files: dict[str, dict[str, Unit]] = {}
    """By path, then by unit. The entries of the repository sketch are under its own path.

    A unit that is listed here and missing from its file was deleted by the user.
    """
    listed: list[str] = []
    """The entries that the user has typed into the repository sketch, as last built."""
    exhausted: list[str] = []
    """A digest of each failure whose repair ran out of budget, and one of the project as it then stood."""

    def set_blocks(self, blocks: dict[str, str]) -> None:
        """Another block is kept for as long as a unit was made from it."""
        known = self.other_blocks | self.blocks
        used = {block for units in self.files.values() for unit in units.values() for block in unit.blocks}
        self.other_blocks = {block: known[block] for block in used - blocks.keys() if block in known}
        self.blocks = dict(blocks)

    def beyond(self, other: Lock) -> Lock:
        """What this lock holds and the other does not."""
        files = {
            path: {key: unit for key, unit in units.items() if unit != other.files.get(path, {}).get(key)}
            for path, units in self.files.items()
        }
        return Lock(
            blocks=self.blocks if self.blocks != other.blocks else {},
            other_blocks=self.other_blocks,
            files={path: units for path, units in files.items() if units},
            exhausted=sorted({*self.exhausted} - {*other.exhausted}),
        )

    def rename(self, old_path: str, new_path: str) -> set[str]:
        """Gives the paths whose records have changed."""
        changed = {old_path, new_path, TREE_PATH}
        if old_path in self.files:
            self.files[new_path] = self.files.pop(old_path)
        if old_path in (entries := self.files.get(TREE_PATH, {})):
            entries[new_path] = entries.pop(old_path)
        self.listed = sorted(new_path if path == old_path else path for path in self.listed)
        callers = ((path, u) for path, units in self.files.items() for u in units.values() if u.signatures)
        for path, unit in callers:
            for callee in [callee for callee in unit.signatures if callee.startswith(f"{old_path}::")]:
                unit.signatures[new_path + callee.removeprefix(old_path)] = unit.signatures.pop(callee)
                changed.add(path)
        return changed


def format_lock(lock: Lock) -> str:
    """One unit a line, in stable order, so that diffs and merges stay small."""
    data = lock.model_dump(mode="json", exclude_defaults=True) | {"version": lock.version}
    return _nested(data, depth=0) + "\n"


def _nested(value: object, depth: int) -> str:
    if not isinstance(value, dict) or not value or depth == 3:
        return ENCODER.encode(value)
    margin = "\n" + "  " * depth
    lines = (f"{margin}  {_nested(key, 0)}: {_nested(value[key], depth + 1)}" for key in sorted(value))
    return "{" + ",".join(lines) + margin + "}"


def parse_lock(text: str) -> Lock:
    way_out = "or delete it, which makes all existing code yours"
    if re.search(r"^(<{7}|>{7})", text, re.MULTILINE):
        raise BadInput(f"{LOCK_PATH} has a merge conflict: take either side, {way_out}.")
    stated = re.search(r'"version":\s*(\d+)\s*[,}]', text)
    if stated and int(stated[1]) > LOCK_VERSION:
        raise BadInput(f"{LOCK_PATH} is from a newer RepoSketch (format {stated[1]}): upgrade RepoSketch.")
    try:
        return Lock.model_validate_json(text)
    except ValidationError:
        raise BadInput(f"{LOCK_PATH} is damaged: restore it from version control, {way_out}.") from None
