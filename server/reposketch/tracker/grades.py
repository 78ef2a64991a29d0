"""Proctors' grades, which the organiser enters."""

from pydantic import ValidationError

from reposketch.tracker.recording import Log, Recording, tidy
from reposketch.tracker.store import Store
from reposketch_shared.errors import BadInput
from reposketch_shared.validation import explained


def enter_grade(store: Store, recordings: list[Recording], proctor: str, grade: float) -> Recording:
    """On the last of one trial's recordings. It replaces that proctor's earlier grade."""
    if len(candidates := {recording.trial for recording in recordings}) > 1:
        listed = "; ".join(f"{key.project}, {key.condition}, {key.study}" for key in sorted(candidates))
        raise BadInput(f"There are several trials ({listed}): add --project, --condition or --study.")
    last = recordings[-1]
    try:
        graded = Recording.model_validate(
            last.model_dump() | {"grades": last.grades | {tidy(proctor): grade}}
        )
    except ValidationError as error:
        raise BadInput(f"The grade cannot be entered: {explained(error)}.") from None
    store.amend(last.id, grades=graded.grades)
    return graded


def add_stored_grades(store: Store, logs: list[Log]) -> None:
    for log in logs:
        if stored := store.recording(log.recording.id):
            log.recording.grades |= stored.grades
