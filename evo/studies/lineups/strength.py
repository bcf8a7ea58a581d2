"""What each unit is worth beside the others of its level or cost.

Random legal lineups of like units fight others of the same total price, and a regression shares out
each result among the units that the two sides do not have in common.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from evo.studies.lineups.bench import FEWEST_OF_A_COST, Bench, Bouts
from evo.studies.lineups.estimates import Estimate, Z
from evo.support.arrays import Floats, Ints

NOTABLE = 0.1
"""The strength beyond which a unit gets a verdict."""
FINE_MARGIN, FINEST_MARGIN, USELESS_MARGIN = 0.008, 0.001, 0.5
LARGEST_BRACKET, CURVE_BRACKET = 96, 8
FIRST_SHARE, FIRST_FIGHTS_A_UNIT = 0.5, 16_000
DRAWS, RIDGE = 200, 0.01


@dataclass
class Bracket:
    """Units that are rated in the same fights."""

    units: Ints
    window: Ints
    is_on_curve: bool
    """Whether they are held against a line through their peers, for want of units of one cost."""
    bouts: list[Bouts] = field(default_factory=list)
    fights: int = 0
    strengths: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """[unit, draw]: the estimate, and then others that the fights would support as well."""
    slopes: Floats = field(default_factory=lambda: np.zeros(0))
    """What a unit of cost should buy in win rate, near each."""

    @property
    def estimates(self) -> list[Estimate]:
        values, margins = self.strengths[:, 0], Z * self.strengths[:, 1:].std(axis=1)
        return list(map(Estimate, values.clip(-0.5, 0.5).tolist(), margins.tolist(), strict=True))

    @property
    def needs_fights(self) -> bool:
        """Where a verdict hangs on it, more precision than elsewhere."""
        return any(
            margin
            > (
                FINEST_MARGIN
                if min(abs(abs(value) - NOTABLE), abs(value - 2 * NOTABLE)) < 2 * margin
                else FINE_MARGIN
            )
            for value, margin in self.estimates
            if margin < USELESS_MARGIN or self.fights < FIRST_FIGHTS_A_UNIT
        )


class Ratings:
    def __init__(self, bench: Bench, fights: int) -> None:
        self.bench, self.brackets = bench, list(_brackets(bench))
        due, left = self.brackets, fights
        each = min(FIRST_SHARE * fights / len(bench.pool), FIRST_FIGHTS_A_UNIT)
        wanted = [each * len(bracket.units) for bracket in due]
        while due and left >= fights / 50:
            for bracket, amount in zip(due, wanted, strict=True):
                self._fight(bracket, int(amount * min(left / sum(wanted), 1)) + 1)
            left = fights - sum(bracket.fights for bracket in self.brackets)
            due = [bracket for bracket in self.brackets if bracket.needs_fights]
            wanted = [bracket.fights for bracket in due]
        self.strengths = {
            unit: estimate
            for bracket in self.brackets
            for unit, estimate in zip(bracket.units.tolist(), bracket.estimates, strict=True)
            if estimate.margin < USELESS_MARGIN
        }
        """A unit is missing if nothing compares with it."""

    @property
    def spread(self) -> Estimate:
        """The root of the strengths' mean square."""
        rows = [b.strengths[np.isin(b.units, list(self.strengths))] for b in self.brackets]
        if not self.strengths:
            return Estimate(0, 0)
        spreads = np.sqrt((np.vstack(rows).clip(-0.5, 0.5) ** 2).mean(axis=0))
        return Estimate(float(spreads[0]), float(Z * spreads[1:].std()))

    def bracket_of(self, unit: int) -> Bracket:
        return next(bracket for bracket in self.brackets if unit in bracket.units)

    def _fight(self, bracket: Bracket, fights: int) -> None:
        bracket.bouts.append(self.bench.bouts(bracket.window, fights))
        bracket.fights += fights
        worths = self._worths(bracket)
        if bracket.is_on_curve:
            fitted = [self._off_curve(unit, worths) for unit in bracket.units.tolist()]
            bracket.strengths, bracket.slopes = map(np.array, zip(*fitted, strict=True))
        else:
            own = np.array([worths[unit] for unit in bracket.units.tolist()])
            # Beside the mean, one broken unit would make all its peers look weak.
            bracket.strengths, bracket.slopes = own - np.median(own, axis=0), np.zeros(len(own))

    def _worths(self, bracket: Bracket) -> dict[int, Floats]:
        """The regression's coefficient of each unit, and draws from its sandwich covariance."""
        bench, bouts = self.bench, Bouts(*map(np.concatenate, zip(*bracket.bouts, strict=True)))
        design, kinds = bench.design(bouts)
        identity = np.eye(len(kinds))
        inverse = np.linalg.inv(design.T @ design + RIDGE * identity)
        worths = inverse @ (design.T @ bouts.leads)
        freedom = len(bouts.leads) / max(len(bouts.leads) - len(kinds), 1)
        squares = (bouts.leads - design @ worths) ** 2 * freedom + 1 / max(len(bouts.leads), 1)
        # What no fight can tell apart keeps the variance of ignorance, and the margin shows it.
        scatter = (design.T * squares) @ design + RIDGE**2 * identity
        values, vectors = np.linalg.eigh(scatter)
        noise = bench.rng.standard_normal((len(kinds), DRAWS))
        errors = inverse @ (vectors * np.sqrt(values.clip(0))) @ noise
        rows = worths[:, None] + np.hstack([np.zeros((len(kinds), 1)), errors])
        known = dict(zip(kinds.tolist(), rows, strict=True))
        return {
            unit: known[kind] if kind in known else np.r_[0, bench.rng.standard_normal(DRAWS)]
            for unit in bracket.window.tolist()
            for kind in [int(bench.kinds[unit])]
        }

    def _off_curve(self, unit: int, worths: dict[int, Floats]) -> tuple[Floats, float]:
        """How far it lies above Theil and Sen's line through its peers, and that line's slope."""
        peers = self.bench.peers(unit)
        gaps = self.bench.prices[peers] - self.bench.prices[unit]
        cheaper, dearer = np.nonzero(gaps[:, None] < gaps)
        if not len(cheaper) and (gaps.any() or not len(peers)):
            return np.r_[0, self.bench.rng.standard_normal(DRAWS)], 0.0
        theirs, slope = np.array([worths[peer] for peer in peers.tolist()]), np.zeros(DRAWS + 1)
        if len(cheaper):
            rises = (theirs[dearer] - theirs[cheaper]) / (gaps[dearer] - gaps[cheaper])[:, None]
            slope = np.median(rises, axis=0)
        return worths[unit] - np.median(theirs - gaps[:, None] * slope, axis=0), float(slope[0])


def _brackets(bench: Bench) -> Iterator[Bracket]:
    pool = bench.pool
    _, starts, counts = np.unique(bench.prices[pool], return_index=True, return_counts=True)
    fewest = FEWEST_OF_A_COST if bench.roster.priced else 2
    for start, count in zip(starts[counts >= fewest], counts[counts >= fewest], strict=True):
        for units in np.array_split(pool[start : start + count], -(-count // LARGEST_BRACKET)):
            yield Bracket(units, bench.window(units), is_on_curve=False)
    is_loose = np.repeat(counts < fewest, counts) & bench.roster.priced
    for start in range(0, len(pool), CURVE_BRACKET):
        part = slice(start, start + CURVE_BRACKET)
        if len(units := pool[part][is_loose[part]]):
            near = np.unique(np.concatenate([units, *map(bench.peers, units.tolist())]))
            yield Bracket(units, bench.window(near), is_on_curve=True)
