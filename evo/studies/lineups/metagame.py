"""Lineups that play each other, and the mixture that none of them beats."""

from collections.abc import Iterable

import numpy as np

from evo.support.arrays import Floats, Ints
from evo.tasks.battler.fights.simulator import Lineup, Simulator, points
from evo.tasks.battler.lineups.files import Mixture

NEGLIGIBLE = 1e-3


class Metagame:
    def __init__(self, simulator: Simulator, seeds: Ints, lineups: Iterable[Lineup] = ()) -> None:
        self.simulator, self.seeds = simulator, seeds
        self.lineups: list[Lineup] = []
        self.matrix: Floats = np.empty((0, 0))
        """The row's win rate against the column, where a tie counts half."""
        self.add(lineups)

    def add(self, lineups: Iterable[Lineup]) -> None:
        for lineup in lineups:
            if lineup not in self.lineups:
                rivals = np.arange(len(self.lineups))[:, None]
                rates = points(
                    self.simulator.margins([lineup], self.lineups, 0, rivals, self.seeds)
                ).mean(1)
                self.matrix = np.pad(self.matrix, (0, 1), constant_values=0.5)
                self.matrix[-1, :-1], self.matrix[:-1, -1] = rates, 1 - rates
                self.lineups.append(lineup)

    def weights(self) -> Floats:
        return nash(self.matrix)

    def mixture(self) -> Mixture:
        """Heaviest first."""
        weights = self.weights()
        played = [index for index in np.argsort(-weights, kind="stable") if weights[index]]
        return Mixture(
            lineups=tuple(self.lineups[i] for i in played), weights=tuple(weights[played])
        )


def nash(matrix: Floats) -> Floats:
    """Weights with which the rows win at least half against every column of a symmetric game."""
    from scipy.optimize import linprog  # It takes a third of a second to import.

    count = len(matrix)
    solution = linprog(np.ones(count), A_ub=-(matrix.T + 0.5), b_ub=-np.ones(count)).x
    assert solution is not None  # Every finite game has a value.
    weights = np.where(solution > NEGLIGIBLE * solution.sum(), solution, 0)
    return np.asarray(weights / weights.sum())
