"""Plots as SVG, drawn without pyplot, so that they need no display."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reposketch_training.reports.intervals import Estimate

INCHES = (8, 3.4)
MOST_UPRIGHT_LABELS = 6
MOST_UPRIGHT_CHARACTERS = 60
MOST_MARKED_POINTS = 30
MARKERS = "os^Dv<>P*X"
# Names come from users' folders, where a $ must not start a formula.
STYLE = matplotlib.RcParams({"text.parse_math": False, "svg.hashsalt": "reposketch", "font.size": 9})


@dataclass(frozen=True)
class Plot:
    title: str
    svg: bytes

    @property
    def address(self) -> str:
        return f"data:image/svg+xml;base64,{b64encode(self.svg).decode()}"


def bar_plot(
    title: str,
    label: str,
    series: Mapping[str, Mapping[str, Estimate]],
    *,
    scale: float = 100,
    marks: Mapping[str, float] | None = None,
    marks_label: str = "",
) -> Plot:
    """A bar for each series in each group, with its interval. `marks` draws a level across a group."""
    groups = list(dict.fromkeys(group for bars in series.values() for group in bars))
    with matplotlib.rc_context(STYLE):
        axes = _axes()
        width = 0.8 / len(series)
        for index, (name, bars) in enumerate(series.items()):
            places = [groups.index(group) - 0.4 + width * (index + 0.5) for group in bars]
            axes.bar(places, [scale * bar.value for bar in bars.values()], width, label=name)
            for place, bar in zip(places, bars.values(), strict=True):
                if bar.low is not None and bar.high is not None:
                    axes.vlines(place, scale * bar.low, scale * bar.high, color="black", linewidth=1)
        if marks:
            middles = [groups.index(group) for group in marks]
            starts, ends = ([middle + side for middle in middles] for side in (-0.45, 0.45))
            levels = [scale * level for level in marks.values()]
            axes.hlines(levels, starts, ends, colors="black", linestyles="dashed", label=marks_label)
        is_slanted = len(groups) > MOST_UPRIGHT_LABELS or len("".join(groups)) > MOST_UPRIGHT_CHARACTERS
        axes.set_xticks(
            range(len(groups)), groups, rotation=35 * is_slanted, ha="right" if is_slanted else "center"
        )
        axes.set_ylabel(label)
        return _drawn(title, axes)


def scatter_plot(
    title: str, labels: tuple[str, str], series: Mapping[str, Sequence[tuple[float, float]]]
) -> Plot:
    """For counts: both axes are logarithmic above 1, and a line shows where they are equal."""
    with matplotlib.rc_context(STYLE):
        axes = _axes()
        for index, (name, points) in enumerate(series.items()):
            marker = MARKERS[index % len(MARKERS)]
            axes.plot([x for x, _ in points], [y for _, y in points], marker, alpha=0.7, label=name)
        largest = max((max(point) for points in series.values() for point in points), default=1)
        axes.plot([0, largest], [0, largest], color="grey", linewidth=1, label="equal")
        axes.set_xscale("symlog", linthresh=1)
        axes.set_yscale("symlog", linthresh=1)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.0f}")
        axes.set(xlabel=labels[0], ylabel=labels[1])
        return _drawn(title, axes)


def line_plot(
    title: str, labels: tuple[str, str], series: Mapping[str, Sequence[tuple[float, float]]]
) -> Plot:
    """Each series' points, joined in order. A few points are marked."""
    with matplotlib.rc_context(STYLE):
        axes = _axes()
        for index, (name, points) in enumerate(series.items()):
            marker = MARKERS[index % len(MARKERS)] if len(points) <= MOST_MARKED_POINTS else ""
            axes.plot([x for x, _ in points], [y for _, y in points], marker=marker, linewidth=1, label=name)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(title=title, xlabel=labels[0], ylabel=labels[1])
        return _drawn(title, axes)


def _axes() -> Axes:
    axes = Figure(figsize=INCHES, layout="constrained").subplots()
    pairs = matplotlib.color_sequences["tab20"]  # An ablation study has more than the usual ten series.
    axes.set_prop_cycle(color=[*pairs[::2], *pairs[1::2]])
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _drawn(title: str, axes: Axes) -> Plot:
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    figure, svg = axes.get_figure(root=True), BytesIO()
    assert figure
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Plot(title, svg.getvalue())
