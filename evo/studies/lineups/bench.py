"""Where units are tried: the lineups that they stand in, and whom they are held against."""

import math
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.sampling import draw
from evo.support.arrays import Floats, Ints
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.base import Referee, padded, points, width_of
from evo.tasks.battler.lineups.files import Mixture
from evo.tasks.battler.lineups.space import LineupSpace

CURVE_PEERS, FEWEST_OF_A_COST = 8, 3
SPARE_UNITS = 3
"""Beyond a lineup's size, where a level is too small to fill lineups that differ."""
FIGHTS_TO_REPEAT, MOST_REPEATS = 10_000, 32
"""Where fights are plentiful, drawing a pair of lineups costs more than playing it."""
FIELD_DRAWS = 20_000


class Bouts(NamedTuple):
    """Pairs of lineups, and the first one's lead in win rate."""

    ours: Ints
    theirs: Ints
    leads: Floats


class Bench:
    def __init__(
        self,
        referee: Referee,
        space: LineupSpace,
        seed: int,
        purpose: Purpose,
        opponents: Mixture | None,
    ) -> None:
        self.referee, self.space, self.roster = referee, space, space.roster
        self.rng, self._seed, self._used = (
            np.random.default_rng([seed, purpose]),
            (purpose, seed),
            0,
        )
        self.kinds = referee.kinds_in(space.roster)
        self.prices = np.array([*space.costs, 0])  # The last is that of an empty place.
        self._field: Ints | None = None
        if opponents:
            met = opponents.draw(np.arange(FIELD_DRAWS))
            self._field = padded(opponents.lineups, width_of(opponents.lineups))[met].astype(
                np.int64
            )
        pool = self.rng.permutation([unit for unit in space.pool if space.affords([unit])])
        self.pool: Ints = pool[np.argsort(self.prices[pool], kind="stable")]
        """From cheap to dear."""

    def window(self, units: Ints) -> Ints:
        """These, and where they are too few, those nearest in price. The cheaper come first."""
        if len(units) * self.space.copies > self.space.size + len(self.space.required):
            return units
        gaps = self.prices[self.pool] - self.prices[units].mean()
        nearest = self.pool[np.lexsort((gaps, np.abs(gaps), ~np.isin(self.pool, units)))]
        return nearest[: max(self.space.size + SPARE_UNITS, len(units))]

    def peers(self, unit: int) -> Ints:
        """The others of its price; or, if it has fewer than two, those next to it on both sides."""
        others = self.pool[self.pool != unit]
        equals = others[self.prices[others] == self.prices[unit]]
        if len(equals) >= FEWEST_OF_A_COST - 1:
            return np.asarray(equals)
        place = int(np.searchsorted(self.prices[others], self.prices[unit]))
        first = max(min(place - CURVE_PEERS // 2, len(others) - CURVE_PEERS), 0)
        return np.asarray(others[first : first + CURVE_PEERS])

    def seeds(self, rows: int, repeats: int) -> Ints:
        first, self._used = self._used, self._used + rows * repeats
        return episode_seeds(*self._seed, rows * repeats, first).reshape(rows, repeats)

    def play(self, ours: Ints, theirs: Ints, seeds: Ints, referee: Referee | None = None) -> Floats:
        """The win rate of each row against the same row."""
        rows = np.arange(len(ours))[:, None]
        margins = (referee or self.referee).margins(ours, theirs, rows, rows, seeds)
        return np.asarray(points(margins).mean(axis=1))

    def leads(
        self, ours: Ints, theirs: Ints, seeds: Ints, referee: Referee | None = None
    ) -> Floats:
        """Of each row over the same row: face to face, or else against the user's opponents."""
        if self._field is None or not len(ours):
            return self.play(ours, theirs, seeds, referee) - 0.5
        foes = self.equals_for(theirs, self._field, seeds[:, 0])
        return self.play(ours, foes, seeds, referee) - self.play(theirs, foes, seeds, referee)

    def equals_for(self, lineups: Ints, offered: Ints, seeds: Ints) -> Ints:
        """For each lineup one of the `offered` whose total price is as near as can be."""
        totals = self.prices[offered].sum(axis=1)
        order = np.argsort(totals, kind="stable")
        wanted = self.prices[lineups].sum(axis=1)
        first, last = (totals[order].searchsorted(wanted, side) for side in ("left", "right"))
        spread = (last == first) * 2  # Without an equal, as often a cheaper one as a dearer.
        places = np.random.default_rng(seeds[0]).integers(first - spread, last + spread)
        return np.asarray(offered[order[places.clip(0, len(order) - 1)]])

    def bouts(self, window: Ints, fights: int) -> Bouts:
        repeats = min(fights // FIGHTS_TO_REPEAT + 1, MOST_REPEATS)
        count = max(fights // repeats // (1 if self._field is None else 2), 1)
        lineups = draw(self.space, window, 2 * count, self.rng)
        # Sorting by exact totals would leave lineups with a rare one to fight each other alone.
        blur = np.diff(np.sort(self.prices[window])).mean() if len(window) > 1 else 0
        totals = self.prices[lineups].sum(axis=1) + self.rng.normal(0, blur / 2, len(lineups))
        pairs = lineups[np.argsort(totals)[: len(lineups) // 2 * 2]].reshape(-1, 2, self.space.size)
        ours, theirs = pairs[:, 0], pairs[:, 1]
        differ = (np.sort(ours) != np.sort(theirs)).any(axis=1)
        ours, theirs = ours[differ], theirs[differ]
        return Bouts(ours, theirs, self.leads(ours, theirs, self.seeds(len(ours), repeats)))

    def design(self, bouts: Bouts) -> tuple[Floats, Ints]:
        """[bout, column]: each unit's surplus on our side; and the units of the columns.

        Units that fight alike share a column.
        """
        ours, theirs = self.kinds[bouts.ours], self.kinds[bouts.theirs]
        is_present = np.zeros(len(self.kinds), np.bool_)
        is_present[ours] = is_present[theirs] = True
        columns, shape = np.cumsum(is_present) - 1, (len(ours), int(is_present.sum()))
        starts = np.arange(len(ours))[:, None] * shape[1]
        plus, minus = (
            np.bincount((starts + columns[own]).ravel(), minlength=math.prod(shape))
            for own in (ours, theirs)
        )
        return (plus - minus).reshape(shape).astype(np.float64), np.flatnonzero(is_present)
