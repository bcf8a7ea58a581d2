"""The rules `random`: the sides take turns, and a unit trades blows with a random enemy."""

from typing import Any

from evo.game import compiled, compiled_apart
from evo.tasks.battler.fights import board, effects, steps
from evo.tasks.battler.fights.board import Fight, occupied, unit_at
from evo.tasks.battler.fights.tables import FightTables


@compiled_apart
def play(fight: Fight, tables: FightTables, first: Any, second: Any) -> int:
    """The first one's margin."""
    side, strikes = steps.begin(fight, tables, first, second), 0
    while steps.goes_on(fight, strikes, board.MAX_STRIKES):
        if fight.armed[side]:
            strikes += _take_turn(fight, tables, side)
        side ^= 1
    return steps.margin(fight, tables)


@compiled
def _take_turn(fight: Fight, tables: FightTables, side: int) -> int:
    """Returns the number of strikes."""
    waiting = fight.waiting[side]
    waiting = waiting if waiting & fight.armed[side] else occupied(fight, side)
    place = board.leftmost(waiting & fight.armed[side])
    fight.waiting[side] = waiting & -2 << place
    attacker = fight.last_attacker[side] = unit_at(fight, side, place)
    strikes = 0
    while True:
        _strike(fight, tables, side, place)
        strikes += 1
        goes_on = strikes == 1 and fight.keywords[attacker] & board.WINDFURY
        if not (goes_on and fight.health[attacker] > 0 and fight.count[1 - side]):
            return strikes
        place = board.place_of(fight, attacker)


@compiled
def _strike(fight: Fight, tables: FightTables, side: int, place: int) -> None:
    enemy = side ^ 1
    aim = board.any_of(fight, fight.taunting[enemy] or occupied(fight, enemy))
    attacker, target = unit_at(fight, side, place), unit_at(fight, enemy, aim)
    queued_before = fight.queued
    if steps.announce(fight, tables, attacker, target):
        aim = board.place_of(fight, target)
    steps.hit(fight, tables, attacker, target)
    steps.hit(fight, tables, target, attacker)
    keywords = fight.keywords[attacker] | fight.keywords[target]
    if fight.keywords[attacker] & board.CLEAVE:
        for beside in (aim - 1, aim + 1):
            if 0 <= beside < fight.count[enemy]:
                steps.hit(fight, tables, attacker, unit_at(fight, enemy, beside))
    is_noticed = (fight.triggers[attacker] | fight.triggers[target]) >> effects.DEATH & 1
    is_noticed |= (fight.listening[0] | fight.listening[1]) >> effects.FRIEND_DEATH & 1
    if keywords & (board.CLEAVE | board.REBORN) or is_noticed or fight.queued > queued_before:
        steps.settle(fight, tables, side)
    else:  # Only these two can have died, and nothing follows from it.
        steps.remove_if_dead(fight, tables, side, place)
        steps.remove_if_dead(fight, tables, enemy, aim)
        fight.dying = 0
