"""Trains and scores every model of an experiment. Each part resumes by itself."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel

from reposketch.cli.options import ModelOptions
from reposketch.engines.model import Model
from reposketch.pipeline.asking import OpenModel
from reposketch.verify.sandbox import Sandbox
from reposketch_shared.code.units import digest
from reposketch_shared.engine_names import EngineName
from reposketch_training.curation.experiment.cells import Cell, Metric
from reposketch_training.curation.experiment.training_sets import TrainingSet, Version, folder_names
from reposketch_training.functions.evaluation import SECONDS, Asked, evaluate
from reposketch_training.functions.problems import ProblemSet
from reposketch_training.functions.summary import summarise
from reposketch_training.reports.runs import Setup, grouped, open_run
from reposketch_training.tuning import launching
from reposketch_training.tuning.export import export
from reposketch_training.tuning.recipe import Recipe
from reposketch_training.tuning.run_folder import Result, model_in

FOLDERS = DATA, RUNS, ANSWERS = "data", "runs", "answers"
UNTUNED = "untuned"


class Tuned(BaseModel):
    model: str
    data: str
    version: Version
    result: Result


@dataclass(frozen=True)
class Experiment:
    recipes: Sequence[Recipe]
    """One for each model. Their `data` and `out` are replaced."""
    sets: Sequence[TrainingSet]
    benchmarks: Sequence[ProblemSet]
    engine: ModelOptions
    opener: Callable[[ModelOptions], OpenModel]
    reply_tokens: int | None
    sandbox: Sandbox | None
    out: Path
    say: Callable[[str], None]

    def run(self) -> tuple[list[Cell], list[Tuned]]:
        cells, runs = [], []
        with open_run(self.out, Cell, Setup(model=None), FOLDERS) as folder:
            for data in self.sets:
                data.write(self.out / DATA / data.label)
            for (label, benchmark), count in self._leaks.items():
                if count:
                    self.say(f"{count:,} pairs of {label} are in {benchmark}, which will flatter that score.")
            for recipe, name in zip(self.recipes, folder_names([r.model for r in self.recipes]), strict=True):
                # The untuned model is first, so that a fault of the engine shows before hours of training.
                untuned = self.opener(self.engine._replace(model=model_in(recipe.model)))
                cells += self._scored(recipe, name, None, untuned, {})
                for data in self.sets:
                    runs.append(tuned := self._tuned(recipe, name, data))
                    opener = partial(self._exported, self.out / RUNS / name / data.label)
                    # Answers must not outlive the run that gave them.
                    cells += self._scored(recipe, name, data, opener, {"run": digest(repr(tuned.result))})
            folder.rows = {(cell.profile, cell.task): cell for cell in cells}
            folder.save()
        return cells, runs

    @cached_property
    def _leaks(self) -> dict[tuple[str, str], int]:
        return {
            (data.label, each.name): data.leaks_into(each) for data in self.sets for each in self.benchmarks
        }

    def _tuned(self, recipe: Recipe, name: str, data: TrainingSet) -> Tuned:
        self.say(f"Training {name} on the {data.version} {data.name}.")
        places = {"data": self.out / DATA / data.label, "out": self.out / RUNS / name / data.label}
        result = launching.run(recipe.model_copy(update=places))
        return Tuned(model=recipe.model, data=data.name, version=data.version, result=result)

    @asynccontextmanager
    async def _exported(self, run: Path) -> AsyncIterator[Model]:
        """An export is as large as its run, and quick to make again."""
        needs_gguf = self.engine.engine in (None, EngineName.EMBEDDED)
        with TemporaryDirectory(dir=run, prefix="export-") as scratch:
            model = Path(scratch, run.name)
            await asyncio.to_thread(export, str(run), model, gguf=needs_gguf)
            async with self.opener(self.engine._replace(model=str(model)))() as opened:
                yield opened

    def _scored(
        self, recipe: Recipe, name: str, data: TrainingSet | None, opener: OpenModel, run: dict[str, str]
    ) -> list[Cell]:
        profile = f"{name}/{data.label if data else UNTUNED}"
        self.say(f"Scoring {profile}.")
        engine = {"engine": self.engine.engine or EngineName.EMBEDDED, "steer": self.engine.steer}
        settings = {**engine, "max_tokens": self.reply_tokens, "seconds": SECONDS, **run}
        setup = Setup.model_validate({"model": recipe.model, "seed": recipe.seed, "settings": settings})
        asked = Asked(opener, max_tokens=self.reply_tokens)
        rows = evaluate(self.benchmarks, asked, setup, self.out / ANSWERS / profile, self.sandbox, self.say)
        summary, by_benchmark = summarise(rows, recipe.seed), grouped(rows, lambda row: row.profile)
        cells = []
        for benchmark in self.benchmarks:
            metric: Metric = "pass_at_1" if benchmark.problems[0].is_run else "bleu"
            errors = [row.error for row in by_benchmark[benchmark.name] if row.error]
            cell = Cell(
                **dict(setup),
                profile=profile,
                task=benchmark.name,
                commit=by_benchmark[benchmark.name][0].commit,
                error=f"{len(errors):,} problems have no answer. {errors[0]}" if errors else None,
                data=data.name if data else None,
                version=data.version if data else None,
                metric=metric,
                score=summary[benchmark.name][metric],
                leaked=self._leaks[data.label, benchmark.name] if data else 0,
            )
            cells.append(cell)
        return cells
