"""The end of a SketchEval run: tables for the terminal, and the report with its plots."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from reposketch_training.reports.plots import Plot, bar_plot, scatter_plot
from reposketch_training.reports.report import write_report
from reposketch_training.reports.tables import Table
from reposketch_training.sketcheval import tables
from reposketch_training.sketcheval.measures import Measure
from reposketch_training.sketcheval.rows import Row
from reposketch_training.sketcheval.summary import Summary, by_generator, summarise


def report(out: Path, rows: Sequence[Row], left_out: Mapping[str, str], seed: int) -> tuple[str, list[Table]]:
    """Writes both files, and returns the JSON and the main tables."""
    summary = summarise(rows, seed)
    parts: list[Table | Plot] = []
    for measure in summary:
        parts.append(tables.score_table(measure, rows, summary))
        if measure is Measure.WHOLE:
            parts.append(tables.execution_table(rows))
        parts += _score_plots(measure, summary)
    parts += [tables.size_table(rows), *_size_plots(rows)]
    parts.append(Table("Folders left out", ("Folder", "Why"), list(left_out.items()), text_columns=2))
    details = [tables.unfinished_table(rows), tables.repository_table(rows), tables.case_table(rows)]
    text = write_report(
        out, "SketchEval", rows, {"scores": summary, "left_out": left_out}, [*parts, *details]
    )
    return text, [part for part in parts if isinstance(part, Table) and part.rows]


def _score_plots(measure: Measure, summary: Summary) -> Iterator[Plot]:
    series = {
        generator: {group: figures["score"] for group, figures in groups.items() if "score" in figures}
        for generator, groups in summary[measure].items()
    }
    # Generators may have run on different repositories, so the floor is that of the one that ran on most.
    floors = [
        (g, f["floor"]) for groups in summary[measure].values() for g, f in groups.items() if "floor" in f
    ]
    marks = {group: floor.value for group, floor in sorted(floors, key=lambda pair: pair[1].cases)}
    subject, _, metric = tables.TITLES[measure].partition(" (")[0].partition(": ")
    if any(series.values()):
        yield bar_plot(f"{subject} by difficulty", metric, series, marks=marks, marks_label="floor")


def _size_plots(rows: Sequence[Row]) -> Iterator[Plot]:
    whole, trees = by_generator(rows, Measure.WHOLE), by_generator(rows, Measure.TREE)
    for unit, generators in {"files": whole | trees, "lines": whole}.items():
        series = {
            name: [(getattr(row.reference, unit), getattr(row.sizes, unit)) for row in own if row.sizes]
            for name, own in generators.items()
        }
        if series:
            title = f"{unit.title()} written, against the reference (Figure 3)"
            yield scatter_plot(title, (f"{unit} in the reference", f"{unit} written"), series)
