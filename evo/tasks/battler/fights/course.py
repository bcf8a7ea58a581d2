"""One fight, from the first turn to the result."""

from typing import Any

from evo.game import below, compiled, compiled_apart
from evo.tasks.battler.fights import board, effects
from evo.tasks.battler.fights.board import EMPTY, Fight, note, occupied, unit_at
from evo.tasks.battler.fights.tables import FightTables
from evo.tasks.battler.rosters.units import BOARD


@compiled_apart
def play(fight: Fight, tables: FightTables, first: Any, second: Any) -> int:
    """Fight two rows of kinds, which end at their first EMPTY, and return the first one's margin.

    The margin is the sum of the winner's remaining levels, or 1 if that is 0; a tie gives 0.
    """
    _set_up(fight, tables, first, second)
    side = int(fight.count[1] > fight.count[0])
    if fight.count[0] == fight.count[1]:
        side = int(below(fight, 2)) & 1
    for holder in (side, 1 - side):
        effects.alert(fight, holder, effects.START, holder)
    for starter in (side, 1 - side):
        effects.alert_side(fight, starter, effects.START, 0)
    if fight.queued:
        _settle(fight, tables, side)
    strikes = 0
    while fight.count[0] and fight.count[1] and fight.armed[0] | fight.armed[1]:
        fight.endless |= strikes >= board.MAX_STRIKES
        if fight.endless:
            return 0
        if fight.armed[side]:
            strikes += _take_turn(fight, tables, side)
        side ^= 1
    return 0 if fight.endless else _margin(fight, tables)


@compiled
def _set_up(fight: Fight, tables: FightTables, first: Any, second: Any) -> None:
    fight.units = fight.dying = fight.falls = fight.queued = fight.resolved = 0
    fight.logged = fight.endless = 0
    for side in range(2):
        fight.listening[side] = 0
        board.create(fight, tables, len(tables.kinds) - 1, side)
    for side in range(2):
        row = count = armed = taunting = 0
        for place in range(BOARD):
            kind = second[place] if side else first[place]
            if kind == EMPTY:
                break
            unit = board.create(fight, tables, kind, side)
            row, count = row | unit << 8 * place, count + 1
            armed |= (fight.attack[unit] > 0) << place
            taunting |= (fight.keywords[unit] & board.TAUNT) << place
            note(fight, tables, board.ENTERS, unit, side, kind, fight.health[unit])
        fight.row[side], fight.count[side], fight.last_attacker[side] = row, count, EMPTY
        fight.waiting[side], fight.armed[side] = occupied(fight, side), armed
        fight.taunting[side], fight.drafted_row[side] = taunting, row
    fight.drafted = fight.units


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
    note(fight, tables, board.STRIKES, attacker, target, 0, 0)
    queued_before = fight.queued
    if fight.triggers[attacker] >> effects.ATTACK & 1:
        effects.alert(fight, attacker, effects.ATTACK, target)
        effects.resolve(fight, tables)
        aim = board.place_of(fight, target)
    _hit(fight, tables, attacker, target)
    _hit(fight, tables, target, attacker)
    keywords = fight.keywords[attacker] | fight.keywords[target]
    if fight.keywords[attacker] & board.CLEAVE:
        for beside in (aim - 1, aim + 1):
            if 0 <= beside < fight.count[enemy]:
                _hit(fight, tables, attacker, unit_at(fight, enemy, beside))
    is_noticed = (fight.triggers[attacker] | fight.triggers[target]) >> effects.DEATH & 1
    is_noticed |= (fight.listening[0] | fight.listening[1]) >> effects.FRIEND_DEATH & 1
    if keywords & (board.CLEAVE | board.REBORN) or is_noticed or fight.queued > queued_before:
        _settle(fight, tables, side)
    else:  # Only these two can have died, and nothing follows from it.
        _remove_if_dead(fight, tables, side, place)
        _remove_if_dead(fight, tables, enemy, aim)
        fight.dying = 0


@compiled
def _hit(fight: Fight, tables: FightTables, hitter: int, victim: int) -> None:
    poison = fight.keywords[hitter] & board.POISON
    effects.harm(fight, tables, hitter, victim, fight.attack[hitter], poison)


@compiled
def _remove_if_dead(fight: Fight, tables: FightTables, side: int, place: int) -> None:
    unit = unit_at(fight, side, place)
    if fight.health[unit] <= 0:
        note(fight, tables, board.DIES, unit, 0, 0, 0)
        board.remove(fight, side, place)


@compiled
def _settle(fight: Fight, tables: FightTables, first_side: int) -> None:
    while True:
        effects.resolve(fight, tables)
        if fight.endless or not fight.dying:
            return
        effects.bury(fight, tables, first_side)


@compiled
def _margin(fight: Fight, tables: FightTables) -> int:
    if (fight.count[0] > 0) == (fight.count[1] > 0):
        return 0
    winner, levels = int(fight.count[1] > 0), 0
    for place in range(fight.count[winner]):
        levels += tables.kinds[fight.kind[unit_at(fight, winner, place)]].level
    return max(levels, 1) * (1 - 2 * winner)
