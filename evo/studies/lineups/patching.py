"""The smallest patch that helps, and its test on fresh seeds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise, product
from typing import NamedTuple

import numpy as np

from evo.spreadsheets.editing import Edits
from evo.studies.lineups.adjustments import Adjuster, Step
from evo.studies.lineups.balance import Balance, bench_for
from evo.studies.lineups.bench import Bench
from evo.studies.lineups.combinations import (
    BROKEN_BONUS,
    BROKEN_PAIR,
    Bonus,
    Combo,
    bonus_of,
    combo_of,
)
from evo.studies.lineups.estimates import Estimate, in_points
from evo.studies.lineups.strength import Ratings
from evo.support.seeds import Purpose
from evo.tasks.battler.rosters.editing import patched, rows_of_bonus, with_cells
from evo.tasks.battler.rosters.units import Unit

CHANGED_SHARE, FEWEST_CHANGED, MOST_CHANGED, MOST_TAMED = 1 / 3, 3, 30, 3
OUTLIER, CLOSE_ENOUGH, LEAST_GAIN = 0.04, 0.02, 0.012
PRICE_OF_SIZE = 0.03
"""In win rate, for a number that is changed wholly. It makes the smaller of two steps win."""
MOST_NUMBERS = 4
# As shares of the fights:
RATING_SHARE, TRIALS_SHARE, LADDER_SHARE = 0.17, 0.3, 1 / 2000
MOST_RATING_FIGHTS, MOST_TRIALS, STEPS_A_COLUMN = 2_000_000, 5000, 9
FEW_TRIALS = 1000


class Change(NamedTuple):
    row: int
    """Of the sheet."""
    steps: list[Step]
    is_nerf: bool
    reason: str
    unit: int | None = None
    tamed: Combo | Bonus | None = None


@dataclass(frozen=True)
class Patch:
    changes: list[Change]
    """Empty if none was found that clearly helps."""
    before: Ratings
    after: Ratings
    tamed: list[tuple[Combo | Bonus, Estimate, Estimate]]
    """What was broken, before and after."""

    @property
    def gain(self) -> Estimate:
        """By how much the spread of strengths falls."""
        return self.before.spread.less(self.after.spread)


class Patcher:
    def __init__(self, balance: Balance, adjuster: Adjuster, fights: int) -> None:
        self.balance, self.adjuster, self.table = balance, adjuster, adjuster.table
        self.fights, rated = fights, len(balance.ratings.strengths)
        self.room = min(max(int(CHANGED_SHARE * rated), FEWEST_CHANGED), MOST_CHANGED)
        steps = self.room * (STEPS_A_COLUMN * len(adjuster.columns) + 1)
        self.trials = min(max(int(TRIALS_SHARE * fights / steps), 20), MOST_TRIALS)

    def patch(self) -> Patch:
        """Broken combinations come first, since mending one moves the strengths of its units."""
        balance, changes = self.balance, list[Change]()
        for combination in balance.broken[:MOST_TAMED]:
            changes += self._tamed(combination, changes)
        patch = self._patch_on(changes)
        # Taming may leave the units further apart than it helps.
        return self._patch_on([]) if changes and not patch.changes else patch

    def _patch_on(self, taming: list[Change]) -> Patch:
        ratings = self._ratings(taming, Purpose.TRAINING) if taming else self.balance.ratings
        changes = taming + list(self._evened(ratings, taming))
        changes = self._in_order(changes and self._proven(changes, ratings))
        return self._confirmed(changes) if changes else Patch([], ratings, ratings, [])

    def _confirmed(self, changes: list[Change]) -> Patch:
        before, after = (self._ratings(own, Purpose.EVALUATION) for own in ([], changes))
        trials = 4 * self.trials
        tamed = [
            (own, self._excess(own, before.bench, trials), self._excess(own, after.bench, trials))
            for change in changes
            if (own := change.tamed)
        ]
        patch = Patch(changes, before, after, tamed)
        has_tamed = any(old.less(new).low > 0 for _, old, new in tamed)
        helps = patch.gain.low > 0 or (has_tamed and patch.gain.high >= 0)
        return patch if helps else Patch([], before, before, [])

    def edits(self, changes: list[Change]) -> Edits:
        return {
            change.row: self.adjuster.file_cells(change.row, change.steps) for change in changes
        }

    def _bench(self, changes: list[Change], purpose: Purpose) -> Bench:
        cells = {change.row: self.adjuster.cells(change.row, change.steps) for change in changes}
        miner, roster = self.balance.miner, patched(self.table, cells)
        return bench_for(miner.plan, miner.referee.of_roster(roster), roster, purpose)

    def _ratings(self, changes: list[Change], purpose: Purpose) -> Ratings:
        return Ratings(
            self._bench(changes, purpose), min(int(RATING_SHARE * self.fights), MOST_RATING_FIGHTS)
        )

    def _excess(self, combination: Combo | Bonus, bench: Bench, trials: int) -> Estimate:
        if isinstance(combination, Combo):
            again: Combo | Bonus | None = combo_of(bench, combination.units, trials)
        else:
            # The patch may ask for one member more.
            needs = {own.needs for own in bench.roster.bonuses if own.about == combination.tribe}
            nearest = min(needs, key=lambda count: abs(count - combination.needs))
            again = bonus_of(bench, combination.tribe, nearest, trials)
        return again.excess if again else Estimate(0, 1)

    def _tamed(self, combination: Combo | Bonus, earlier: list[Change]) -> list[Change]:
        """The least step in an ability that mends it, or else the one that helps most."""
        owners: dict[int, int | None]
        if isinstance(combination, Combo):
            owners, limit = {self.table.rows[unit]: unit for unit in combination.units}, BROKEN_PAIR
        else:
            rows = rows_of_bonus(self.table, combination.tribe, combination.needs)
            owners, limit = dict.fromkeys(rows), BROKEN_BONUS
        name = self.balance.name_of(combination)
        reason = f"Broken, at {in_points(combination.excess.value)} points: {name}."
        offers = [
            Change(row, [step], True, reason, unit, combination)
            for row, unit in owners.items()
            if all(row != change.row for change in earlier)
            for steps in self.adjuster.ability_steps(row)
            for step in steps
        ]
        now, *outcomes = (
            self._excess(combination, self._bench(earlier + own, Purpose.TRAINING), self.trials)
            for own in [[], *([offer] for offer in offers)]
        )
        helpful = [
            (max(new.value, limit), offer.steps[0].size, index)
            for index, (offer, new) in enumerate(zip(offers, outcomes, strict=True))
            if now.less(new).low > 0
        ]
        return [offers[min(helpful)[-1]]] if helpful else []

    def _evened(self, ratings: Ratings, earlier: list[Change]) -> Iterator[Change]:
        """The worst outliers, each brought as near to its peers as the steps allow."""
        strengths, price = ratings.strengths, ratings.bench.roster.price
        outliers = [unit for unit, own in strengths.items() if own.distance.low > OUTLIER]
        for unit in sorted(outliers, key=lambda unit: -abs(strengths[unit].value))[: self.room]:
            row, is_nerf = self.table.rows[unit], strengths[unit].value > 0
            if all(row != change.row for change in earlier) and (
                steps := self._steps(ratings, unit)
            ):
                reason = f"Too {'strong' if is_nerf else 'weak'} for its {price}."
                yield Change(row, steps, is_nerf, reason, unit)

    def _steps(self, ratings: Ratings, unit: int) -> list[Step]:
        """One number after another, each tried on top of those before, since effects compound."""
        row, strength = self.table.rows[unit], ratings.strengths[unit].value
        bracket, costs = ratings.bracket_of(unit), self.table.columns.get("cost", ())
        # The cost of a unit that is on no curve is its tier.
        is_for_sale = bracket.slopes[bracket.units == unit].item() > 0
        columns = [own for own in self.adjuster.columns if is_for_sale or own not in costs]
        numbers = [self.adjuster.stat_steps(row, column) for column in columns]
        numbers += self.adjuster.ability_steps(row)
        gain_of, chosen, now = self._trial(ratings, unit), list[Step](), strength
        while numbers and len(chosen) < MOST_NUMBERS and abs(now) > CLOSE_ENOUGH:
            effects = [
                self._smoothed(own, [strength + gain_of([*chosen, step]) - now for step in own])
                for own in numbers
            ]
            steps, gain = _best_offer(now, effects)
            if len(steps) > 1:
                gain = strength + gain_of([*chosen, *steps]) - now
            # The further out a unit is, the more a point of it adds to the spread.
            least = LEAST_GAIN * max(len(steps), 1) * max(min(2 * OUTLIER / abs(now), 1), 0.25)
            if abs(now) - abs(now + gain) < least:
                break
            chosen, now = chosen + steps, now + gain
            numbers = [own for own in numbers if not {*own} & {*steps}]
        return chosen

    def _smoothed(self, steps: list[Step], gains: list[float]) -> list[tuple[Step, float]]:
        """With few fights, a line through all of a number's steps tells more than each alone."""
        if steps and self.trials < FEW_TRIALS:
            moves = np.array([step.new - step.old for step in steps])
            gains = (moves * (moves @ gains) / (moves @ moves)).tolist()
        return list(zip(steps, gains, strict=True))

    def _trial(self, ratings: Ratings, unit: int) -> Callable[[list[Step]], float]:
        """Plays the unit's own bouts again, with a variant in its place."""
        bench, bracket, row = ratings.bench, ratings.bracket_of(unit), self.table.rows[unit]
        bouts, slope = bracket.bouts[0], bracket.slopes[bracket.units == unit].item()
        ours, theirs = np.vstack(bouts[:2]), np.vstack(bouts[1::-1])
        rows = np.flatnonzero((ours == unit).sum(axis=1) > (theirs == unit).sum(axis=1))
        rows = np.resize(bench.rng.permutation(rows), self.trials if len(rows) else 0)
        ours, theirs, seeds = ours[rows], theirs[rows], bench.seeds(len(rows), 1)
        before = bench.leads(ours, theirs, seeds)
        ours[np.arange(len(rows)), (ours == unit).argmax(axis=1)] = len(bench.roster.units)

        def gain_of(steps: list[Step]) -> float:
            variant = with_cells(self.table, row, self.adjuster.cells(row, steps))
            assert isinstance(variant, Unit)
            referee = bench.referee.of_roster(bench.roster.with_extra(variant))
            won = (bench.leads(ours, theirs, seeds, referee) - before).sum() / self.trials
            return float(won + slope * (bench.prices[unit] - variant.cost))

        return gain_of

    def _proven(self, changes: list[Change], before: Ratings) -> list[Change]:
        """Without those that leave their unit no nearer to its peers, once all are made."""
        after, kept = self._ratings(changes, Purpose.VALIDATION).strengths, []
        for change in changes:
            unit = -1 if change.tamed or change.unit is None else change.unit
            if unit not in after or abs(after[unit].value) < abs(before.strengths[unit].value):
                kept.append(change)
        return kept

    def _in_order(self, changes: list[Change]) -> list[Change]:
        """Without those that would let a level lose to the one below it."""
        before, roster = self._ladder([]), self.balance.roster
        while changes:
            after = self._ladder(changes)
            lost = [pair for pair, rate in after.items() if rate < min(0.55, before[pair] - 0.02)]
            narrowing = [
                change
                for change in changes
                for levels in lost
                if change.unit is not None
                and roster.units[change.unit].level == levels[change.is_nerf]
            ]
            if not narrowing:
                break
            changes = [change for change in changes if change is not narrowing[-1]]
        return changes

    def _ladder(self, changes: list[Change]) -> dict[tuple[int, int], float]:
        return ladder(self._bench(changes, Purpose.VALIDATION), int(LADDER_SHARE * self.fights) + 1)


def ladder(bench: Bench, fights: int) -> dict[tuple[int, int], float]:
    """For each level and the next: how often random units of the higher one win."""
    levels = np.array([bench.roster.units[unit].level for unit in bench.space.pool])
    rates, shape = {}, (fights, bench.space.size)
    for pair in pairwise(np.unique(levels).tolist()):
        lower, higher = (
            bench.rng.choice(np.compress(levels == own, bench.space.pool), shape) for own in pair
        )
        rates[pair] = float(bench.play(higher, lower, bench.seeds(fights, 1)).mean())
    return rates


def _best_offer(
    strength: float, effects: list[list[tuple[Step, float]]]
) -> tuple[list[Step], float]:
    """One step, or two that pull against each other where whole numbers are too coarse."""
    offers = [([step], gain) for own in effects for step, gain in own if gain * strength < 0]
    offers += [
        ([first, second], gain + other)
        for ones, others in combinations(effects, 2)
        for (first, gain), (second, other) in product(ones, others)
        if gain * other < 0 and max(-gain / strength, -other / strength) > 1
    ]

    def regret(offer: tuple[list[Step], float]) -> float:
        price = sum(LEAST_GAIN + PRICE_OF_SIZE * step.size for step in offer[0])
        price *= min(2 * OUTLIER / abs(strength), 1)
        return abs(strength + offer[1]) + price

    return min(offers, key=regret, default=([], 0))
