"""Recordings as JSON Lines: a line that describes the recording, then a line for each of its events."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from reposketch.tracker.events import EVENT
from reposketch.tracker.recording import Log, Recording, merged
from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained

FORMAT = 1
MAX_BYTES = 200_000_000


class _Envelope(BaseModel):
    format: int
    events: int = Field(ge=0, le=MAX_BYTES)
    """So that a file that was cut short is noticed."""


@dataclass
class Loaded:
    logs: list[Log] = field(default_factory=list)
    problems: list[tuple[Path, str]] = field(default_factory=list)
    """The files that were left out, and why."""


def write_log(log: Log, folder: Path) -> Path:
    """Under a name of its own, so that many participants' files can share a folder."""
    code = re.sub(r"[^A-Za-z0-9]+", "-", log.recording.participant).strip("-") or "participant"
    file = folder / f"{code}-{log.recording.id[:12]}.jsonl"
    envelope = _Envelope(format=FORMAT, events=len(log.events))
    head = json.dumps(log.recording.model_dump(mode="json") | envelope.model_dump()).encode()
    draft = file.with_suffix(".draft")
    draft.write_bytes(b"\n".join([head, *map(EVENT.dump_json, log.events), b""]))
    return draft.replace(file)


def load(places: Iterable[Path]) -> Loaded:
    """From files, and from the .jsonl files anywhere in folders. A recording counts once."""
    by_id: dict[str, Log] = {}
    problems = []
    for place in places:
        # A zip file from a Mac holds a hidden companion for each file.
        files = sorted(place.rglob("[!.]*.[Jj][Ss][Oo][Nn][Ll]")) if place.is_dir() else [place]
        if not files:
            problems.append((place, "holds no .jsonl file"))
        for file in files:
            try:
                for log in _read(file):
                    known = by_id.get(log.recording.id)
                    by_id[log.recording.id] = merged(known, log) if known else log
            except BadInput as problem:
                problems.append((file, str(problem)))
    return Loaded(list(by_id.values()), problems)


def _read(file: Path) -> list[Log]:
    if file.suffix.lower() == ".csv":
        raise BadInput("is a table: give the .jsonl file that was exported with it")
    try:
        if file.stat().st_size > MAX_BYTES:
            raise BadInput(f"is larger than {MAX_BYTES:,} bytes")
        lines = file.read_text("utf-8-sig").split("\n")
    except OSError as error:
        raise BadInput(f"cannot be read ({error.strerror})") from None
    except UnicodeError:
        raise BadInput("is not UTF-8 text") from None
    if logs := list(_logs(iter([(number, line) for number, line in enumerate(lines, 1) if line.strip()]))):
        return logs
    raise BadInput("is empty")


def _logs(lines: Iterator[tuple[int, str]]) -> Iterator[Log]:
    parse = EVENT.validator.validate_json
    for number, head in lines:
        try:
            envelope = _Envelope.model_validate_json(head)
            if envelope.format > FORMAT:
                raise BadInput(f"is from a newer RepoSketch (format {envelope.format}): upgrade RepoSketch")
            log = Log(Recording.model_validate_json(head), [])
            for number, line in islice(lines, envelope.events):  # noqa: B007 (the message names it)
                log.events.append(parse(line))
        except ValidationError as error:
            raise BadInput(f"is damaged at line {number} ({explained(error)})") from None
        if len(log.events) < envelope.events:
            raise BadInput(f"is cut short, with {len(log.events):,} of {envelope.events:,} events")
        yield log
