"""What all rules share of a fight's course: its start, its strikes and its result."""

from typing import Any

from evo.game import below, compiled
from evo.tasks.battler.fights import board, effects
from evo.tasks.battler.fights.board import EMPTY, Fight, note, occupied, unit_at
from evo.tasks.battler.fights.tables import FightTables
from evo.tasks.battler.rosters.units import BOARD


@compiled
def begin(fight: Fight, tables: FightTables, first: Any, second: Any) -> int:
    """With two rows of kinds, which end at their first EMPTY. Returns the side that goes first."""
    _set_up(fight, tables, first, second)
    side = int(fight.count[1] > fight.count[0])
    if fight.count[0] == fight.count[1]:
        side = int(below(fight, 2)) & 1
    for holder in (side, 1 - side):
        effects.alert(fight, holder, effects.START, holder)
    for starter in (side, 1 - side):
        effects.alert_side(fight, starter, effects.START, 0)
    if fight.queued:
        settle(fight, tables, side)
    return side


@compiled
def goes_on(fight: Fight, strikes: int, most_strikes: int) -> bool:
    if not (fight.count[0] and fight.count[1] and fight.armed[0] | fight.armed[1]):
        return False
    if strikes >= most_strikes:
        fight.endless = True
    return not fight.endless


@compiled
def announce(fight: Fight, tables: FightTables, attacker: int, target: int) -> bool:
    """A strike whose hits are still to come. Returns whether anybody has acted on it."""
    note(fight, tables, board.STRIKES, attacker, target, 0, 0)
    queued_before = fight.queued
    effects.alert(fight, attacker, effects.ATTACK, target)
    effects.alert_side(fight, fight.side[target] & 1, effects.FRIEND_ATTACKED, target)
    if fight.queued == queued_before:
        return False
    effects.resolve(fight, tables)
    return True


@compiled
def _set_up(fight: Fight, tables: FightTables, first: Any, second: Any) -> None:
    fight.units = fight.dying = fight.falls = fight.queued = fight.resolved = 0
    fight.logged = fight.endless = 0
    for side in range(2):
        fight.listening[side] = 0
        board.create(fight, tables, len(tables.kinds) - 1, side)
    for side in range(2):
        row = rest = count = armed = taunting = 0
        for place in range(board.width_of(fight)):
            kind = second[place] if side else first[place]
            if kind == EMPTY:
                break
            unit = board.create(fight, tables, kind, side)
            if place < 8:
                row |= unit << 8 * place
            else:
                rest |= unit << 8 * (place - 8)
            count += 1
            armed |= (fight.attack[unit] > 0) << place
            taunting |= (fight.keywords[unit] & board.TAUNT) << place
            note(fight, tables, board.ENTERS, unit, side, kind, fight.health[unit])
        fight.row[side, -1] = fight.drafted_row[side, -1] = rest
        fight.row[side, 0] = fight.drafted_row[side, 0] = row
        fight.count[side], fight.last_attacker[side] = count, EMPTY
        fight.waiting[side], fight.armed[side] = occupied(fight, side), armed
        fight.taunting[side] = taunting
    fight.drafted, fight.room = fight.units, max(fight.count[0], fight.count[1], BOARD)


@compiled
def hit(fight: Fight, tables: FightTables, hitter: int, victim: int) -> None:
    poison = fight.keywords[hitter] & board.POISON
    effects.harm(fight, tables, hitter, victim, fight.attack[hitter], poison)


@compiled
def remove_if_dead(fight: Fight, tables: FightTables, side: int, place: int) -> None:
    unit = unit_at(fight, side, place)
    if fight.health[unit] <= 0:
        note(fight, tables, board.DIES, unit, 0, 0, 0)
        board.remove(fight, side, place)


@compiled
def settle(fight: Fight, tables: FightTables, first_side: int) -> None:
    while True:
        effects.resolve(fight, tables)
        if fight.endless or not fight.dying:
            return
        effects.bury(fight, tables, first_side)


@compiled
def margin(fight: Fight, tables: FightTables) -> int:
    """The sum of the winner's remaining levels, or 1 if that is 0; below 0 if the second wins."""
    if fight.endless or (fight.count[0] > 0) == (fight.count[1] > 0):
        return 0
    winner, levels = int(fight.count[1] > 0), 0
    for place in range(fight.count[winner]):
        levels += tables.kinds[fight.kind[unit_at(fight, winner, place)]].level
    return max(levels, 1) * (1 - 2 * winner)
