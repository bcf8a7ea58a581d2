"""Objectives: from a candidate's scores on several seeds to one fitness."""

from collections.abc import Callable

import numpy as np

from evo.support.arrays import Flags, Floats

SAME_VALUE = 1e-9  # relative; threads may add up in any order

OBJECTIVES: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda scores: scores.mean(axis=1),
    "mean-std": lambda scores: scores.mean(axis=1) - scores.std(axis=1),
    "median": lambda scores: np.median(scores, axis=1),
    "worst": lambda scores: scores.min(axis=1),
}


def succeeded(scores: Floats, *, infinity_wins: bool) -> Flags:
    return scores > -np.inf if infinity_wins else np.isfinite(scores)


def fitness(scores: Floats, objective: str, *, infinity_wins: bool = False) -> Floats:
    """One value for each row of `scores`. A row with NaN or infinity ranks last, at -inf.

    With `infinity_wins`, +inf is a score like any other.
    """
    with np.errstate(all="ignore"):
        values = OBJECTIVES[objective](scores)
        if np.isfinite(scores.sum() + values.sum()):
            return values
    values = np.where((scores == np.inf).all(axis=1), np.inf, values)  # Its deviation is NaN.
    sound = succeeded(np.c_[scores, values], infinity_wins=infinity_wins).all(axis=1)
    return np.where(sound, values, -np.inf)


def for_optimizer(values: Floats) -> Floats:
    """Optimizers take differences, so they get a large number in place of +inf."""
    return np.where(values == np.inf, 1e300, values)
