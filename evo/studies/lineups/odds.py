"""The odds of one lineup against another."""

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.estimates import Z
from evo.studies.lineups.racing import race
from evo.support.arrays import Ints
from evo.tasks.battler.fights.base import Lineup, Referee
from evo.tasks.battler.lineups.files import Mixture

CLIMBS = 10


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
    def of(referee: Referee, first: Lineup, second: Lineup, seeds: Ints) -> Odds:
        before, margins = referee.tally.stopped, referee.duel(first, second, seeds)
        stopped = referee.tally.stopped - before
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


def best_order(referee: Referee, lineup: Lineup, opponent: Lineup, seed: int, heat: int) -> Lineup:
    """Of all orders, if a heat can play each a few times; or else by climbing from this one."""
    foe = Mixture.even([opponent])
    if math.factorial(len(lineup)) * 4 <= heat:
        return race(referee, permutations(lineup), foe, seed, keep=1, heat=heat)[0]
    for generation in range(CLIMBS):
        nearby = []
        for here, there in permutations(range(len(lineup)), 2):
            nearby.append(moved := list(lineup))
            moved.insert(there, moved.pop(here))
        entrants = [lineup, *map(tuple, nearby)]
        (lineup,) = race(
            referee, entrants, foe, seed + generation, keep=1, heat=heat // CLIMBS, seeded=1
        )
    return lineup
