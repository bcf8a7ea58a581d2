"""A difference in win rate, and how well it is known."""

import math
from typing import NamedTuple

from evo.support.arrays import Floats

Z = 1.959964  # for 95% intervals
AMONG_MANY = 1.7
"""Times its margin, for one of many estimates, some of which pass a plain interval by luck."""


class Estimate(NamedTuple):
    """With half the width of its 95% interval."""

    value: float
    margin: float

    @staticmethod
    def of(samples: Floats) -> Estimate:
        """Of their mean. Few samples may agree by chance, so one that differs by 1 is assumed."""
        count = len(samples)
        return Estimate(float(samples.mean()), Z * math.sqrt((samples.var() + 1 / count) / count))

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def distance(self) -> Estimate:
        """From zero."""
        return Estimate(abs(self.value), self.margin)

    def less(self, other: Estimate) -> Estimate:
        return Estimate(self.value - other.value, math.hypot(self.margin, other.margin))

    @property
    def interval(self) -> str:
        return f"{in_points(self.low)} to {in_points(self.high)}"


def in_points(value: float) -> str:
    return f"{round(100 * value, 1) + 0.0:+.1f}"
