"""The kinds of chart that reports share. Seaborn is imported only when one is drawn."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Final

import numpy as np

from evo.reports.document import Chart
from evo.support.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

MOST_POINTS, FEW_POINTS = 1000, 30
LONGEST_LABEL = 44
MINUS, OVER = " \N{MINUS SIGN} ", " over "
_DASHES: Final = ("-", "--", ":")  # The palette repeats after ten colours.


def _label(name: str, room: int = LONGEST_LABEL) -> str:
    """Long names lose their middle, since those of runs tend to differ at an end."""
    half = room // 2
    return name if len(name) <= room else f"{name[: half - 1]}…{name[-half:]}"


def _row_label(name: str) -> str:
    """The names of a pair are shortened one by one, so that neither is lost."""
    first, relation, second = name.partition(MINUS if MINUS in name else OVER)
    room = LONGEST_LABEL // 2
    return _label(first, room) + relation + _label(second, room) if relation else _label(name)


def _legend(axes: Axes, lines: Sequence[Line2D], names: Sequence[str]) -> None:
    for index, line in enumerate(lines):
        line.set_linestyle(_DASHES[index // 10 % len(_DASHES)])
    labels = [_label(name) for name in names]
    if len(labels) <= 4 and max(map(len, labels)) <= 20:
        axes.legend(lines, labels)
    else:
        axes.legend(lines, labels, loc="upper left", bbox_to_anchor=(1, 1), fontsize="x-small")


def boxplots(samples: Mapping[str, Floats], title: str, axis: str = "Score") -> Chart:
    def draw(axes: Axes) -> None:
        import seaborn as sns

        palette = sns.color_palette("colorblind", len(samples))
        values = [_condensed(sample) for sample in samples.values()]
        sns.boxplot(values, orient="h", palette=palette, width=0.55, fliersize=2, ax=axes)
        if max(map(len, values)) <= FEW_POINTS:
            dots = ["#1c2430"] * len(values)
            sns.stripplot(values, orient="h", palette=dots, size=3, jitter=False, ax=axes)
        axes.set_yticks(range(len(samples)), list(map(_label, samples)))
        axes.set_xlabel(axis)

    note = "Boxes span the quartiles; whiskers reach 1.5 times that range."
    return Chart(title, draw, note, height=1 + 0.5 * len(samples))


def _condensed(sample: Floats) -> Floats:
    """Evenly spaced quantiles have the same box, and far fewer outliers to draw."""
    points = 4 * MOST_POINTS + 1
    return sample if len(sample) <= points else np.quantile(sample, np.linspace(0, 1, points))


def intervals(
    estimates: Mapping[str, tuple[float, float, float]],
    title: str,
    axis: str,
    note: str = "",
    *,
    reference: float | None = 0,
) -> Chart:
    """Each is a point with the low and high end of its interval."""

    def draw(axes: Axes) -> None:
        middles, lows, highs = zip(*estimates.values(), strict=True)
        rows = range(len(estimates))
        if reference is not None:
            axes.axvline(reference, color="#5b6675", linewidth=1)
        axes.hlines(rows, lows, highs, color="C0", linewidth=2)
        axes.plot(middles, rows, "o", markersize=5)
        axes.set_yticks(rows, list(map(_row_label, estimates)))
        axes.set(xlabel=axis, ylim=(len(rows) - 0.5, -0.5))

    return Chart(title, draw, note, height=0.9 + 0.3 * len(estimates))


def bands(
    x: Floats, runs: Mapping[str, Floats], title: str, axis_names: tuple[str, str], note: str
) -> Chart:
    """For each [run, x] array, the median line within the band of the quartiles.

    NaN marks where a run has no value. Gaps within a run are bridged, so that runs logged at
    different steps give one smooth line; beyond its ends a run does not count.
    """

    def draw(axes: Axes) -> None:
        lines = []
        for values in runs.values():
            steps = x[np.isfinite(values).any(axis=0)]
            steps = steps[np.linspace(0, len(steps) - 1, min(len(steps), MOST_POINTS), dtype=int)]
            bridged = [
                np.interp(steps, x[known], run[known], left=np.nan, right=np.nan)
                for run, known in zip(values, np.isfinite(values), strict=True)
                if known.any()
            ]
            low, middle, high = (
                np.nanquantile(bridged, [0.25, 0.5, 0.75], axis=0) if bridged else np.empty((3, 0))
            )
            lines += axes.plot(steps, middle, marker="o" if len(steps) == 1 else "")
            axes.fill_between(steps, low, high, color=lines[-1].get_color(), alpha=0.2, lw=0)
        _legend(axes, lines, list(runs))
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])

    return Chart(title, draw, note, height=max(3.2, 0.17 * len(runs)))


def profiles(tasks: Mapping[str, Sequence[Floats]], title: str, axis: str, note: str) -> Chart:
    """For each method's runs by task, the share above each level. Tasks weigh the same."""

    def draw(axes: Axes) -> None:
        pooled = np.concatenate([runs for own in tasks.values() for runs in own])
        low, high = np.quantile(pooled, [0.02, 0.95])  # Outliers would squeeze the rest.
        levels = np.linspace(min(low, 0), max(high, 1), MOST_POINTS)
        lines = []
        for own in tasks.values():
            below = [np.searchsorted(np.sort(runs), levels, "right") / len(runs) for runs in own]
            lines += axes.plot(levels, 1 - np.mean(below, axis=0))
        _legend(axes, lines, list(tasks))
        axes.set(xlabel=axis, ylabel="Share of runs above", ylim=(-0.02, 1.02))

    return Chart(title, draw, note, height=max(3.2, 0.17 * len(tasks)))


def critical_differences(
    ranks: Mapping[str, float], groups: Sequence[Sequence[str]], title: str, note: str
) -> Chart:
    """Demšar's (2006) diagram: the mean ranks, and a bar for each group that no test divides."""

    def draw(axes: Axes) -> None:
        names = sorted(ranks, key=ranks.__getitem__)
        places, rows = [ranks[name] for name in names], len(groups) + np.arange(len(names))
        axes.vlines(places, -1, rows, color="C0", linewidth=1)
        axes.hlines(rows, 0.8, places, color="C0", linewidth=1)
        for row, group in enumerate(groups):
            members = [ranks[name] for name in group]
            axes.plot(members, [row - 0.3] * len(members), "o-", color="#1c2430", linewidth=3)
        axes.set_yticks(rows, [f"{_label(name)} ({ranks[name]:.2f})" for name in names])
        axes.set_xticks(range(1, len(names) + 1, 1 + len(names) // 16))
        axes.set(xlim=(0.8, len(names) + 0.2), ylim=(rows[-1] + 0.5, -1), xlabel="Mean rank")
        axes.xaxis.set(ticks_position="top", label_position="top")
        axes.grid(visible=False, axis="y")

    return Chart(title, draw, note, height=1 + 0.27 * (len(ranks) + len(groups)))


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

    def draw(axes: Axes) -> None:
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
    def draw(axes: Axes) -> None:
        import seaborn as sns

        sns.barplot(x=list(values.values()), y=list(values), orient="h", width=0.6, ax=axes)
        axes.set_xlabel(axis)

    return Chart(title, draw, note, height=0.9 + 0.35 * len(values))


def heatmap(percentages: Floats, labels: Sequence[str], title: str, note: str) -> Chart:
    def draw(axes: Axes) -> None:
        import seaborn as sns

        ticks = {"xticklabels": labels, "yticklabels": labels}
        scale = {"vmin": 20, "vmax": 80, "cmap": "RdBu", "cbar": False}
        sns.heatmap(
            percentages, annot=len(labels) <= 25, fmt=".0f", lw=1, ax=axes, **scale, **ticks
        )
        axes.tick_params(axis="y", rotation=0)

    return Chart(title, draw, note, height=min(1 + 0.3 * len(labels), 7))
