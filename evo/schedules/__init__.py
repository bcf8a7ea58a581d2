"""Cooling schedules: the temperature at step k, as pure functions."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

type Schedule = Callable[[float], float]

NOMINAL_STEPS = 1000
"""A schedule that is paced by the budget takes this many steps, however many epochs there are."""
PLATEAU = 100


def boltzmann(k: float, t0: float = 1.0) -> float:
    return t0 / math.log(k + math.e)


def exponential(k: float, t0: float = 1.0, *, rate: float) -> float:
    return t0 * math.exp(-rate * k)


def geometric(k: float, t0: float = 1.0, *, alpha: float, plateau: int = PLATEAU) -> float:
    """Exponential cooling in stairs; with plateaus of one step the two are the same curve."""
    return t0 * alpha ** int(k // plateau)


def hyperbolic(k: float, t0: float = 1.0, *, rate: float) -> float:
    """What the code of Layber, Bonella and Varejão (2024) runs under the name "geometric"."""
    return t0 / (1 + rate * k)


class Family(NamedTuple):
    curve: Callable[..., float]
    fit: Callable[[float], dict[str, float]]
    """All its parameters, set so that it cools by the given factor in NOMINAL_STEPS."""

    def schedule(self, fall: float, **given: float) -> Schedule:
        """From a temperature of 1. Parameters that are not given are fitted to `fall`."""
        return partial(self.curve, **(self.fit(fall) | given))


SCHEDULES = {
    "boltzmann": Family(boltzmann, lambda fall: {}),
    "exponential": Family(exponential, lambda fall: {"rate": math.log(fall) / NOMINAL_STEPS}),
    "geometric": Family(
        geometric, lambda fall: {"alpha": fall ** (-PLATEAU / NOMINAL_STEPS), "plateau": PLATEAU}
    ),
    "hyperbolic": Family(hyperbolic, lambda fall: {"rate": (fall - 1) / NOMINAL_STEPS}),
}
