"""Lineups that play each other, and the mixture that none of them beats."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evo.support.arrays import Floats, Ints
from evo.tasks.battler.fights.base import Lineup, Referee, points
from evo.tasks.battler.lineups.files import Mixture

NEGLIGIBLE = 1e-3


class Matchups:
    """Win rates on fixed seeds, where a tie counts half. Each pair is played once."""

    def __init__(self, referee: Referee, seeds: Ints) -> None:
        self.referee, self.seeds = referee, seeds
        self._known: dict[tuple[Lineup, Lineup], float] = {}

    def matrix(self, lineups: Sequence[Lineup]) -> Floats:
        """The row's win rate against the column. Of two lineups, the later one is played first."""
        pairs = [(later, earlier) for earlier, later in combinations(lineups, 2)]
        if new := [pair for pair in pairs if pair not in self._known]:
            places = {lineup: place for place, lineup in enumerate(lineups)}
            firsts, seconds = np.array([[places[own] for own in pair] for pair in new]).T[
                :, :, None
            ]
            margins = self.referee.margins(lineups, lineups, firsts, seconds, self.seeds)
            self._known.update(zip(new, points(margins).mean(axis=1).tolist(), strict=True))
        matrix, (earlier, later) = (
            np.full((len(lineups),) * 2, 0.5),
            np.triu_indices(len(lineups), 1),
        )
        matrix[later, earlier] = rates = np.array([self._known[pair] for pair in pairs])
        matrix[earlier, later] = 1 - rates
        return matrix

    def standings(self, lineups: Sequence[Lineup]) -> Mixture:
        """Their Nash mixture, heaviest first; then those without weight, by their win rate."""
        weights = nash(matrix := self.matrix(lineups))
        order = np.lexsort((-(matrix @ weights), -weights))
        return Mixture(lineups=tuple(lineups[i] for i in order), weights=tuple(weights[order]))


def nash(matrix: Floats) -> Floats:
    """Weights with which the rows win at least half against every column of a symmetric game."""
    from scipy.optimize import linprog  # It takes a third of a second to import.

    count = len(matrix)
    solution = linprog(np.ones(count), A_ub=-(matrix.T + 0.5), b_ub=-np.ones(count)).x
    assert solution is not None  # Every finite game has a value.
    weights = np.where(solution > NEGLIGIBLE * solution.sum(), solution, 0)
    return np.asarray(weights / weights.sum())
