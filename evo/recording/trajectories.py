"""What is recorded while a policy plays."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.support.arrays import Floats32, Ints


class DecisionLog(NamedTuple):
    """What one player saw and did, a row for each of its decisions."""

    decisions: Ints
    seen: Floats32
    actions: Ints
    outputs: Floats32
    """Only where actions are arrays."""


class Trajectory(NamedTuple):
    states: NDArray[np.void]
    """Before each step, and after the last."""
    seat: int
    steps: Ints
    """Of each row of the decision log."""
    decision_log: DecisionLog
    score: float
    rivals: dict[int, str]
    """The name of the player in each other seat."""
    first_step: int = 0
    """Earlier steps are not recorded."""
