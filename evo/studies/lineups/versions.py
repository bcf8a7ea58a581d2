"""What a patch did: one table's balance beside that of the table before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from evo.studies.lineups.balance import Balance
from evo.studies.lineups.combinations import MOST_TRIALS, combo_of
from evo.studies.lineups.estimates import Estimate
from evo.studies.lineups.ranking import FIXED_FIELD_SHARE, scores_against
from evo.tasks.battler.rosters.units import Roster, name_key

TOP_LINEUPS, TOP_COMBOS = 5, 10


class Shift(NamedTuple):
    """Of a unit, pair, bonus or lineup. A side is None where its table lacks it."""

    name: str
    old: Estimate | None
    new: Estimate | None
    is_edited: bool = False

    @property
    def change(self) -> Estimate | None:
        return self.new.less(self.old) if self.old and self.new else None

    def is_out(self, limit: float) -> bool:
        """Clearly beyond the limit, and clearly further out than it was."""
        if self.new is None or self.new.distance.low <= limit:
            return False
        return self.old is None or self.new.distance.less(self.old.distance).low > 0


@dataclass(frozen=True)
class Shifts:
    units: list[Shift]
    """The largest first."""
    combinations: list[Shift]
    lineups: list[Shift]
    """Their win rates against the metagame of each table."""

    def beyond(self, limit: float) -> list[Shift]:
        # A pair that is worse than its parts harms no game.
        strong = [own for own in self.combinations if own.new and own.new.value > 0]
        return [shift for shift in (*strong, *self.units) if shift.is_out(limit)]


def shifts_between(old: Balance | None, new: Balance) -> Shifts:
    """Without an `old` table, everything is new."""
    units = sorted(_units(old, new), key=lambda own: -abs(own.change.value) if own.change else -1)
    return Shifts(units, list(_combinations(old, new)), list(_lineups(old, new)) if old else [])


def _indices(roster: Roster) -> dict[str, int]:
    return {name_key(roster.units[unit].name): unit for unit in roster.draftable}


def _units(old: Balance | None, new: Balance) -> Iterator[Shift]:
    sides = [
        {
            name_key(own.roster.units[v.unit].name): (own.roster.units[v.unit], v.strength)
            for v in own.verdicts
        }
        for own in (old, new)
        if own
    ]
    for key, (unit, _) in (sides[0] | sides[-1]).items():
        before, after = (
            side.get(key, (None, None)) for side in (sides[0] if old else {}, sides[-1])
        )
        yield Shift(
            unit.name, before[1], after[1], bool(before[0] and after[0]) and before[0] != after[0]
        )


def _combinations(old: Balance | None, new: Balance) -> Iterator[Shift]:
    sides = [own for own in (new, old) if own]
    pairs = {
        tuple(sorted(own.roster.names(combo.units))): None
        for own in sides
        for combo in own.combos[:TOP_COMBOS]
    }
    for names in pairs:
        yield Shift(" with ".join(names), _excess(old, names), _excess(new, names))
    before, after = ({b.name: b.excess for b in own.bonuses} if own else {} for own in (old, new))
    for name in before | after:
        yield Shift(f"The bonus for {name}", before.get(name), after.get(name))


def _excess(balance: Balance | None, names: tuple[str, ...]) -> Estimate | None:
    if balance is None:
        return None
    indices, bench = _indices(balance.roster), balance.ratings.bench
    first, second = (indices.get(name_key(name), -1) for name in names)
    known = [combo for combo in balance.combos if {*combo.units} == {first, second}]
    if not known and first in bench.pool and second in bench.pool:
        trials = min(balance.miner.fights(0.01, 10), MOST_TRIALS)
        known = list(filter(None, [combo_of(bench, (first, second), trials)]))
    return known[0].excess if known else None


def _lineups(old: Balance, new: Balance) -> Iterator[Shift]:
    tops = {
        tuple(own.roster.names(lineup)): None
        for own in (old, new)
        for lineup in own.rankings[None].mixture.played[:TOP_LINEUPS]
    }
    for names in tops:
        yield Shift(", ".join(names), _win_rate(old, names), _win_rate(new, names))


def _win_rate(balance: Balance, names: tuple[str, ...]) -> Estimate | None:
    indices, space = _indices(balance.roster), balance.miner.spaces[None]
    lineup = tuple(indices.get(name_key(name), -1) for name in names)
    if not (set(lineup) <= set(space.pool) and space.is_valid(lineup)):
        return None
    mixture = balance.miner.plan.opponents or balance.rankings[None].mixture
    return Estimate.of(scores_against(balance.miner, [lineup], mixture, FIXED_FIELD_SHARE)[0])
