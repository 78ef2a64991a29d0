"""The tables of a SketchEval report. Roman numerals name their counterparts in the paper."""

from collections.abc import Iterable, Sequence
from dataclasses import astuple
from statistics import fmean

from reposketch_training.evaluation.scoring import DEPENDENCY_ERRORS
from reposketch_training.reports.runs import grouped
from reposketch_training.reports.tables import Table
from reposketch_training.sketcheval.execution import Execution, Tally
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.repositories import Difficulty
from reposketch_training.sketcheval.rows import Row
from reposketch_training.sketcheval.sizes import Sizes
from reposketch_training.sketcheval.summary import ALL, Summary, by_generator, by_group

TITLES = {
    Measure.WHOLE: "Whole repositories: SketchBLEU (Table II)",
    Measure.TREE: "Trees: BLEU (Tables III and IX)",
    Measure.SKETCHES: "File sketches alone: CodeBLEU (Table III)",
    Measure.BODIES: "Function bodies alone: CodeBLEU (Table III)",
}
FLOOR = (
    "A floor is what the folder's other repositories score as answers to the READMEs of the rows above it."
)
NONE = "-"
# Each column's count, and what it is divided by.
SIZES = {
    "Folders": (Measure.TREE, "folders", None),
    "Files": (Measure.TREE, "files", None),
    "Imports": (Measure.TREE, "imports", None),
    "Classes": (Measure.SKETCHES, "classes", "sketches"),
    "Functions": (Measure.SKETCHES, "functions", "sketches"),
    "Calls": (Measure.BODIES, "calls", "bodies"),
    "Lines": (Measure.BODIES, "body_lines", "bodies"),
}


def score_table(measure: Measure, rows: Sequence[Row], summary: Summary) -> Table:
    found = dict.fromkeys(group for groups in summary[measure].values() for group in groups)
    groups = [group for group in dict.fromkeys([*map(str, Difficulty), ALL, *found]) if group in found]
    parts = ["Path F1"] if measure is Measure.TREE else ["BLEU", "Weighted", "Structure", "Dataflow"]
    generators, lines = by_generator(rows, measure), list[list[str]]()
    for generator, own in generators.items():
        figures = [summary[measure][generator].get(group, {}) for group in groups]
        scores = [f"{f['score'].shown()} ({f['score'].cases})" if "score" in f else NONE for f in figures]
        lines.append([generator, *scores, *(_parts(measure, own) or [NONE] * len(parts))])
        if any("floor" in f for f in figures):
            floors = [_percent([f["floor"].value]) if "floor" in f else NONE for f in figures]
            floor = ["floor", *floors, *[""] * len(parts)]
            lines = [*lines[:-2], lines[-1], floor] if lines[-2:-1] == [floor] else [*lines, floor]
    notes = ["Mean [95% interval] (repositories), out of 100."]
    notes += [FLOOR] * (measure in (Measure.WHOLE, Measure.TREE))
    models = {name: own[0].model for name, own in generators.items() if own[0].model}
    if len(set(models.values())) > 1:
        notes += [f"{name} ran on {model}." for name, model in models.items()]
    headings = ["Generator", *(group[0].upper() + group[1:] for group in groups), *parts]
    return Table(TITLES[measure], headings, lines, " ".join(notes))


def _parts(measure: Measure, rows: Sequence[Row]) -> list[str]:
    if measure is Measure.TREE:
        return [_percent(row.path_f1 for row in by_group(rows).get(ALL, rows))]
    return [*map(_percent, zip(*(astuple(row.parts)[1:] for row in rows if row.parts), strict=True))]


def execution_table(rows: Sequence[Row]) -> Table:
    headings = ("Modules import", "Examples", "Tests", "Dependency errors", "pylint")
    lines = []
    for generator, own in by_generator(rows, Measure.WHOLE).items():
        runs = [row.execution for row in own if row.execution]
        lines.append([generator, *(_execution(runs) if runs else ["not run"] * len(headings))])
    note = (
        "Passed/failed/could not be run, as for want of a package that the reference or its README names. "
        "Any other missing module is a failure. The tests are the references' own. "
        f"Dependency errors: {'/'.join(DEPENDENCY_ERRORS)}."
    )
    return Table("Whole repositories: execution", ("Generator", *headings), lines, note)


def size_table(rows: Sequence[Row]) -> Table:
    def line(name: str, own: Sequence[Row], field: str) -> list[str]:
        cells = []
        for measure, count, unit in SIZES.values():
            layer = [row for row in own if row.measure is measure]
            chosen = layer or [row for row in own if row.measure is Measure.WHOLE]
            sizes: list[Sizes] = [*filter(None, {r.repository: getattr(r, field) for r in chosen}.values())]
            units = sum(getattr(size, unit) if unit else 1 for size in sizes)
            cells.append(f"{sum(getattr(size, count) for size in sizes) / units:.1f}" if units else NONE)
        return [name, *cells]

    lines = [line(name, own, "sizes") for name, own in grouped(rows, lambda row: row.profile).items()]
    note = (
        "Folders, files and imports for each tree; classes and functions for each file; calls and lines for "
        "each body. From a layer alone if it was measured, and otherwise from whole repositories."
    )
    lines.insert(0, line("The references", rows, "reference"))
    return Table("Sizes of what was written (Table IV)", ("Generator", *SIZES), lines, note)


def repository_table(rows: Sequence[Row]) -> Table:
    firsts = sorted(
        (own[0] for own in grouped(rows, lambda row: row.repository).values()),
        key=lambda row: (list(Difficulty).index(row.difficulty), row.repository.lower()),
    )
    lines = [
        [row.repository, row.language, row.difficulty, f"{row.reference.files:,}", f"{row.reference.lines:,}"]
        for row in firsts
    ]
    note = "Hard: over 10 source files or 2,500 lines. Medium: over 5 files or 500 lines."
    headings = ("Repository", "Language", "Difficulty", "Files", "Lines")
    return Table("The repositories (Table I)", headings, lines, note, text_columns=3)


def case_table(rows: Sequence[Row]) -> Table:
    lines = [
        [
            row.task,
            row.profile,
            *map(_percent, ([row.score], [row.floor])),
            _tally([row.execution.imports]) if row.execution else NONE,
            NONE if row.differing is None else str(len(row.differing)),
            *(
                f"{count:,.0f}"
                for count in (row.model_calls, row.prompt_tokens, row.output_tokens, row.seconds)
            ),
        ]
        for row in sorted(rows, key=lambda row: (list(Measure).index(row.measure), row.task.lower()))
    ]
    costs = ("Requests", "Tokens read", "Tokens written", "Seconds")
    headings = ("Case", "Generator", "Score", "Floor", "Modules import", "Files that differ", *costs)
    return Table("Every case", headings, lines, text_columns=2)


def unfinished_table(rows: Sequence[Row]) -> Table:
    lines = [
        [row.task, row.profile, said]
        for row in rows
        for said in (row.gave_up, *row.notices, *row.remarks)
        if said
    ]
    return Table("Remarks on cases", ("Case", "Generator", "Remark"), lines, text_columns=3)


def _execution(runs: Sequence[Execution]) -> list[str]:
    errors = (sum(run.dependency_errors[name] for run in runs) for name in DEPENDENCY_ERRORS)
    lint = [run.pylint for run in runs if run.pylint is not None]
    return [
        _tally([run.imports for run in runs]),
        _tally([run.examples for run in runs]),
        _tally([run.tests for run in runs]),
        "/".join(map(str, errors)),
        f"{fmean(lint):.1f} ({len(lint)} of {len(runs)})" if lint else NONE,
    ]


def _tally(tallies: Sequence[Tally]) -> str:
    return "/".join(str(sum(getattr(tally, field) for tally in tallies)) for field in Tally.model_fields)


def _percent(values: Iterable[float | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{100 * fmean(known):.1f}" if known else NONE
