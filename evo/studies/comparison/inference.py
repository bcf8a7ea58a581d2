"""SciPy's tests on two samples, made safe for the data on which they mislead."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from evo.arrays import Floats

POWER = 0.8
SIGNIFICANT_DIGITS = 13
MOST_FOR_BOOTSTRAP = 20_000
MOST_FOR_SHAPIRO = 5000


@dataclass(frozen=True)
class Tests:
    """Two-sided, before any correction. Differences are a minus b."""

    t_p: float
    rank_p: float
    deciding: str
    """The test that the kind of data calls for. Outcomes are too coarse for a t-test."""
    effect_size: float | None
    probability_higher: float
    standard_error: float
    freedom: float

    @property
    def deciding_p(self) -> float:
        return self.t_p if self.deciding.endswith("t-test") else self.rank_p

    def detectable(self, alpha: float) -> float:
        """About the smallest true difference that the t-test finds four times in five."""
        quantiles = stats.t.ppf([1 - alpha / 2, POWER], self.freedom)
        return float(np.sum(quantiles) * self.standard_error)


def differences(a: Floats, b: Floats) -> Floats:
    """a - b, without the rounding noise that would pass for a difference or break a tie."""
    sizes = np.maximum(np.abs(a), np.abs(b))
    return _rounded(a - b, np.maximum(sizes, np.median(sizes)))


def _rounded(values: Floats, sizes: Floats) -> Floats:
    exponents = np.ceil(np.log10(np.maximum(sizes, 1e-280))) - SIGNIFICANT_DIGITS
    rounded = np.round(values / 10.0**exponents) * 10.0**exponents
    # Once more in binary, so that equal values from grids of different size are equal.
    mantissas, powers = np.frexp(rounded)
    return np.asarray(np.ldexp(np.round(mantissas, 14), powers))


def paired_tests(a: Floats, b: Floats) -> Tests:
    change = differences(a, b)
    count, wins, nonzero = len(change), int((change > 0).sum()), change[change != 0]
    unit = float(np.abs(change).max()) or 1.0
    is_binary = len(np.unique(np.abs(nonzero))) <= 1
    if is_binary:  # The signed-rank test is then the sign test, whose exact value is known.
        rank_p = stats.binomtest(wins, len(nonzero)).pvalue if len(nonzero) else 1.0
    else:
        rank_p = float(stats.wilcoxon(nonzero).pvalue)
    deviation = float((change / unit).std(ddof=1)) * unit if np.ptp(change) else 0.0
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # on lost precision
        t_p = stats.ttest_1samp(change / unit, 0).pvalue if deviation else rank_p
    return Tests(
        t_p=float(t_p),
        rank_p=float(rank_p),
        deciding="exact sign test" if is_binary else _for(a, b, "paired t-test", "Wilcoxon test"),
        effect_size=float(change.mean()) / deviation if deviation else None,
        probability_higher=(wins + (count - len(nonzero)) / 2) / count,
        standard_error=deviation / math.sqrt(count),
        freedom=count - 1,
    )


def unpaired_tests(a: Floats, b: Floats) -> Tests:
    pooled, deciding = np.concatenate([a, b]), _for(a, b, "Welch's t-test", "Mann-Whitney test")
    pooled = _rounded(pooled, np.maximum(np.abs(pooled), np.median(np.abs(pooled))))
    unit = float(np.ptp(pooled)) or 1.0
    a, b = np.split((pooled - pooled.min()) / unit, [len(a)])
    ranks = stats.mannwhitneyu(a, b) if np.ptp(pooled) else None
    is_binary = len(np.unique(pooled)) <= 2
    if is_binary:  # Mann-Whitney's test is then Fisher's, whose exact value is known.
        table = [[int(side.sum()), len(side) - int(side.sum())] for side in (a, b)]
        rank_p = float(stats.fisher_exact(np.array(table)).pvalue)
    else:
        rank_p = float(ranks.pvalue) if ranks else 1.0
    variances, counts = np.array([a.var(ddof=1), b.var(ddof=1)]), np.array([len(a), len(b)])
    t_p, effect_size, freedom = rank_p, None, float(counts.sum() - 2)
    if variances.any():
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            welch = stats.ttest_ind(a, b, equal_var=False)
        effect_size = float((a.mean() - b.mean()) / math.sqrt(variances @ (counts - 1) / freedom))
        t_p, freedom = float(welch.pvalue), float(welch.df)
    return Tests(
        t_p=float(t_p),
        rank_p=float(rank_p),
        deciding="Fisher's exact test" if is_binary else deciding,
        effect_size=effect_size,
        probability_higher=float(ranks.statistic / counts.prod()) if ranks else 0.5,
        standard_error=math.sqrt((variances / counts).sum()) * unit,
        freedom=freedom,
    )


def _for(a: Floats, b: Floats, scores: str, outcomes: str) -> str:
    """The one name or the other, by whether all values are wins, ties and losses."""
    return outcomes if np.isin(np.concatenate([a, b]), (0, 0.5, 1)).all() else scores


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(value, 1.0) for value in adjusted.tolist()]


def bootstrap_interval(
    samples: Sequence[Floats], statistic: Callable[..., Any], level: float
) -> tuple[float, float]:
    """By percentiles, with a fixed seed. `statistic` takes the samples and an `axis`."""
    size = max(map(len, samples))
    interval = stats.bootstrap(
        samples,
        statistic,
        n_resamples=9999 if size <= 2000 else 1999,
        batch=max(2_000_000 // size, 1),
        confidence_level=level,
        method="percentile",
        rng=np.random.default_rng(0),
    ).confidence_interval
    return float(interval.low), float(interval.high)


def difference_interval(
    a: Floats, b: Floats, tests: Tests, level: float, *, paired: bool
) -> tuple[float, float]:
    if max(len(a), len(b)) > MOST_FOR_BOOTSTRAP:  # There the two intervals agree.
        margin = float(stats.t.ppf((1 + level) / 2, tests.freedom)) * tests.standard_error
        center = float(a.mean() - b.mean())
        return center - margin, center + margin
    if paired:
        return bootstrap_interval([differences(a, b)], np.mean, level)
    return bootstrap_interval([a, b], lambda x, y, axis: x.mean(axis) - y.mean(axis), level)


def normality_p(values: Floats) -> float | None:
    """Shapiro and Wilk's, on a random part of a large sample; None if it cannot be told."""
    if len(values) > MOST_FOR_SHAPIRO:
        values = np.random.default_rng(0).choice(values, MOST_FOR_SHAPIRO, replace=False)
    if len(values) < 3 or not np.ptp(values):
        return None
    return float(stats.shapiro((values - values.min()) / np.ptp(values)).pvalue)


def interquartile_mean(values: Floats, axis: int = 0) -> Any:
    return stats.trim_mean(values, 0.25, axis)
