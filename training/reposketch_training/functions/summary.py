"""The figures of a run, with their intervals, and its report."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from reposketch_training.functions.evaluation import Row
from reposketch_training.metrics.codebleu import codebleu_counts, codebleu_of
from reposketch_training.metrics.score import share
from reposketch_training.metrics.text import edit_similarity, exact_match, snippet_bleu, snippet_counts
from reposketch_training.reports.intervals import Estimate, estimate, mean_estimate, rate_estimate
from reposketch_training.reports.plots import Plot, bar_plot
from reposketch_training.reports.report import write_report
from reposketch_training.reports.runs import grouped
from reposketch_training.reports.tables import Table

HEADINGS = {
    "pass_at_1": "pass@1",
    "bleu": "BLEU",
    "exact_match": "Exact match",
    "edit_similarity": "Edit similarity",
    "codebleu": "CodeBLEU",
}
NOTE = "Percent, with 95% intervals. No answer counts as wrong."

Summary = dict[str, dict[str, Estimate]]
"""By data set, then by metric."""


def summarise(rows: Sequence[Row], seed: int = 0) -> Summary:
    return {
        name: _passes(members, seed) if members[0].reference is None else _likeness(members, seed)
        for name, members in grouped(rows, lambda row: row.profile).items()
    }


def report(out: Path, rows: Sequence[Row], seed: int = 0) -> tuple[str, list[Table]]:
    """Writes the report. Returns its JSON, and the tables for a terminal."""
    summary = summarise(rows, seed)
    tables: list[Table] = []
    parts: list[Table | Plot] = []
    for title, metric in (("Functions that pass their tests", "pass_at_1"), ("Snippets as text", "bleu")):
        if chosen := {name: figures for name, figures in summary.items() if metric in figures}:
            tables.append(_table(title, chosen, rows))
            parts += [tables[-1], _plot(title, chosen)]
    text = write_report(out, "Function-level evaluation", rows, summary, [*parts, *_failure_tables(rows)])
    return text, tables


def _passes(rows: list[Row], seed: int) -> dict[str, Estimate]:
    shares = [share((row.failures or []).count(""), len(row.answers)) for row in rows]
    return {"pass_at_1": rate_estimate(shares, seed)}


def _likeness(rows: list[Row], seed: int) -> dict[str, Estimate]:
    pairs = [(row.reference or "", row.answers[0] if row.answers else "") for row in rows]
    words = np.array([snippet_counts(*pair) for pair in pairs])
    parts = np.array([codebleu_counts(*pair) for pair in pairs])
    cases = range(len(pairs))
    return {
        "bleu": estimate(cases, lambda chosen: snippet_bleu(words[list(chosen)].sum(0).tolist()), seed),
        "exact_match": mean_estimate([exact_match([wanted], [given]) for wanted, given in pairs], seed),
        "edit_similarity": mean_estimate(
            [edit_similarity([wanted], [given]) for wanted, given in pairs], seed
        ),
        "codebleu": estimate(cases, lambda chosen: codebleu_of(parts[list(chosen)].sum(0)).total, seed),
    }


def _table(title: str, summary: Summary, rows: Sequence[Row]) -> Table:
    lines = []
    for name, figures in summary.items():
        members = [row for row in rows if row.profile == name]
        counts = len(members), sum(bool(row.error) for row in members), sum(row.cut_off for row in members)
        lines.append(
            [name, *(f"{count:,}" for count in counts), *(each.shown() for each in figures.values())]
        )
    metrics = [HEADINGS[metric] for metric in next(iter(summary.values()))]
    return Table(title, ["Data set", "Problems", "No answer", "Cut off", *metrics], lines, NOTE)


def _plot(title: str, summary: Summary) -> Plot:
    series: Summary = defaultdict(dict)
    for name, figures in summary.items():
        for metric, figure in figures.items():
            series[HEADINGS[metric]][name] = figure
    return bar_plot(f"{title}, by data set", "Percent", series)


def _failure_tables(rows: Sequence[Row]) -> list[Table]:
    failed = [
        (row.profile, row.task, why) for row in rows for why in dict.fromkeys(row.failures or []) if why
    ]
    kinds = Counter((name, why.partition(":")[0]) for name, _, why in failed)
    counted = [(name, kind, f"{count:,}") for (name, kind), count in kinds.most_common()]
    return [
        Table("How answers fail", ("Data set", "Error", "Problems"), counted, text_columns=2),
        Table("Failed answers", ("Data set", "Problem", "Why"), failed, text_columns=3),
    ]
