"""Builds and scores each task under each profile, leaving out what an earlier run finished."""

from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path

from reposketch.verify.sandbox import Sandbox
from reposketch_training.evaluation.building import BuildOptions, build
from reposketch_training.evaluation.results import Row
from reposketch_training.evaluation.scoring import score_folder
from reposketch_training.evaluation.tasks import Task
from reposketch_training.reports.runs import Setup, open_run, own_commit


def run_benchmark(
    tasks: Sequence[Task],
    profiles: Sequence[str],
    options: BuildOptions,
    out: Path,
    sandbox: Sandbox,
    say: Callable[[str], None],
) -> list[Row]:
    setup = Setup(model=options.model, settings=options.settings)
    with open_run(out, Row, setup, profiles) as results:
        for profile, task in product(profiles, tasks):
            if results.is_done(profile, task.name):
                say(
                    f"{task.name} ({profile}): kept from an earlier run; pass another --out to build it again"
                )
                continue
            project, log = out / profile / task.name, out / profile / f"{task.name}.log"
            say(f"{task.name} ({profile}): building; its progress goes to {log}")
            commit = own_commit()
            built = build(task, profile, options, project, log)
            # A build that gave up is scored too: leaving it out would flatter the totals.
            score = score_folder(project, task.tests, sandbox)
            results.add(
                Row(
                    task=task.name,
                    profile=profile,
                    commit=commit,
                    sandbox=sandbox.name,
                    **dict(setup),
                    **dict(built),
                    **dict(score),
                )
            )
            say(f"{task.name} ({profile}): {built.error or f'{score.passed} of {score.total} tests passed'}")
        return [results.rows[profile, task.name] for profile, task in product(profiles, tasks)]
