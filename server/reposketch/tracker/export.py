"""Writes recordings out: JSON Lines to merge, and CSV for a spreadsheet or a statistics package."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, fields
from pathlib import Path

from reposketch.tracker.errors import TRACKED
from reposketch.tracker.events import EVENT
from reposketch.tracker.exchange import write_log
from reposketch.tracker.recording import Log, Statistics, TrialKey
from reposketch.tracker.rules import Rules
from reposketch.tracker.timing import Spent
from reposketch.tracker.trial import Trial, trials
from reposketch_shared.conversation import Sampling

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠", "\t", "\r")
REQUEST_COLUMNS = [*TrialKey._fields, "layer", "model", "profile", *(f.name for f in fields(Sampling))]
REQUEST_COLUMNS += ["outcome", "edited_after", "seconds"]
EVENT_COLUMNS = [*TrialKey._fields, "recording", "at", "kind", "request", "layer", "outcome", "decision"]
EVENT_COLUMNS += ["error", "source"]
Row = Mapping[str, object]


def export(logs: Sequence[Log], folder: Path, rules: Rules) -> list[Path]:
    """Gives the files that it wrote."""
    folder.mkdir(parents=True, exist_ok=True)
    measured = trials(logs, rules)
    summaries = [summary(trial) for trial in measured]
    return [
        *(write_log(log, folder) for log in logs),
        _write_table(folder / "summary.csv", list(summaries[0]), summaries),
        _write_table(folder / "requests.csv", REQUEST_COLUMNS, _requests(measured)),
        _write_table(folder / "events.csv", EVENT_COLUMNS, _events(logs)),
    ]


def summary(trial: Trial) -> Row:
    outcomes = Counter(request.outcome for request in trial.requests)
    asked = {
        "requests": len(trial.requests),
        "accepted": outcomes["accepted"],
        "rejected": outcomes["rejected"],
        "edited_after": sum(request.was_edited for request in trial.requests),
    }
    share, statistics = trial.generated_share, trial.last.statistics
    return {
        **trial.key._asdict(),
        "simulated": trial.last.simulated,
        "ended": trial.last.ended,
        "completed": trial.last.completed,
        "effective_seconds": trial.seconds(),
        **{f"{kind.name.lower()}_seconds": trial.seconds(kind) for kind in Spent},
        **(asked if trial.last.generation else dict.fromkeys(asked)),  # Another assistant's are unknown.
        "tokens": trial.last.tokens.total,
        "generated_share": None if share is None else round(share, 4),
        **{name: trial.errors[name] for name in TRACKED},
        **{f"check_{name}": trial.check_errors[name] for name in TRACKED},
        **(statistics.model_dump() if statistics else dict.fromkeys(Statistics.model_fields)),
        "survey": trial.survey,
        "grade": trial.grade,
    }


def _requests(measured: Iterable[Trial]) -> Iterator[Row]:
    for trial in measured:
        for request in trial.requests:
            ending = {
                "outcome": request.outcome,
                "edited_after": request.was_edited,
                "seconds": request.seconds,
            }
            yield trial.key._asdict() | asdict(request.asked) | asdict(request.asked.sampling) | ending


def _events(logs: Iterable[Log]) -> Iterator[Row]:
    for log in logs:
        owner = log.recording.trial._asdict() | {"recording": log.recording.id}
        in_order = sorted(log.events, key=lambda event: event.at)  # The editor's arrive a moment late.
        yield from (owner | EVENT.dump_python(event) for event in in_order)


def _write_table(file: Path, columns: list[str], rows: Iterable[Row]) -> Path:
    # Without the byte-order mark, Excel reads a legacy encoding.
    with file.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows([_as_text(row.get(column)) for column in columns] for row in rows)
    return file


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell
