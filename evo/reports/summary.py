"""A sample of scores in a few figures."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from evo.arenas.scores import CUT
from evo.reports.document import Table
from evo.support.arrays import Floats
from evo.training.result import in_json


class Summary(NamedTuple):
    episodes: int
    mean: float
    std: float
    """Divides by n, as the published Dino figures do."""
    margin: float
    """Half the width of the mean's 95% t interval; infinite for one score."""
    distinct: int
    """How many of the episodes differ. The interval rests on those."""

    def as_json(self) -> dict[str, float | str]:
        return {"mean": in_json(self.mean), "std": self.std, "episodes": self.episodes}

    def __str__(self) -> str:
        if self.episodes == 1:
            return number(self.mean)
        if self.distinct == 1:
            return f"{number(self.mean)} (all {self.episodes:,} episodes are the same game)"
        if not self.std:
            return f"{number(self.mean)} (in each of {self.episodes:,} episodes)"
        kind = "different " * (self.distinct < self.episodes)
        mean = number(self.mean, self.margin)
        return f"{mean} (95% interval {self.interval}, {self.distinct:,} {kind}episodes)"

    @property
    def interval(self) -> str:
        if math.isinf(self.margin):
            return "n/a"
        return interval_text((self.mean - self.margin, self.mean + self.margin))


def summarize(scores: Floats | Sequence[float], distinct: int | None = None) -> Summary:
    """After the first `distinct` scores, the same episodes come again."""
    from scipy.special import stdtrit  # A quarter of a second, which training need not wait for.

    if np.isposinf(scores).any():
        return Summary(len(scores), math.inf, 0.0, math.inf, len(scores))
    count, std = min(distinct or len(scores), len(scores)), float(np.std(scores))
    margin = stdtrit(count - 1, 0.975) * std / math.sqrt(count - 1) if count > 1 else math.inf
    return Summary(len(scores), float(np.mean(scores)), std, float(margin), count)


def number(value: float, margin: float = 0) -> str:
    """To the second digit of its interval's half width. Without one, to four digits at least."""
    if not max(1e-9 * abs(value), 1e-6) < margin < 1e12:
        return (
            f"{value:,.2f}".removesuffix(".00")
            if 100 <= abs(value) < 1e12
            else f"{value + 0.0:.4g}"
        )
    places = 1 - math.floor(math.log10(margin))
    if value and not round(value, places):  # Which side of 0 it is on may be the verdict.
        return f"{value:.1g}" if abs(value) < 1 else f"{float(f'{value:.1g}'):,.0f}"
    return f"{round(value, places) + 0.0:,.{max(places, 0)}f}"


def rough(value: float) -> str:
    """Three digits, for an estimate whose interval is not known."""
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value + 0.0:.3g}"


def margin_of(interval: tuple[float, float] | None) -> float:
    return (interval[1] - interval[0]) / 2 if interval else 0.0


def interval_text(interval: tuple[float, float] | None) -> str:
    return " to ".join(number(end, margin_of(interval)) for end in interval) if interval else "n/a"


def summary_table(
    title: str, samples: Mapping[str, Floats], note: str = "", distinct: int | None = None
) -> Table:
    rows = []
    for name, scores in samples.items():
        repeats = distinct and np.array_equal(scores[distinct:], scores[:-distinct])
        summary = summarize(scores, distinct if repeats else None)
        figures = summary.mean, summary.std, float(np.median(scores))
        mean, std, median = (number(figure, summary.margin) for figure in figures)
        rows.append((name, f"{summary.distinct:,}", mean, summary.interval, std, median))
    columns = ("Name", "n", "Mean", "95% interval", "Deviation", "Median")
    return Table(title, columns, rows, f"{note} Deviations divide by n.".strip())


def cut_text(figures: Mapping[str, float]) -> str:
    """To stand beside a mean that unfinished episodes went into."""
    share = figures.get(CUT)
    return f", with {100 * share:.3g}% of the episodes cut short" if share else ""


def parameters_text(parameters: Mapping[str, object]) -> str:
    return ", ".join(
        f"{name}={value:.6g}" if isinstance(value, float) else f"{name}={value!r}"
        for name, value in parameters.items()
    )


def figures_text(figures: Mapping[str, float]) -> str:
    return ", ".join(f"{name.replace('_', ' ')} {rough(value)}" for name, value in figures.items())
