"""A unit that no request can hold is named, and the build goes on without it."""

from collections.abc import Iterator
from contextlib import contextmanager

from reposketch.pipeline.asking import DoesNotFit
from reposketch.pipeline.job import Job
from reposketch_shared.code.functions import FunctionId
from reposketch_shared.events import Notice


def name_too_large(job: Job, unit: FunctionId | str) -> None:
    job.emit(Notice(f"{unit} is too large for the model's window: split it, or raise --context-tokens."))


@contextmanager
def unless_too_large(job: Job, unit: FunctionId | str) -> Iterator[None]:
    try:
        yield
    except DoesNotFit:
        name_too_large(job, unit)
