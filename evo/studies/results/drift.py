"""Whether scores in their order are a learning curve, or a sample."""

import numpy as np
import pandas as pd
from scipy import stats

from evo.support.arrays import Floats

SURE_TREND = 1e-4  # a p-value, low enough to leave sound tables alone
LIKELY_TREND = 0.01
WEAKEST_TREND = 0.15  # Kendall's tau
WEAKEST_LINK = 0.3  # Spearman's rho


def has_trend(scores: Floats, level: float, places: Floats | None = None) -> bool:
    """`places` orders the scores, where they are not in their order."""
    if len(np.unique(scores)) <= 3:
        return False
    trend = stats.kendalltau(np.arange(len(scores)) if places is None else places, scores)
    return bool(trend.pvalue < level and abs(trend.statistic) > WEAKEST_TREND)


def is_sorted(scores: Floats) -> bool:
    changes = np.diff(scores)
    return bool((changes >= 0).all() or (changes <= 0).all())


def is_serial(scores: Floats) -> bool:
    """Whether each score resembles the one before, as where curves follow each other."""
    if len(np.unique(scores[1:-1])) <= 3 or is_sorted(scores):
        return False
    link = stats.spearmanr(scores[:-1], scores[1:]).statistic
    return bool(link > WEAKEST_LINK and stats.norm.sf(link * len(scores) ** 0.5) < SURE_TREND)


def runs_drift(rows: pd.DataFrame) -> bool:
    """Pooled over the runs of one method on one task."""
    episodes = pd.to_numeric(rows["episode"], errors="coerce")
    if episodes.isna().any():
        return False
    ranks = rows.groupby("run")["score"].rank(pct=True)
    # Runs that play the same test episodes share their luck, so their mean must drift as well.
    return has_trend(ranks.to_numpy(), SURE_TREND, episodes.to_numpy()) and has_trend(
        ranks.groupby(episodes).mean().to_numpy(), LIKELY_TREND
    )


def is_grid(values: Floats) -> bool:
    """Whether three or more values rise by equal strides."""
    strides = np.diff(values)
    return len(values) > 2 and bool(strides[0] > 0) and np.allclose(strides, strides[0], atol=0)
