"""Every generator on every repository, leaving out what an earlier run finished."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path

from reposketch.engines.choice import ModelChoice
from reposketch.pipeline.options import Options
from reposketch_shared.errors import BadInput, RepoSketchError
from reposketch_shared.events import Event, Notice
from reposketch_training.reports.runs import RunFolder, Setup, open_run, own_commit
from reposketch_training.sketcheval.execution import Runner
from reposketch_training.sketcheval.floors import Floors
from reposketch_training.sketcheval.generating import Generation, applies
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.models import CannotStart, SharedModel
from reposketch_training.sketcheval.repositories import Reference, difficulty, read_reference
from reposketch_training.sketcheval.rows import Made, Row, Scores
from reposketch_training.sketcheval.scoring import score
from reposketch_training.sketcheval.sizes import sizes_of

Say = Callable[[str], None]


@dataclass(frozen=True)
class Plan:
    out: Path
    measures: Sequence[Measure]
    profiles: Mapping[str, Options]
    outside: Mapping[str, Path]
    choice: ModelChoice
    setup: Setup
    runner: Runner | None


@dataclass(frozen=True)
class Case:
    reference: Reference
    measure: Measure
    generator: str

    @property
    def task(self) -> str:
        return f"{self.measure}/{self.reference.name}"


def read_references(folders: Sequence[Path]) -> tuple[list[Reference], dict[str, str]]:
    """Also why each of the others is left out, by name."""
    references, left_out = [], {}
    for folder in folders:
        try:
            references.append(read_reference(folder))
        except (BadInput, OSError) as error:
            left_out[folder.name] = str(error)
    return references, left_out


def run_experiment(plan: Plan, chosen: Sequence[Reference], floors: Floors, say: Say) -> list[Row]:
    """Returns every row in the folder, so that several runs make one report."""
    # A repository's cases follow one another, so the engine reads its README once.
    cases = [
        Case(reference, measure, generator)
        for reference, measure, generator in product(chosen, plan.measures, [*plan.profiles, *plan.outside])
        if applies(measure, reference, plan.profiles.get(generator))
    ]
    if not cases:
        raise BadInput(
            "There is nothing to measure: sketches and bodies need the default or paper profile, an "
            "ablation must change what is measured, "
            "and Java, C++ and Go need `--measure tree` with `--profile paper` or --outputs."
        )
    with open_run(plan.out, Row, plan.setup, plan.profiles) as run:
        _refresh(run, chosen, floors, plan.out)
        asyncio.run(_run_cases(plan, cases, run, floors, say))
        return list(run.rows.values())


def _refresh(run: RunFolder[Row], chosen: Sequence[Reference], floors: Floors, out: Path) -> None:
    """Earlier rows must be of the same repositories. Their floors follow the folder's other ones."""
    for reference in chosen:
        earlier = [row for row in run.rows.values() if row.repository == reference.name]
        if any(row.fingerprint != reference.fingerprint for row in earlier):
            raise BadInput(
                f"{out} holds results for another version of {reference.name}: choose another --out."
            )
        current = {measure: floors.of(measure, reference) for measure in {row.measure for row in earlier}}
        for row in earlier:
            row.floor = current[row.measure]
    run.save()


async def _run_cases(
    plan: Plan, cases: Sequence[Case], run: RunFolder[Row], floors: Floors, say: Say
) -> None:
    commit = own_commit()
    async with aclosing(SharedModel(plan.choice, partial(_tell, say))) as model:
        for case in cases:
            is_built = case.generator in plan.profiles
            if is_built and run.is_done(case.generator, case.task):
                continue  # An outside generator's folders may have changed, so they are scored again.
            say(f"{case.task} ({case.generator}): started")
            row = await _row(plan, case, model, floors, commit)
            run.add(row)
            shown = "nothing to compare" if row.score is None else f"{100 * row.score:.1f}"
            say(f"{case.task} ({case.generator}): {row.error or shown}")


async def _row(plan: Plan, case: Case, model: SharedModel, floors: Floors, commit: str | None) -> Row:
    reference, made, scores, error = case.reference, Made(), Scores(score=0), None
    if outside := plan.outside.get(case.generator):
        folder, setup = outside / reference.name, Setup(model=None, settings={"outputs": str(outside)})
        made.gave_up = None if folder.is_dir() else f"There is no folder {folder}."
    else:
        folder, setup = plan.out / case.generator / case.task, plan.setup
        try:
            generation = Generation(
                reference, plan.profiles[case.generator], partial(model.opened, reference.folder)
            )
            made = await generation.run(case.measure, folder)
        except CannotStart:
            raise
        except Exception as failure:  # One case must not end a run of hours.
            error = _described(failure)
            with suppress(RepoSketchError):
                await model.aclose()
    try:
        # A case that failed is scored too: leaving it out would flatter the mean.
        scores = await asyncio.to_thread(score, case.measure, reference, folder, floors, plan.runner)
    except Exception as failure:
        error = error or _described(failure)
    size = sizes_of(reference.tree, reference.files, reference.language)
    return Row(
        profile=case.generator,
        task=case.task,
        measure=case.measure,
        repository=reference.name,
        fingerprint=reference.fingerprint,
        language=reference.language,
        difficulty=difficulty(size.files, size.lines),
        reference=size,
        commit=commit,
        error=error,
        **dict(setup),
        **dict(made),
        **dict(scores),
    )


def _tell(say: Say, event: Event) -> None:
    if isinstance(event, Notice):
        say(event.message)


def _described(error: Exception) -> str:
    return str(error) if isinstance(error, RepoSketchError) else f"{type(error).__name__}: {error}"
