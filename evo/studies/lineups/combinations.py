"""What pairs of units and tribe bonuses add beyond their parts."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from evo.studies.lineups.bench import Bench, Bouts
from evo.studies.lineups.estimates import AMONG_MANY, Estimate
from evo.studies.lineups.sampling import are_legal, draw, picks
from evo.support.arrays import Floats, Ints
from evo.tasks.battler.rosters.units import Ability, Roster

BROKEN_PAIR, BROKEN_BONUS = 0.25, 0.3
"""In win rate: how far above half a lineup has to win for having it."""
SCREENING_SHARE, FINALISTS, FEWEST_TRIALS, MOST_TRIALS = 0.6, 40, 100, 6000
MOST_SCREENS, LARGEST_SCREEN, MOST_SCREENING_FIGHTS = 6, 150, 150_000


class Combo(NamedTuple):
    units: tuple[int, int]
    synergy: Estimate
    """What the two add together, less what each adds without the other."""
    strength: Estimate
    """What they add to the best lineup with one of them, or with neither."""

    @property
    def excess(self) -> Estimate:
        """A unit that wins alone makes any partner's weakness vanish, which is no synergy."""
        return min(self.synergy, self.strength)

    @property
    def is_broken(self) -> bool:
        return self.excess.low > BROKEN_PAIR


class Bonus(NamedTuple):
    tribe: str
    needs: int
    strength: Estimate
    """How far above half lineups that have it win against others of their total price."""
    adds: Estimate
    """How much less they would win without it."""

    @property
    def name(self) -> str:
        return f"{self.needs} {self.tribe}"

    @property
    def excess(self) -> Estimate:
        return min(self.adds, self.strength)

    @property
    def is_broken(self) -> bool:
        return self.excess.low > BROKEN_BONUS


def combos(bench: Bench, fights: int) -> list[Combo]:
    """The pairs that clearly add more together than apart, strongest first."""
    if bench.space.size < 2:
        return []
    trials = int((1 - SCREENING_SHARE) * fights) // 4
    count = min(max(trials // FEWEST_TRIALS // 2, 1), FINALISTS)
    pairs = _promising_pairs(bench, int(SCREENING_SHARE * fights))[:count]
    each = min(max(trials // count, 2), MOST_TRIALS)
    measured = (combo_of(bench, pair, each) for pair in pairs)
    clear = [
        own
        for own in measured
        if own and own.synergy.value > AMONG_MANY * own.synergy.margin and own.strength.value > 0
    ]
    return sorted(clear, key=lambda combo: -combo.synergy.value)


def combo_of(bench: Bench, pair: tuple[int, int], trials: int) -> Combo | None:
    """From lineups that differ only in which of the two they have. None if there are none."""
    space, rng, rows = bench.space, bench.rng, np.arange(2 * trials)
    peers = [np.setdiff1d(bench.peers(unit), pair) for unit in pair]
    if not (space.affords(pair) and all(map(len, peers))):
        return None
    stand_ins = np.stack([rng.choice(own, len(rows)) for own in peers], axis=1)
    # The company is that of the dearer one, with room for the stand-ins to be absent.
    company = np.setdiff1d(bench.pool, pair, assume_unique=True)
    gaps = np.abs(bench.prices[company] - bench.prices[list(pair)].max())
    company = company[gaps <= np.sort(gaps)[: 2 * space.size][-1]]
    both = draw(space, company, len(rows), rng, np.tile(pair, (len(rows), 1)))
    variants = np.tile(both, (4, 1, 1))
    for side, unit in enumerate(pair):
        places = (both == unit).argmax(axis=1)
        for variant in (1 + side, 3):
            variants[variant, rows[: len(both)], places] = stand_ins[: len(both), side]
    variants = variants[:, np.all([are_legal(space, own) for own in variants], axis=0)][:, :trials]
    if variants.shape[1] < 2:
        return None
    seeds = bench.seeds(variants.shape[1], 1)
    rivals = bench.equals_for(variants[3], variants[3], seeds[:, 0])
    together, second, first, neither = (bench.leads(own, rivals, seeds) for own in variants)
    return Combo(
        pair,
        Estimate.of(together - first - second + neither),
        Estimate.of(together - max(first, second, neither, key=np.mean)),
    )


def _promising_pairs(bench: Bench, fights: int) -> list[tuple[int, int]]:
    """Those whose lineups did best beyond their units' sum. Each fight tells of all its pairs."""
    windows, size = _windows(bench), len(bench.roster.units)
    keys, surprises = [], []
    for window in windows:
        bouts = bench.bouts(window, min(fights // len(windows), MOST_SCREENING_FIGHTS))
        residuals, (left, right) = _residuals(bench, bouts), np.triu_indices(bench.space.size, 1)
        ours, theirs = (own[:, left] * size + own[:, right] for own in map(np.sort, bouts[:2]))
        keys += [ours.ravel(), theirs.ravel()]
        surprises += [np.repeat(sign * residuals, len(left)) for sign in (1, -1)]
    found, places = np.unique(np.concatenate(keys), return_inverse=True)
    scores = np.bincount(places, np.concatenate(surprises)) / np.sqrt(np.bincount(places))
    pairs = (divmod(key, size) for key in found[np.argsort(-scores, kind="stable")[:999]].tolist())
    return [pair for pair in pairs if pair[0] != pair[1]]


def _windows(bench: Bench) -> list[Ints]:
    """The cheapest units, and ever more with them. A long table gives its linked and dear ones."""
    pool, units = bench.pool, bench.roster.units
    if len(pool) > LARGEST_SCREEN:
        is_linked = [any(a.among or a.about for a in units[unit].abilities) for unit in pool]
        pool = pool[np.sort(np.argsort(is_linked, kind="stable")[-LARGEST_SCREEN:])]
    fewest = min(2 * bench.space.size, len(pool))
    ends = np.linspace(len(pool), fewest, min(len(pool) // fewest, MOST_SCREENS)).astype(int)
    return [pool[:end] for end in ends]


def _residuals(bench: Bench, bouts: Bouts) -> Floats:
    design, kinds = bench.design(bouts)
    gram = design.T @ design + np.eye(len(kinds))
    return np.asarray(bouts.leads - design @ np.linalg.solve(gram, design.T @ bouts.leads))


def bonus_groups(roster: Roster) -> dict[tuple[str, int], list[Ability]]:
    def condition(ability: Ability) -> tuple[str, int]:
        return ability.about, ability.needs

    return {
        key: list(own) for key, own in groupby(sorted(roster.bonuses, key=condition), condition)
    }


def bonuses(bench: Bench, fights: int) -> list[Bonus]:
    """Those that a legal lineup can have, strongest first."""
    conditions = list(bonus_groups(bench.roster))
    trials = min(fights // (2 * len(conditions) or 1), 5 * MOST_TRIALS)
    measured = (bonus_of(bench, *condition, trials) for condition in conditions)
    return sorted(filter(None, measured), key=lambda bonus: -bonus.strength.value)


def bonus_of(bench: Bench, tribe: str, needs: int, trials: int) -> Bonus | None:
    """In lineups of all prices that have it, against equally dear ones that lack it."""
    ours, theirs, windows = [], [], _windows(bench)
    for window in windows:
        kin = np.array([unit for unit in window if bench.roster.units[unit].is_of(tribe)], int)
        if len(members := np.repeat(kin, bench.space.copies)) >= needs:
            count = trials // len(windows) + 1
            own = draw(
                bench.space, window, count, bench.rng, picks(members, count, needs, bench.rng)
            )
            others = draw(bench.space, window, 2 * count, bench.rng)
            if len(own) and len(others := others[~have(bench.roster, others, tribe, needs)]):
                ours.append(own)
                theirs.append(bench.equals_for(own, others, bench.seeds(1, 1)[0]))
    if not ours:
        return None
    kept = [own for own in bench.roster.bonuses if (own.about, own.needs) != (tribe, needs)]
    without = bench.referee.of_roster(bench.roster.replace(bonuses=kept))
    sides = np.concatenate(ours), np.concatenate(theirs)
    leads = bench.leads(*sides, seeds := bench.seeds(len(sides[0]), 1))
    adds = Estimate.of(leads - bench.leads(*sides, seeds, without))
    return Bonus(tribe, needs, Estimate.of(leads), adds)


def have(roster: Roster, lineups: Sequence[Sequence[int]] | Ints, tribe: str, needs: int) -> Ints:
    is_kin = np.array([unit.is_of(tribe) for unit in roster.units])
    return np.asarray(is_kin[np.asarray(lineups, int)].sum(axis=1) >= needs)
