"""One method's normalized scores over many tasks, in four figures (Agarwal et al., 2021)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from evo.studies.comparison.inference import interquartile_mean, satterthwaite, t_interval
from evo.support.arrays import Floats

AGGREGATES = {"iqm": "IQM", "mean": "Mean", "median": "Median", "optimality_gap": "Optimality gap"}
RESAMPLES, FEWEST_RESAMPLES, MOST_DRAWS = 2000, 200, 4_000_000


class Estimate(NamedTuple):
    value: float
    low: float | None
    high: float | None


def statistics(tasks: Sequence[Floats]) -> Floats:
    """[aggregate, ...] from each task's [..., run]."""
    runs = np.concatenate(tasks, axis=-1)
    means = np.array([task.mean(axis=-1) for task in tasks])
    gap = 1 - np.minimum(runs, 1).mean(axis=-1)
    return np.array([interquartile_mean(runs, -1), means.mean(0), np.median(means, 0), gap])


def aggregate(tasks: Sequence[Floats], level: float, *, linked: bool) -> dict[str, Estimate]:
    """`linked` tasks hold the same runs in the same order, which are then resampled whole."""
    values = statistics(tasks).tolist()
    if min(map(len, tasks)) < 2:
        return {name: Estimate(v, None, None) for name, v in zip(AGGREGATES, values, strict=True)}
    resampled = _resampled(tasks, linked)
    means = np.array([task.mean(axis=1) for task in resampled])
    freedoms = np.array([len(task) - 1.0 for task in tasks])
    estimates = {}
    for name, value, draws, shifted in zip(
        AGGREGATES, values, statistics(resampled), _shifted(tasks, level), strict=True
    ):
        # The bootstrap's variance is short by (n - 1) / n, and is itself uncertain (Hesterberg,
        # 2015). Both count by the tasks that move this aggregate: for a median, one or two.
        shares = _explained(draws, means)
        inflation = np.average(1 + 1 / freedoms, weights=shares if shares.any() else None)
        error = float(np.sqrt(inflation * np.mean((draws - value) ** 2)))
        freedom = freedoms[0] if linked else satterthwaite(shares, freedoms)
        ends = [*t_interval(value, error, freedom, level), *shifted.tolist()]
        floor = 0.0 if name == "optimality_gap" else -np.inf
        estimates[name] = Estimate(value, max(min(ends), floor), max(ends))
    return estimates


def _resampled(tasks: Sequence[Floats], linked: bool) -> list[Floats]:
    """Each task's [resample, run]."""
    count = int(np.clip(MOST_DRAWS // sum(map(len, tasks)), FEWEST_RESAMPLES, RESAMPLES))
    rng = np.random.default_rng(0)
    if linked:
        chosen = rng.integers(len(tasks[0]), size=(count, len(tasks[0])))
        return [task[chosen] for task in tasks]
    return [rng.choice(task, (count, len(task))) for task in tasks]


def _explained(draws: Floats, means: Floats) -> Floats:
    """The variance of the draws that each task's resampled mean explains, up to a factor."""
    centered = means - means.mean(axis=1, keepdims=True)
    lengths = np.linalg.norm(centered, axis=1)
    return np.asarray((centered @ (draws - draws.mean()) / np.where(lengths, lengths, 1)) ** 2)


def _shifted(tasks: Sequence[Floats], level: float) -> Floats:
    """[aggregate, 2], with every task moved down and up by its part of the mean's margin.

    Resampling sees nothing beyond the runs: three just above 1 would give a gap of exactly 0.
    """
    quantile = stats.t.ppf((1 + level) / 2, sum(len(task) - 1 for task in tasks))
    steps = np.array([[-quantile], [quantile]]) / np.sqrt(len(tasks))
    return statistics([task + steps * task.std(ddof=1) / np.sqrt(len(task)) for task in tasks])
