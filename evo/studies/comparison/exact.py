"""Exact two-sided p-values by counting, where SciPy has none or takes minutes."""

from collections.abc import Sequence
from functools import lru_cache, reduce

import numpy as np
from scipy import stats

from evo.support.arrays import Floats, Ints

MOST_RARE_OUTCOMES = 200
"""Four times what `outcomes_p` may expect in a sample; more have no chance that counts."""


def sum_p(distributions: Sequence[Floats], observed: int) -> float:
    """Of a sum of independent counts, each given by its chances of 0, 1, 2 and so on."""
    chances = reduce(np.convolve, distributions)
    sums = np.arange(len(chances), dtype=np.float64)
    expected = float(chances @ sums)
    return _tails(chances, sums - expected, observed - expected)


def sign_flip_p(steps: Ints) -> float:
    """Fisher's (1935) randomization test: each whole, nonzero step could have either sign."""
    coins = [np.bincount([0, size]) / 2 for size in np.abs(steps)]
    return sum_p(coins, int(steps[steps > 0].sum()))


def outcomes_p(a: Floats, b: Floats) -> float:
    """Pitman's (1937) permutation test of the means of three outcomes, two of them rare."""
    small, pooled = min(a, b, key=len), np.concatenate([a, b])
    outcomes, counts = np.unique(pooled, return_counts=True)
    order = np.argsort(counts)
    most = min(len(small), MOST_RARE_OUTCOMES)
    rare = np.indices([min(count, most) + 1 for count in counts[order[:2]]])
    tables = np.column_stack([*rare.reshape(2, -1), len(small) - rare.sum(axis=0).ravel()])
    tables = tables[tables[:, 2] >= 0]
    chances = np.asarray(stats.multivariate_hypergeom.pmf(tables, counts[order], len(small)))
    expected = len(small) * pooled.mean()
    return _tails(chances, tables @ outcomes[order] - expected, small.sum() - expected)


def _tails(chances: Floats, deviations: Floats, observed: float) -> float:
    return min(float(chances[np.abs(deviations) >= abs(observed) - 1e-7].sum()), 1.0)


def mann_whitney_p(wins: int, few: int, many: int) -> float:
    """Without ties. U's chances are the coefficients of a Gaussian binomial (Harding, 1984)."""
    chances = np.zeros(min(wins, few * many - wins) + 1)
    chances[0] = 1
    for step in range(1, few + 1):  # times (1 - q^(many + step)) / (1 - q^step)
        chances[many + step :] -= chances[: -(many + step)].copy()
        for start in range(step):
            chances[start::step] = chances[start::step].cumsum() * step / (many + step)
    return min(2 * float(chances.sum()), 1.0)


@lru_cache(maxsize=1024)
def subset_sums(values: tuple[int, ...], size: int) -> Floats:
    """The chances of each sum of `size` of the positive values, drawn without replacement."""
    ways = np.zeros((size + 1, sum(sorted(values)[-size:]) + max(values) + 1))
    ways[0, 0] = 1
    for value in values:
        ways[1:, value:] += ways[:-1, :-value].copy()
    return np.asarray(np.trim_zeros(ways[size], "b") / ways[size].sum())
