"""SciPy's tests on two samples, made safe for the data on which they mislead."""

import math
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from evo.studies.comparison import exact
from evo.support.arrays import Floats

POWER = 0.8
SIGNIFICANT_DIGITS = 13
FEW_DECISIVE_GAMES = 50
"""With fewer, a t-test of wins, ties and losses needs an exact test to confirm it."""
# SciPy's limits for its exact rank tests, kept so that the p-values are the same.
MOST_FOR_TIED_WILCOXON, MOST_FOR_EXACT_MANN_WHITNEY = 13, 8
MOST_FOR_SHAPIRO = 5000


@dataclass(frozen=True)
class Tests:
    """Two-sided, before any correction. Differences are a minus b."""

    t_p: float
    rank_p: float
    deciding: str
    """The test that the kind of data calls for. It always favours the higher mean."""
    deciding_p: float
    effect_size: float | None
    probability_higher: float
    standard_error: float
    freedom: float

    def detectable(self, alpha: float) -> float:
        """About the smallest true difference that the t-test finds four times in five."""
        quantiles = stats.t.ppf([1 - alpha / 2, POWER], self.freedom)
        return float(np.sum(quantiles) * self.standard_error)


def differences(a: Floats, b: Floats) -> Floats:
    """a - b, without the rounding noise that would pass for a difference or break a tie."""
    sizes = np.maximum(np.abs(a), np.abs(b))
    return rounded(a - b, np.maximum(sizes, np.median(sizes)))


def rounded(values: Floats, sizes: Floats) -> Floats:
    exponents = np.ceil(np.log10(np.maximum(sizes, 1e-280))) - SIGNIFICANT_DIGITS
    decimal = np.round(values / 10.0**exponents) * 10.0**exponents
    # Once more in binary, so that equal values from grids of different size are equal.
    mantissas, powers = np.frexp(decimal)
    return np.asarray(np.ldexp(np.round(mantissas, 14), powers))


def paired_tests(a: Floats, b: Floats) -> Tests:
    change = differences(a, b)
    count, wins, nonzero = len(change), int((change > 0).sum()), change[change != 0]
    unit = float(np.abs(change).max()) or 1.0
    is_binary = len(np.unique(np.abs(nonzero))) <= 1
    rank_p = wilcoxon_p(change)
    deviation = float((change / unit).std(ddof=1)) * unit if np.ptp(change) else 0.0
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # on lost precision
        t_p = stats.ttest_1samp(change / unit, 0).pvalue if deviation else rank_p
    deciding, deciding_p = ("exact sign test", rank_p) if is_binary else ("paired t-test", t_p)
    if not is_binary and are_outcomes(a, b) and len(nonzero) < FEW_DECISIVE_GAMES:
        flipped = exact.sign_flip_p(np.rint(2 * nonzero).astype(np.int64))
        deciding, deciding_p = "permutation test of the means", max(t_p, flipped)
    return Tests(
        t_p=float(t_p),
        rank_p=rank_p,
        deciding=deciding,
        deciding_p=float(deciding_p),
        effect_size=float(change.mean()) / deviation if deviation else None,
        probability_higher=(wins + (count - len(nonzero)) / 2) / count,
        standard_error=deviation / math.sqrt(count),
        freedom=count - 1,
    )


def unpaired_tests(a: Floats, b: Floats) -> Tests:
    pooled, outcomes = np.concatenate([a, b]), are_outcomes(a, b)
    pooled = rounded(pooled, np.maximum(np.abs(pooled), np.median(np.abs(pooled))))
    unit = float(np.ptp(pooled)) or 1.0
    a, b = np.split((pooled - pooled.min()) / unit, [len(a)])
    wins, rank_p = _mann_whitney(a, b) if np.ptp(pooled) else (len(a) * len(b) / 2, 1.0)
    frequencies = np.unique(pooled, return_counts=True)[1]
    is_binary = len(frequencies) <= 2
    if is_binary:  # Mann-Whitney's test is then Fisher's, whose exact value is known.
        table = [[int(side.sum()), len(side) - int(side.sum())] for side in (a, b)]
        rank_p = float(stats.fisher_exact(np.array(table)).pvalue)
    variances, counts = np.array([a.var(ddof=1), b.var(ddof=1)]), np.array([len(a), len(b)])
    t_p, effect_size, freedom = rank_p, None, float(counts.sum() - 2)
    if variances.any():
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            welch = stats.ttest_ind(a, b, equal_var=False)
        effect_size = float((a.mean() - b.mean()) / math.sqrt(variances @ (counts - 1) / freedom))
        t_p, freedom = float(welch.pvalue), float(welch.df)
    deciding, deciding_p = ("Fisher's exact test", rank_p) if is_binary else ("Welch's t-test", t_p)
    decisive = counts.min() * (1 - frequencies.max() / len(pooled))
    if not is_binary and outcomes and decisive < FEW_DECISIVE_GAMES:
        deciding, deciding_p = "permutation test of the means", max(t_p, exact.outcomes_p(a, b))
    return Tests(
        t_p=float(t_p),
        rank_p=float(rank_p),
        deciding=deciding,
        deciding_p=deciding_p,
        effect_size=effect_size,
        probability_higher=wins / (len(a) * len(b)),
        standard_error=math.sqrt((variances / counts).sum()) * unit,
        freedom=freedom,
    )


def are_outcomes(a: Floats, b: Floats) -> bool:
    """Whether all values are wins, ties and losses."""
    return bool(np.isin(np.concatenate([a, b]), (0, 0.5, 1)).all())


def _mann_whitney(a: Floats, b: Floats) -> tuple[float, float]:
    """U and p. SciPy's exact method takes time in proportion to the square of U."""
    wins, p = map(float, stats.mannwhitneyu(a, b, method="asymptotic"))
    few, many = sorted((len(a), len(b)))
    if few <= MOST_FOR_EXACT_MANN_WHITNEY and len(np.union1d(a, b)) == few + many:
        p = exact.mann_whitney_p(round(wins), few, many)
    return wins, p


def sign_p(ahead: int, behind: int) -> float:
    return float(stats.binomtest(ahead, ahead + behind).pvalue) if ahead + behind else 1.0


def signed_ranks(change: Floats) -> Floats:
    """Zeros stay zeros, and take no rank."""
    ranks = stats.rankdata(np.abs(change)) - (change == 0).sum()
    return np.asarray(np.sign(change) * ranks)


def wilcoxon_p(change: Floats) -> float:
    nonzero = change[change != 0]
    if len(np.unique(np.abs(nonzero))) <= 1:  # It is then the sign test, whose value is known.
        return sign_p(int((change > 0).sum()), int((change < 0).sum()))
    if len(nonzero) <= MOST_FOR_TIED_WILCOXON:  # Given ties, SciPy ranks every flip afresh.
        return exact.sign_flip_p(np.rint(2 * signed_ranks(nonzero)).astype(np.int64))
    return float(stats.wilcoxon(nonzero).pvalue)


def holm(p_values: Sequence[float]) -> list[float]:
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return [min(value, 1.0) for value in adjusted.tolist()]


def t_interval(center: float, error: float, freedom: float, level: float) -> tuple[float, float]:
    margin = float(stats.t.ppf((1 + level) / 2, freedom)) * error
    return center - margin, center + margin


def satterthwaite(variances: Floats, freedoms: Floats) -> float:
    """The degrees of freedom of a sum of estimated variances (Satterthwaite, 1946)."""
    if not variances.any():
        return float(freedoms.sum())
    return float(1 / ((variances / variances.sum()) ** 2 / freedoms).sum())


def outcomes_interval(a: Floats, b: Floats, level: float, *, paired: bool) -> tuple[float, float]:
    """Of the difference in win rates. A win and a loss are added, so that few games get a width.

    Agresti and Caffo (2000); for pairs, Bonett and Price (2012).
    """
    sides = [np.append(a - b, (-1, 1))] if paired else [np.append(x, (0, 1)) for x in (a, 1 - b)]
    center = float(sum(side.mean() for side in sides)) - (not paired)
    error = math.sqrt(sum(side.var() / len(side) for side in sides))
    low, high = t_interval(center, error, math.inf, level)
    observed = float(a.mean() - b.mean())
    return max(min(low, observed), -1.0), min(max(high, observed), 1.0)


def iqm_interval(values: Floats, level: float) -> tuple[float, float]:
    """Tukey and McLaughlin's (1963) interval, with Yuen's (1974) error. Takes 2 or more values."""
    ordered, cut = np.sort(values), len(values) // 4
    kept = ordered[cut : len(values) - cut]
    squares = np.clip(ordered, kept[0], kept[-1]).var() * len(values)
    error = math.sqrt(squares / (len(kept) * (len(kept) - 1)))
    return t_interval(float(kept.mean()), error, len(kept) - 1, level)


def normality_p(values: Floats) -> float | None:
    """Shapiro and Wilk's, on a random part of a large sample; None if it cannot be told."""
    if len(values) > MOST_FOR_SHAPIRO:
        values = np.random.default_rng(0).choice(values, MOST_FOR_SHAPIRO, replace=False)
    if len(values) < 3 or not np.ptp(values):
        return None
    return float(stats.shapiro((values - values.min()) / np.ptp(values)).pvalue)


def interquartile_mean(values: Floats, axis: int = 0) -> Any:
    return stats.trim_mean(values, 0.25, axis)
