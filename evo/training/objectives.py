"""Objectives: from a candidate's scores on several seeds to one fitness."""

from collections.abc import Callable

import numpy as np

from evo.arrays import Floats

OBJECTIVES: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda scores: scores.mean(axis=1),
    "mean-std": lambda scores: scores.mean(axis=1) - scores.std(axis=1),
    "median": lambda scores: np.median(scores, axis=1),
    "worst": lambda scores: scores.min(axis=1),
}


def fitness(scores: Floats, objective: str) -> Floats:
    """One value for each row of `scores`. A row with NaN or infinity ranks last, at -inf."""
    with np.errstate(all="ignore"):
        values = OBJECTIVES[objective](scores)
    return np.where(np.isfinite(scores).all(axis=1) & np.isfinite(values), values, -np.inf)
