"""Sets up a job for the terminal: consent, the choice of model, and live progress."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from reposketch.cli.options import ModelOptions
from reposketch.cli.progress import showing_progress
from reposketch.cli.reporting import say
from reposketch.cli.run import Run
from reposketch.engines.choice import ModelChoice, remember
from reposketch.pipeline.asking import OpenModel
from reposketch.pipeline.consent import with_consent
from reposketch.pipeline.job import Job
from reposketch.pipeline.opening import opened
from reposketch.pipeline.options import Options
from reposketch.pipeline.session import open_job
from reposketch_shared.events import Emit, Event, Notice


@asynccontextmanager
async def working(run: Run, options: Options, choice: ModelOptions) -> AsyncIterator[Job]:
    async def agrees(question: str) -> bool:
        return run.agrees(question)

    if run.is_interactive:
        options = await with_consent(run.project, options, agrees)
    with showing_progress() as emit:
        async with open_job(run.project, options, opener(choice, emit), emit) as job:
            run.usage = lambda: job.asker.usage
            yield job


def opener(given: ModelOptions, emit: Emit) -> OpenModel:
    choice = ModelChoice(**{name: value for name, value in given._asdict().items() if name != "remember"})
    if given.remember:
        remember(choice)
    return partial(opened, choice, emit)


def announce(event: Event) -> None:
    if isinstance(event, Notice):
        say(event.message)
