"""Compares the project with its lock, with no model: what is stale or dropped, and why."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from reposketch.project.lock import Owner, Unit
from reposketch.project.project import Project
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.code.modules import is_python
from reposketch_shared.code.summaries import CallGraph
from reposketch_shared.code.units import WHOLE_FILE, body_unit, signature_unit
from reposketch_shared.paths import PACKAGING_FILES
from reposketch_shared.readme.changes import ReadmeChanges, compare
from reposketch_shared.requirements import Requirements
from reposketch_shared.trace import names_in, spoken_name, trace_of
from reposketch_shared.wording import opening

OWN_SIGNATURE = ""

Passage = tuple[str, str]
"""A README block as it was and as it is. Either may be empty."""


@dataclass
class Stale:
    passages: list[Passage] = field(default_factory=list)
    callees: list[tuple[str, str]] = field(default_factory=list)
    """Signatures as they were and as they are."""
    own_signature: bool = False

    @property
    def reason(self) -> str:
        reasons = [f'the README changed at "{opening(new or old)}"' for old, new in self.passages[:1]]
        reasons += [f"`{old}` is now `{new}`" for old, new in self.callees]
        reasons += ["its signature or docstring changed"] if self.own_signature else []
        return "; ".join(reasons)


UP_TO_DATE = Stale()


class Survey:
    """Of the project as it stood when the survey was made.

    With `only`, it traces that one file, which is quick and links it to more blocks, if anything.
    """

    def __init__(self, project: Project, requirements: Requirements, only: str = "") -> None:
        self.files = dict(project.files)
        self.files.pop(project.readme_path)
        self.blocks = {block.id: block.text for block in requirements.readme.blocks}
        self._project = project
        self._built = project.lock.blocks or self.blocks
        self._known = project.lock.other_blocks | self._built
        self._traced = {path: self.files[path] for path in self.files.keys() & {only}} if only else self.files
        self.trace = trace_of(requirements, self._traced, project.summaries)
        self._calls = CallGraph(self.files, project.summaries)

    @cached_property
    def changes(self) -> ReadmeChanges:
        return compare(self._built, self.blocks)

    @cached_property
    def new_passages(self) -> dict[str, Passage]:
        """The blocks that are added or edited, by id, in the README's order."""
        was = {new: self._built[old] for old, new in self.changes.edited.items()}
        return {
            block: (was.get(block, ""), text)
            for block, text in self.blocks.items()
            if block in was or block in self.changes.added
        }

    @cached_property
    def targets(self) -> list[FunctionId]:
        """Every function, and every recorded file that is not Python."""
        return [target for path in self._traced for target in self._targets_in(path)]

    def record(self, target: FunctionId) -> Unit | None:
        return self._project.unit(target.path, unit_of(target))

    @cached_property
    def stale(self) -> dict[FunctionId, Stale]:
        found = (
            (t, self._staleness(t, record)) for t, record in self._records.items() if t not in self.dropped
        )
        return {target: stale for target, stale in found if stale != UP_TO_DATE}

    @cached_property
    def dropped(self) -> set[FunctionId]:
        """What served only passages that are gone and is called by nothing that stays, with its helpers."""
        if not (gone := {t for t, record in self._records.items() if self._has_lost_its_purpose(t, record)}):
            return gone
        callees = {t: {*self._calls.callees(t)} for t in self.targets if t.name and not self._is_own_test(t)}
        while helpers := {c for t in gone for c in callees.get(t, ()) if self._is_helper(c)} - gone:
            gone |= helpers
        while used := gone & {callee for t in callees.keys() - gone for callee in callees[t]}:
            gone -= used
        return gone

    def tests_of(self, targets: set[FunctionId]) -> set[FunctionId]:
        """The generated tests that call any of these."""
        tests = (target for target in self.targets if target.name and self._is_own_test(target))
        return {test for test in tests if not targets.isdisjoint(self._calls.callees(test))}

    def settle(self, targets: Iterable[FunctionId]) -> None:
        """Records that these units are up to date with what they are made from."""
        lock = self._project.lock
        for target in targets:
            if not (current := self._hash(target.path, unit_of(target))):
                continue
            units = lock.files.setdefault(target.path, {})
            record = units.setdefault(unit_of(target), Unit(owner=Owner.USER, hash=current))
            record.is_unasked = self._has_lost_its_purpose(target, record)
            record.blocks = sorted(self.trace.blocks(target))
            lock.other_blocks |= {b: self.blocks[b] for b in record.blocks if b not in lock.blocks}
            if target.name:
                own = self._hash(target.path, signature_unit(target.name))
                record.signatures = {OWN_SIGNATURE: own, **self._callees(target)}

    def settle_new(self) -> None:
        """The units whose inputs have never been recorded."""
        records = {target: self.record(target) for target in self.targets}
        self.settle(
            t for t, record in records.items() if not (record and (record.blocks or record.signatures))
        )

    def settle_readme(self) -> None:
        lock = self._project.lock
        for unit in (unit for units in lock.files.values() for unit in units.values() if unit.blocks):
            unit.blocks = sorted({self.changes.corrected.get(block, block) for block in unit.blocks})
        lock.set_blocks(self.blocks)

    @cached_property
    def _records(self) -> dict[FunctionId, Unit]:
        return {target: record for target in self.targets if (record := self.record(target))}

    def _targets_in(self, path: str) -> list[FunctionId]:
        if path in PACKAGING_FILES:
            return []
        if is_python(path):
            return [FunctionId(path, n) for n in self._project.summaries(path, self.files[path]).functions]
        return [FunctionId(path, "")] if path in self._project.lock.files else []

    def _hash(self, path: str, key: str) -> str:
        return (
            self._project.summaries(path, self.files[path]).hashes.get(key, "") if path in self.files else ""
        )

    def _callees(self, target: FunctionId) -> dict[str, str]:
        return {str(callee): signature for callee, signature in self._calls.callees(target).items()}

    def _staleness(self, target: FunctionId, record: Unit) -> Stale:
        stale = Stale(list(self._passages(target, record)) if record.blocks or self.new_passages else [])
        if target.name and record.signatures:
            # Whoever has changed the body as well has already seen to it.
            is_same_body = self._hash(target.path, unit_of(target)) == (record.checked or record.hash)
            own = self._hash(target.path, signature_unit(target.name))
            stale.own_signature = is_same_body and record.signatures.get(OWN_SIGNATURE) != own
            callees = self._callees(target) if len(record.signatures) > 1 else {}
            pairs = ((record.signatures.get(callee, now), now) for callee, now in callees.items())
            stale.callees = [(was, now) for was, now in pairs if was != now]
        return stale

    def _lost(self, record: Unit) -> list[str]:
        """The blocks that a unit was made from, and that have been edited or removed."""
        missing = (block for block in record.blocks if block not in self.blocks and block in self._known)
        return [block for block in missing if block not in self.changes.corrected]

    def _passages(self, target: FunctionId, record: Unit) -> Iterator[Passage]:
        successors = {block: self.changes.edited.get(block, "") for block in self._lost(record)}
        yield from ((self._known[old], self.blocks.get(new, "")) for old, new in successors.items())
        for block in sorted(
            self.new_passages.keys() & self.trace.blocks(target) if self.new_passages else ()
        ):
            if block not in record.blocks and block not in successors.values():
                yield self.new_passages[block]

    def _has_lost_its_purpose(self, target: FunctionId, record: Unit) -> bool:
        if record.is_unasked:
            return not any(map(self.trace.is_named, self.trace.blocks(target)))
        if not (record.blocks and (lost := self._lost(record))):
            return False
        name = spoken_name(target)
        if name and any(name in names_in(self._known[block]) for block in lost):
            return name not in self._names_in_readme
        # Shared words are too weak a link to propose removing a person's code.
        is_removed = len(lost) == len(record.blocks) and self.changes.edited.keys().isdisjoint(lost)
        return is_removed and record.owner is Owner.GENERATED and not self.trace.blocks(target)

    @cached_property
    def _names_in_readme(self) -> set[str]:
        texts = self.blocks.values()
        return {name for text in texts for name in names_in(text) | names_in(text, is_code=True)}

    def _is_helper(self, target: FunctionId) -> bool:
        is_method = "." in target.name and not spoken_name(target).startswith("_")
        is_named = spoken_name(target) in self._names_in_readme
        return not is_method and not is_named and self._project.owns(target.path, unit_of(target))

    def _is_own_test(self, target: FunctionId) -> bool:
        return target.path.startswith("tests/") and self._project.owns(target.path, unit_of(target))


def unit_of(target: FunctionId) -> str:
    return body_unit(target.name) if target.name else WHOLE_FILE
