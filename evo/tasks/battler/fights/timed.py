"""The rules `timed`: units strike at their own speeds, with no blow in return, against armor."""

from typing import Any

import numpy as np

from evo.game import compiled, compiled_apart, stack
from evo.tasks.battler.fights import board, effects, steps
from evo.tasks.battler.fights.board import Fight, occupied, unit_at
from evo.tasks.battler.fights.tables import FightTables

MAX_STRIKES = 10_000
INSTANT = 1e-7  # seconds; three thirds do not add up to 1 exactly
_UNITS = 128


@compiled_apart
def play(fight: Fight, tables: FightTables, first: Any, second: Any) -> int:
    """The first one's margin."""
    leader, strikes = steps.begin(fight, tables, first, second), 0
    times = stack(_UNITS, np.float64)  # of each unit's next strike; an empty place holds unit 0
    times[0], now, known = np.inf, 0.0, board.FIRST_UNIT
    while steps.goes_on(fight, strikes, MAX_STRIKES):
        known = _enter(fight, tables, times, known, now)
        now = _soonest(fight, times)
        if now == np.inf:
            break
        for turn in range(2):
            side = leader ^ turn
            due = 0
            for place in range(board.width_of(fight)):
                due |= (times[unit_at(fight, side, place) & _UNITS - 1] <= now + INSTANT) << place
            row, rest = fight.row[side, 0], fight.row[side, -1]  # A summon may shift the places.
            while due:
                place, due = board.leftmost(due), due & due - 1
                unit = (row if place < 8 else rest) >> 8 * (place & 7) & _UNITS - 1
                times[unit] += tables.kinds[np.uint64(fight.kind[unit])].interval
                for _ in range(2 if fight.keywords[unit] & board.WINDFURY else 1):
                    _strike(fight, tables, unit, side ^ 1)
                strikes += 1
            known = _enter(fight, tables, times, known, now)
        if fight.dying or fight.resolved < fight.queued:
            steps.settle(fight, tables, leader)
    return steps.margin(fight, tables)


@compiled
def _enter(fight: Fight, tables: FightTables, times: Any, known: int, now: float) -> int:
    """Start the clocks of the units from `known` on, and return how many there are."""
    for unit in range(known, fight.units):
        times[unit] = now + tables.kinds[np.uint64(fight.kind[unit])].interval
    return int(fight.units)


@compiled
def _soonest(fight: Fight, times: Any) -> float:
    ours = theirs = np.inf
    for place in range(board.width_of(fight)):
        first, second = times[unit_at(fight, 0, place)], times[unit_at(fight, 1, place)]
        ours, theirs = first if first < ours else ours, second if second < theirs else theirs
    return float(min(ours, theirs))


@compiled
def _strike(fight: Fight, tables: FightTables, attacker: int, enemy: int) -> None:
    living = effects.of_tribe(fight, tables, enemy, 0) if fight.dying else occupied(fight, enemy)
    if not (living and fight.attack[attacker] > 0):
        return
    aim = board.any_of(fight, fight.taunting[enemy] & living or living)
    target = unit_at(fight, enemy, aim)
    if steps.announce(fight, tables, attacker, target):
        aim = board.place_of(fight, target)
    _hit(fight, tables, attacker, target)
    if fight.keywords[attacker] & board.CLEAVE:
        for beside in (aim - 1, aim + 1):
            if 0 <= beside < fight.count[enemy]:
                _hit(fight, tables, attacker, unit_at(fight, enemy, beside))


@compiled
def _hit(fight: Fight, tables: FightTables, hitter: int, victim: int) -> None:
    kind = tables.kinds[np.uint64(fight.kind[victim])]
    amount = int((fight.attack[hitter] - kind.armor) * kind.exposure + 0.5)
    effects.harm(fight, tables, hitter, victim, amount, fight.keywords[hitter] & board.POISON)
