"""The odds of one lineup against another."""

from itertools import permutations
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.estimates import Z
from evo.studies.lineups.racing import race
from evo.support.arrays import Ints
from evo.tasks.battler.fights.simulator import Lineup, Simulator
from evo.tasks.battler.lineups.files import Mixture


class Odds(NamedTuple):
    """Shares for the first lineup. Damage is the mean margin, where other results count 0."""

    win: float
    tie: float
    loss: float
    fights: int
    damage_dealt: float
    damage_taken: float
    limit: float = 0.0
    """The share that hit a limit, and so had no result."""

    @staticmethod
    def of(simulator: Simulator, first: Lineup, second: Lineup, seeds: Ints) -> "Odds":
        before, margins = simulator.tally.stopped, simulator.duel(first, second, seeds)
        stopped = simulator.tally.stopped - before
        wins, ties, losses = (int((np.sign(margins) == sign).sum()) for sign in (1, 0, -1))
        win, tie, loss, limit = (
            count / len(seeds) for count in (wins, ties - stopped, losses, stopped)
        )
        dealt, taken = (float(np.maximum(sign * margins, 0).mean()) for sign in (1, -1))
        return Odds(win, tie, loss, len(margins), dealt, taken, limit)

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
