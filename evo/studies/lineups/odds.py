"""The odds of one lineup against another."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.racing import race
from evo.tasks.battler.fights.simulator import Lineup, Margins, Simulator
from evo.tasks.battler.lineups.files import Mixture

Z = 1.959964  # for 95% intervals


class Odds(NamedTuple):
    """Shares for the first lineup. Damage is the mean margin, where other results count 0."""

    win: float
    tie: float
    loss: float
    fights: int
    damage_dealt: float
    damage_taken: float

    @staticmethod
    def of(margins: Margins) -> "Odds":
        win, tie, loss = (float((np.sign(margins) == sign).mean()) for sign in (1, 0, -1))
        dealt, taken = (float(np.maximum(sign * margins, 0).mean()) for sign in (1, -1))
        return Odds(win, tie, loss, len(margins), dealt, taken)

    def interval(self, share: float) -> tuple[float, float]:
        """Wilson's."""
        weight = Z**2 / self.fights
        center = (share + weight / 2) / (1 + weight)
        margin = (weight * share * (1 - share) + weight**2 / 4) ** 0.5 / (1 + weight)
        return max(center - margin, 0.0), min(center + margin, 1.0)


def best_order(simulator: Simulator, lineup: Lineup, opponent: Lineup, seed: int) -> Lineup:
    return race(
        simulator, permutations(lineup), Mixture.even([opponent]), seed, keep=1, heat=400_000
    )[0]
