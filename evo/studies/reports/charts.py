"""The kinds of chart that reports share. Seaborn is imported only when one is drawn."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from evo.arrays import Floats
from evo.studies.reports.document import Chart

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_POINTS, FEW_POINTS = 1000, 30


def boxplots(samples: Mapping[str, Floats], title: str, axis: str = "Score") -> Chart:
    def draw(axes: "Axes") -> None:
        import seaborn as sns

        palette = sns.color_palette("colorblind", len(samples))
        values = [_condensed(sample) for sample in samples.values()]
        sns.boxplot(values, orient="h", palette=palette, width=0.55, fliersize=2, ax=axes)
        if max(map(len, values)) <= FEW_POINTS:
            dots = ["#1c2430"] * len(values)
            sns.stripplot(values, orient="h", palette=dots, size=3, jitter=False, ax=axes)
        axes.set_yticks(range(len(samples)), list(samples))
        axes.set_xlabel(axis)

    note = "Boxes span the quartiles; whiskers reach 1.5 times that range."
    return Chart(title, draw, note, height=1 + 0.5 * len(samples))


def _condensed(sample: Floats) -> Floats:
    """Evenly spaced quantiles have the same box, and far fewer outliers to draw."""
    points = 4 * MOST_POINTS + 1
    return sample if len(sample) <= points else np.quantile(sample, np.linspace(0, 1, points))


def intervals(
    estimates: Mapping[str, tuple[float, float, float]], title: str, axis: str, note: str = ""
) -> Chart:
    """Each is a point with the low and high end of its interval."""

    def draw(axes: "Axes") -> None:
        middles, lows, highs = zip(*estimates.values(), strict=True)
        rows = range(len(estimates))
        axes.axvline(0, color="#5b6675", linewidth=1)
        axes.hlines(rows, lows, highs, color="C0", linewidth=2)
        axes.plot(middles, rows, "o", markersize=5)
        axes.set_yticks(rows, list(estimates))
        axes.set(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))

    return Chart(title, draw, note, height=0.9 + 0.3 * len(estimates))


def bands(
    x: Floats, runs: Mapping[str, Floats], title: str, axis_names: tuple[str, str], note: str
) -> Chart:
    """For each [run, x] array, the median line within the band of the quartiles."""

    def draw(axes: "Axes") -> None:
        lines = []
        for values in runs.values():
            shown = np.isfinite(values).all(axis=0)
            low, middle, high = np.quantile(values[:, shown], [0.25, 0.5, 0.75], axis=0)
            lines += axes.plot(x[shown], middle)
            axes.fill_between(x[shown], low, high, color=lines[-1].get_color(), alpha=0.2, lw=0)
        axes.legend(lines, list(runs))
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])

    return Chart(title, draw, note)


def curves(
    x: Floats,
    lines: Mapping[str, Floats],
    title: str,
    axis_names: tuple[str, str],
    *,
    marks: Sequence[float] = (),
    note: str = "",
) -> Chart:
    """Lines over `x`, with a dotted vertical at each mark. Long ones are averaged in bins."""

    def draw(axes: "Axes") -> None:
        import seaborn as sns

        for name, y in lines.items():
            shown = np.isfinite(y)
            label = name if len(lines) > 1 else None
            marker = "o" if shown.sum() < 20 else None
            x_means, y_means = _thinned(x[shown]), _thinned(y[shown])
            sns.lineplot(x=x_means, y=y_means, label=label, marker=marker, estimator=None, ax=axes)
        for mark in marks:
            axes.axvline(mark, color="#5b6675", linestyle=":")
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])

    return Chart(title, draw, note)


def _thinned(values: Floats) -> Floats:
    if len(values) <= MOST_POINTS:
        return values
    return np.array([group.mean() for group in np.array_split(values, MOST_POINTS)])


def bars(values: Mapping[str, float], title: str, axis: str, note: str = "") -> Chart:
    def draw(axes: "Axes") -> None:
        import seaborn as sns

        sns.barplot(x=list(values.values()), y=list(values), orient="h", width=0.6, ax=axes)
        axes.set_xlabel(axis)

    return Chart(title, draw, note, height=0.9 + 0.35 * len(values))


def heatmap(percentages: Floats, labels: Sequence[str], title: str, note: str) -> Chart:
    def draw(axes: "Axes") -> None:
        import seaborn as sns

        ticks = {"xticklabels": labels, "yticklabels": labels}
        scale = {"vmin": 20, "vmax": 80, "cmap": "RdBu", "cbar": False}
        sns.heatmap(
            percentages, annot=len(labels) <= 25, fmt=".0f", lw=1, ax=axes, **scale, **ticks
        )
        axes.tick_params(axis="y", rotation=0)

    return Chart(title, draw, note, height=min(1 + 0.3 * len(labels), 7))
