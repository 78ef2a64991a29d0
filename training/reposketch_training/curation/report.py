"""The tables and plots of a run."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping

from reposketch_training.curation.profile.measures import DESIGN, QUALITY, READABILITY, SCORES, SIZE
from reposketch_training.curation.profile.totals import Profile
from reposketch_training.curation.recipe import Recipe
from reposketch_training.curation.summary import Reason, Summary
from reposketch_training.reports.intervals import Estimate
from reposketch_training.reports.plots import Plot, bar_plot
from reposketch_training.reports.report import page
from reposketch_training.reports.tables import Table

TOP = 10
MESSAGES_SHOWN = 12
LONGEST_EXAMPLE = 160
LEAD = "Figures are means for a pair. Those of code are over the pairs whose code is Python."
NOTES = {
    SCORES: "From 0 to 100. As a sample, code is not marked down for being less than a whole file.",
    READABILITY: "Of the intents. A higher ease is easier to read; the others are school grades.",
    QUALITY: "Bugs are pylint's errors, smells its warnings and refactorings, violations its conventions.",
    DESIGN: "Percent of all pairs.",
}

Profiles = Mapping[str, Profile]
Means = dict[str, dict[str, float]]
"""By measure, and then by data set."""


def overview(name: str, recipe: Recipe, summary: Summary, others: Profiles) -> list[Table]:
    counts = {
        **{f"Kept for {split}": count for split, count in summary.kept.items()},
        "Kept and changed": summary.changed,
        "Kept, with text that a model wrote": summary.model_written,
        "Dropped": summary.dropped,
        "Malformed rows": summary.malformed,
    }
    pairs = Table("Pairs", ("", "Count"), [(label, f"{count:,}") for label, count in counts.items()])
    reasons = [(r.step, r.action, r.reason, f"{r.pairs:,}") for r in _reasons(summary)]
    done = Table("What was done", ("Step", "Action", "Reason", "Pairs"), reasons, text_columns=3)
    tables = [pairs, done, _table(SCORES, _profiles(name, recipe, summary, others))]
    return [table for table in tables if table.rows]


def html_report(name: str, recipe: Recipe, summary: Summary, others: Profiles) -> str:
    profiles = _profiles(name, recipe, summary, others)
    parts: list[Table | Plot] = [*overview(name, recipe, summary, others)]
    for group in (SIZE, READABILITY, QUALITY):
        parts += [*_plot(group, profiles), _table(group, profiles)]
    examples = [(r.reason, r.example[:LONGEST_EXAMPLE]) for r in _reasons(summary)]
    steps = [(step, json.dumps(settings)) for entry in recipe.described() for step, settings in entry.items()]
    parts += [
        _table(DESIGN, profiles),
        _messages(profiles),
        Table("The first pair with each reason", ("Reason", "Where"), examples, text_columns=2),
        Table("Recipe", ("Step", "Settings"), steps, text_columns=2),
    ]
    return page(f"Curation of {name}", LEAD, parts)


def scaled(means: Mapping[str, float]) -> dict[str, float]:
    """From 0 to 10, where 10 is the largest mean. Some readability formulas go below 0."""
    largest = max(means.values())
    return {name: TOP * max(mean, 0) / largest if largest > 0 else 0 for name, mean in means.items()}


def _reasons(summary: Summary) -> list[Reason]:
    steps = list(dict.fromkeys(reason.step for reason in summary.reasons.values()))
    return sorted(summary.reasons.values(), key=lambda r: (steps.index(r.step), r.action, -r.pairs))


def _profiles(name: str, recipe: Recipe, summary: Summary, others: Profiles) -> Profiles:
    if recipe == Recipe():
        return {name: summary.before, **others}
    label = f"{name}, " if others else ""
    return {f"{label}before": summary.before, f"{label}after": summary.after, **others}


def _means(group: str, profiles: Profiles) -> Means:
    found: Means = {}
    for name, profile in profiles.items():
        for measure, mean in profile.means().get(group, {}).items():
            found.setdefault(measure, {})[name] = mean
    return found


def _table(group: str, profiles: Profiles) -> Table:
    rows = [
        (measure, *(f"{means[name]:,.2f}" if name in means else "" for name in profiles))
        for measure, means in _means(group, profiles).items()
    ]
    if group == SIZE:
        rows.insert(0, ("Pairs", *(f"{profile.pairs:,}" for profile in profiles.values())))
    return Table(group, ("", *profiles), rows, NOTES.get(group, ""))


def _plot(group: str, profiles: Profiles) -> Iterator[Plot]:
    """One data set alone would be 10 in everything."""
    points = {measure: scaled(means) for measure, means in _means(group, profiles).items()}
    series = {
        name: {
            measure: Estimate(value=of.get(name, 0), cases=profile.pairs) for measure, of in points.items()
        }
        for name, profile in profiles.items()
    }
    if points and len(profiles) > 1:
        yield bar_plot(f"{group}, from 0 to {TOP}", f"{TOP} is the largest mean", series, scale=1)


def _messages(profiles: Profiles) -> Table:
    rates = {
        name: Counter({symbol: count / profile.pairs for symbol, count in profile.messages.items()})
        for name, profile in profiles.items()
    }
    rows = [
        (symbol, *(f"{rate[symbol]:.2f}" for rate in rates.values()))
        for symbol, _ in sum(rates.values(), Counter[str]()).most_common(MESSAGES_SHOWN)
    ]
    return Table("pylint's most common messages", ("", *profiles), rows)
