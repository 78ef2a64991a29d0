"""An experiment's tables, its verdict and its report."""

from collections.abc import Sequence
from pathlib import Path

from reposketch_training.curation.experiment.cells import LEVEL, Cell, Significance, paired, signed_rank_test
from reposketch_training.curation.experiment.running import UNTUNED, Tuned
from reposketch_training.functions.summary import HEADINGS
from reposketch_training.reports.plots import Plot, bar_plot
from reposketch_training.reports.report import write_report
from reposketch_training.reports.runs import grouped
from reposketch_training.reports.tables import Table
from reposketch_training.tuning.recipe import Recipe

ALL = "all"
LEAKED = "*"


def report(
    out: Path, cells: Sequence[Cell], runs: Sequence[Tuned], recipe: Recipe
) -> tuple[str, list[Table]]:
    """Writes the report. Returns its JSON, and the tables for a terminal."""
    pairs = paired(cells)
    groups = {ALL: pairs} | {metric: [p for p in pairs if p[0].metric == metric] for metric in HEADINGS}
    tests = {name: signed_rank_test(members) for name, members in groups.items() if members}
    conclusion = verdict(tests.get(ALL))
    settings = recipe.model_dump(mode="json", exclude={"model", "data", "out"})
    summary = {"verdict": conclusion, "wilcoxon": tests, "training": runs, "recipe": settings}
    tables = [_scores(cells), _tests(tests, conclusion)]
    chosen = [(field, str(settings[field])) for field in settings if field in recipe.model_fields_set]
    parts: list[Table | Plot] = [
        *tables,
        *_plots(cells),
        _leaks(cells),
        _training(runs),
        Table("Recipe", ("Field", "Value"), chosen, text_columns=2),
    ]
    return write_report(out, "Did curation help?", cells, summary, parts), tables


def verdict(test: Significance | None) -> str:
    if not test:
        return "No pair of cells is whole, so nothing can be tested."
    if test.p is None:
        return "Every cell is tied, so nothing can be tested."
    if test.p < LEVEL:
        side = "higher" if test.ranks_favour_curated else "lower"
        return f"Curated data scored significantly {side} (p = {test.p:.3g})."
    if test.least_p >= LEVEL:
        return f"Too few cells differ for the test to reach p < {LEVEL}: add data sets, benchmarks or models."
    return f"The difference is not significant (p = {test.p:.3g})."


def _scores(cells: Sequence[Cell]) -> Table:
    lines = list(grouped(cells, lambda cell: cell.profile).values())
    headings = [f"{cell.task}, {HEADINGS[cell.metric]} of {cell.score.cases:,}" for cell in lines[0]]
    rows = [
        [Path(line[0].model or "").name, _data(line[0]), *(_shown(cell) for cell in line)] for line in lines
    ]
    note = "Percent, with 95% intervals."
    if any(cell.leaked for cell in cells):
        note += f" {LEAKED} Some of the pairs trained on are in this benchmark."
    return Table("Training set by benchmark", ["Model", "Tuned on", *headings], rows, note, text_columns=2)


def _shown(cell: Cell) -> str:
    return "no result" if cell.error else LEAKED * bool(cell.leaked) + cell.score.shown()


def _data(cell: Cell) -> str:
    return f"{cell.data}, {cell.version}" if cell.data else UNTUNED


def _tests(tests: dict[str, Significance], conclusion: str) -> Table:
    rows = [
        [
            HEADINGS.get(name, "All"),
            *map(str, (test.cells, test.better, test.worse, test.cells - test.better - test.worse)),
            f"{100 * test.mean_change:+.1f}",
            "-" if test.p is None else f"{test.p:.3g}",
            f"{test.least_p:.3g}",
        ]
        for name, test in tests.items()
    ]
    headings = ("Cells", "Pairs", "Better", "Worse", "Tied", "Mean change", "p", "Least possible p")
    return Table("Curated against original: Wilcoxon signed-rank test", headings, rows, conclusion)


def _plots(cells: Sequence[Cell]) -> list[Plot]:
    whole = (cell for cell in cells if not cell.error)
    return [
        bar_plot(
            model,
            "pass@1 or BLEU, percent",
            {data: {cell.task: cell.score for cell in line} for data, line in grouped(own, _data).items()},
        )
        for model, own in grouped(whole, lambda cell: cell.model or "").items()
    ]


def _leaks(cells: Sequence[Cell]) -> Table:
    rows = dict.fromkeys((_data(cell), cell.task, f"{cell.leaked:,}") for cell in cells if cell.leaked)
    return Table(
        "Training pairs that are in a benchmark", ("Data", "Benchmark", "Pairs"), list(rows), text_columns=2
    )


def _training(runs: Sequence[Tuned]) -> Table:
    rows = []
    for run, result in ((run, run.result) for run in runs):
        counts = result.samples, sum(result.left_out.values()), result.tokens, result.steps, result.kept_step
        losses = (each.get(ALL) for each in (result.held_out_before, result.held_out_after))
        rows.append(
            [
                *(Path(run.model).name, f"{run.data}, {run.version}"),
                *(f"{count:,}" for count in counts),
                *("-" if loss is None else f"{loss:.3f}" for loss in losses),
            ]
        )
    headings = "Model", "Data", "Samples", "Left out", "Tokens", "Steps", "Step kept", "Loss before", "After"
    note = "Each loss is on that version's own held-out pairs, so two versions' losses do not compare."
    return Table("Training", headings, rows, note, text_columns=2)
