"""What a unit, or a pair of units, adds to a lineup of its peers."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.odds import Z
from evo.support.arrays import Floats, Ints
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.simulator import Lineup, Simulator, points
from evo.tasks.battler.rosters.units import Roster

FEWEST_PEERS = 8
MOST_FIGHTS_A_UNIT, FIGHTS_FOR_ALL_UNITS = 30_000, 12_000_000
MOST_PAIRS, SCREENING_FIGHTS, FINALISTS, CONFIRMING_FIGHTS = 2000, 400, 40, 8000


class Estimate(NamedTuple):
    """In win rate, with half the width of its 95% interval."""

    value: float
    margin: float

    @staticmethod
    def of(samples: Floats) -> "Estimate":
        return Estimate(float(samples.mean()), float(Z * samples.std() / len(samples) ** 0.5))


class Trials:
    """Fights between random lineups of peers: the units of equal, or else nearest, cost."""

    def __init__(
        self, simulator: Simulator, roster: Roster, pool: Sequence[int], size: int, seed: int
    ) -> None:
        self.simulator, self.roster, self.pool, self.size, self.seed = (
            simulator,
            roster,
            np.array(pool),
            size,
            seed,
        )
        self.prices = np.array([unit.cost for unit in roster.units])
        self.fights_a_unit = min(MOST_FIGHTS_A_UNIT, FIGHTS_FOR_ALL_UNITS // len(pool))

    def strength(self, unit: int, purpose: Purpose = Purpose.TEST) -> Estimate:
        """By how much a lineup wins more than half if this unit stands in one of its places."""
        (scores,) = self._play([unit], [[0]], self.fights_a_unit, purpose)
        return Estimate.of(scores - 0.5)

    def synergies(self, favourites: Iterable[Lineup]) -> list[tuple[tuple[int, int], Estimate]]:
        """The pairs that clearly add more together than apart, strongest first."""
        if self.size < 2:
            return []
        pairs = list(islice(dict.fromkeys(self._promising_pairs(favourites)), MOST_PAIRS))
        pairs.sort(
            key=lambda pair: -self._synergy(pair, SCREENING_FIGHTS, Purpose.VALIDATION).value
        )
        measured = [
            (p, self._synergy(p, CONFIRMING_FIGHTS, Purpose.TEST)) for p in pairs[:FINALISTS]
        ]
        clear = [entry for entry in measured if entry[1].value > entry[1].margin]
        return sorted(clear, key=lambda entry: -entry[1].value)

    def _promising_pairs(self, favourites: Iterable[Lineup]) -> Iterator[tuple[int, int]]:
        """Those that are played together, and then those of the dearest units."""
        together = Counter(
            pair for lineup in favourites for pair in combinations(sorted(set(lineup)), 2)
        )
        yield from together
        dearest = self.pool[np.argsort(-self.prices[self.pool], kind="stable")][
            : int((2 * MOST_PAIRS) ** 0.5)
        ]
        yield from combinations(sorted(dearest.tolist()), 2)

    def _synergy(self, pair: tuple[int, int], fights: int, purpose: Purpose) -> Estimate:
        both, first, second, neither = self._play(pair, [[0, 1], [0], [1], []], fights, purpose)
        return Estimate.of(both - first - second + neither)

    def _peers(self, unit: int) -> Ints:
        others = self.pool[self.pool != unit] if len(self.pool) > 1 else self.pool
        distances = np.abs(self.prices[others] - self.prices[unit])
        return np.compress(distances <= np.sort(distances)[:FEWEST_PEERS][-1], others)

    def _play(
        self, units: Sequence[int], variants: list[list[int]], fights: int, purpose: Purpose
    ) -> Floats:
        """[variant, fight]. The variants differ only in which of `units` they put in."""
        rng = np.random.default_rng([self.seed, purpose, *units])
        peers = [self._peers(unit) for unit in units]
        ours, theirs = rng.choice(np.concatenate(peers), (2, fights, self.size))
        places, rows = rng.random((fights, self.size)).argsort(axis=1).T, np.arange(fights)
        boards = np.tile(ours, (len(variants), 1, 1))
        for index, unit in enumerate(units):
            stand_ins, theirs[rows, places[index]] = rng.choice(peers[index], (2, fights))
            for board, variant in zip(boards, variants, strict=True):
                board[rows, places[index]] = unit if index in variant else stand_ins
        firsts = np.arange(len(variants) * fights).reshape(len(variants), fights)
        seeds = episode_seeds(purpose, self.seed, fights)
        return points(
            self.simulator.margins(boards.reshape(-1, self.size), theirs, firsts, rows, seeds)
        )
