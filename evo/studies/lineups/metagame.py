"""Lineups that play each other, and the mixture that none of them beats."""

from collections.abc import Sequence

import numpy as np

from evo.support.arrays import Floats, Ints
from evo.tasks.battler.fights.base import Lineup, Referee, points
from evo.tasks.battler.lineups.files import Mixture

NEGLIGIBLE = 1e-3


class Matchups:
    """Win rates on fixed seeds, where a tie counts half. Each pair is played once."""

    def __init__(self, referee: Referee, seeds: Ints) -> None:
        self.referee, self.seeds = referee, seeds
        self._places: dict[Lineup, int] = {}
        self._rates: Floats = np.zeros((0, 0))

    def matrix(self, lineups: Sequence[Lineup]) -> Floats:
        """The row's win rate against the column. Of two lineups, the later one is played first."""
        places = np.array([self._places.setdefault(own, len(self._places)) for own in lineups])
        if (missing := len(self._places) - len(self._rates)) > 0:
            self._rates = np.pad(self._rates, (0, missing), constant_values=np.nan)
            np.fill_diagonal(self._rates, 0.5)
        later, earlier = np.nonzero(np.tril(np.isnan(self._rates[np.ix_(places, places)])))
        if len(later):
            margins = self.referee.margins(
                lineups, lineups, later[:, None], earlier[:, None], self.seeds
            )
            self._rates[places[later], places[earlier]] = rates = points(margins).mean(axis=1)
            self._rates[places[earlier], places[later]] = 1 - rates
        return np.asarray(self._rates[np.ix_(places, places)])

    def standings(self, lineups: Sequence[Lineup]) -> Mixture:
        """Their Nash mixture, heaviest first; then those without weight, by their win rate."""
        weights = nash(matrix := self.matrix(lineups))
        order = np.lexsort((-(matrix @ weights), -weights))
        return Mixture(lineups=tuple(lineups[i] for i in order), weights=tuple(weights[order]))


def nash(matrix: Floats) -> Floats:
    """Weights with which the rows win at least half against every column of a symmetric game."""
    from scipy.optimize import linprog  # It takes a third of a second to import.

    count = len(matrix)
    solution = linprog(
        np.ones(count), -(matrix.T + 0.5), -np.ones(count), options={"presolve": False}
    ).x
    assert solution is not None  # Every finite game has a value.
    weights = np.where(solution > NEGLIGIBLE * solution.sum(), solution, 0)
    return np.asarray(weights / weights.sum())
