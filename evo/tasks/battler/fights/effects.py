"""Harm, deaths and abilities, in their order of resolution."""

from typing import Any

import numpy as np

from evo.game import compiled
from evo.tasks.battler.fights import board
from evo.tasks.battler.fights.board import EMPTY, Fight, note, occupied, place_of, unit_at
from evo.tasks.battler.fights.tables import FightTables
from evo.tasks.battler.rosters.units import WIDEST_BOARD, Effect, Target, Trigger

START, ATTACK, HURT, DEATH, FRIEND_DEATH, FRIEND_SUMMON, FRIEND_BUFF, FRIEND_ATTACKED = map(
    int, Trigger
)
SUMMON, BUFF, DAMAGE, GRANT = map(int, Effect)
SELF, IT, NEIGHBOURS, FRIENDS, ENEMIES = map(int, Target)
REBIRTH = len(Trigger)  # No ability has it, but it waits in the same queue.
_MOST = 1 << 30


@compiled
def _enqueue(fight: Fight, unit: int, trigger: int, other: int) -> None:
    if fight.queued == board.MAX_TRIGGERS:
        fight.endless = True
    else:
        entry = fight.queue[fight.queued]
        entry[0], entry[1], entry[2] = unit, trigger, other
        fight.queued += 1


@compiled
def alert(fight: Fight, unit: int, trigger: int, other: int) -> None:
    if fight.triggers[unit] >> trigger & 1:
        _enqueue(fight, unit, trigger, other)


@compiled
def alert_side(fight: Fight, side: int, trigger: int, other: int) -> None:
    if fight.listening[side] >> trigger & 1:
        listeners = 0
        for place in range(board.width_of(fight)):
            unit = unit_at(fight, side, place)
            listeners |= (fight.triggers[unit] >> trigger & (unit != other)) << place
        listeners &= occupied(fight, side)
        while listeners:
            _enqueue(fight, unit_at(fight, side, board.leftmost(listeners)), trigger, other)
            listeners &= listeners - 1


@compiled
def harm(
    fight: Fight, tables: FightTables, source: int, victim: int, amount: int, poison: int
) -> None:
    if amount <= 0:
        return
    if fight.keywords[victim] & board.SHIELD:
        fight.keywords[victim] ^= board.SHIELD
        note(fight, tables, board.SHIELDED, victim, source, 0, 0)
        return
    left = fight.health[victim] - amount
    fight.health[victim] = max(min(left, 0) if poison else left, -_MOST)
    fight.dying |= fight.health[victim] <= 0
    note(fight, tables, board.HARMED, victim, source, amount, fight.health[victim])
    alert(fight, victim, HURT, source)


@compiled
def resolve(fight: Fight, tables: FightTables) -> None:
    """Work through the queue. What these abilities trigger joins its end. Nobody leaves yet."""
    while fight.resolved < fight.queued and not fight.endless:
        entry = fight.queue[fight.resolved]
        unit, trigger, other = entry[0] & 255, entry[1], entry[2] & 255
        fight.resolved += 1
        kind = tables.kinds[fight.kind[unit]]
        if trigger == REBIRTH:
            _summon(fight, tables, unit, fight.kind[unit], True)
            continue
        for index in range(kind.first, kind.last):
            ability = tables.abilities[index]
            if ability.trigger == trigger and _applies(fight, tables, ability, unit, other):
                note(fight, tables, board.ACTS, unit, other, trigger, 0)
                _perform(fight, tables, ability, unit, other)


@compiled
def bury(fight: Fight, tables: FightTables, first_side: int) -> None:
    """Take the dead of both sides off together, and queue what follows."""
    fight.falls = fight.dying = 0
    for side in (first_side, 1 - first_side):
        dead = 0
        for place in range(board.width_of(fight)):
            dead |= (fight.health[unit_at(fight, side, place)] <= 0) << place
        while dead:
            place = board.leftmost(dead)
            unit = unit_at(fight, side, place)
            fight.grave[unit], fight.due[unit] = place, board.is_due(fight, side, place)
            fight.fallen[fight.falls], fight.heirs[unit] = unit, 0
            fight.falls += 1
            board.remove(fight, side, place)
            dead = (dead ^ 1 << place) >> 1
    for index in range(fight.falls):
        unit = fight.fallen[index] & 255
        note(fight, tables, board.DIES, unit, 0, 0, 0)
        alert(fight, unit, DEATH, unit)
        if fight.keywords[unit] & board.REBORN:
            _enqueue(fight, unit, REBIRTH, unit)
        alert_side(fight, fight.side[unit] & 1, FRIEND_DEATH, unit)


@compiled
def of_tribe(fight: Fight, tables: FightTables, side: int, tribes: int) -> int:
    """The places of the units that have health left and one of these tribes."""
    places = 0
    for place in range(board.width_of(fight)):  # It unrolls, and leaves no branch to mispredict.
        unit = unit_at(fight, side, place)
        belongs = (tribes == 0) | (tables.kinds[fight.kind[unit]].tribes & tribes != 0)
        places |= (belongs & (fight.health[unit] > 0)) << place
    return places & occupied(fight, side)


@compiled
def _applies(fight: Fight, tables: FightTables, ability: Any, unit: int, other: int) -> bool:
    if ability.needs:  # It counts the lineup as it came, whatever has been summoned or killed.
        members, side = 0, fight.side[unit] & 1
        for place in range(board.width_of(fight)):  # An empty one holds unit 0, of no tribe.
            kind = np.uint64(fight.kind[board.unit_in(fight.drafted_row, side, place)])
            members += tables.kinds[kind].tribes & ability.about != 0
        return bool(members >= ability.needs)
    return bool(not ability.about or tables.kinds[fight.kind[other]].tribes & ability.about)


@compiled
def _perform(fight: Fight, tables: FightTables, ability: Any, unit: int, other: int) -> None:
    if ability.effect == SUMMON:
        for _ in range(ability.picks):
            _summon(fight, tables, unit, ability.token, False)
        return
    side, places = _targets(fight, tables, ability, unit, other)
    picks = ability.picks or WIDEST_BOARD
    while places and picks:
        place = board.any_of(fight, places) if ability.picks else board.leftmost(places)
        places, picks = places ^ 1 << place, picks - 1
        target = unit_at(fight, side, place)
        if ability.effect == DAMAGE:
            harm(fight, tables, unit, target, ability.health, 0)
        elif ability.effect == BUFF:
            fight.attack[target] = min(max(fight.attack[target] + ability.attack, 0), _MOST)
            fight.health[target] = min(fight.health[target] + ability.health, _MOST)
            fight.dying |= fight.health[target] <= 0
            is_armed = fight.attack[target] > 0
            fight.armed[side] = fight.armed[side] & ~(1 << place) | is_armed << place
            note(
                fight,
                tables,
                board.BUFFED,
                target,
                unit,
                fight.attack[target],
                fight.health[target],
            )
            # A buff in answer to a buff would never end.
            if ability.trigger != FRIEND_BUFF and max(ability.attack, ability.health) > 0:
                alert_side(fight, side, FRIEND_BUFF, target)
        else:
            fight.keywords[target] |= ability.keyword
            fight.taunting[side] |= (ability.keyword & board.TAUNT) << place
            note(fight, tables, board.GRANTED, target, unit, ability.keyword, 0)


@compiled
def _targets(
    fight: Fight, tables: FightTables, ability: Any, unit: int, other: int
) -> tuple[int, int]:
    """A side, and places in its row. The dying are never among them, so no buff saves a unit."""
    subject = other if ability.target == IT else unit
    side, place = (fight.side[subject] ^ (ability.target == ENEMIES)) & 1, place_of(fight, subject)
    own = 0 if place == EMPTY else 1 << place
    if ability.target == NEIGHBOURS:
        places = own << 1 | own >> 1
        if place == EMPTY:
            places = 1 << fight.grave[unit] | 1 << fight.grave[unit] - fight.heirs[unit] >> 1
    elif ability.target == FRIENDS:
        places = ~own
    else:
        places = occupied(fight, side) if ability.target == ENEMIES else own
    return side, places & of_tribe(fight, tables, side, ability.among)


@compiled
def _summon(fight: Fight, tables: FightTables, source: int, kind: int, is_rebirth: bool) -> None:
    side, place = fight.side[source] & 1, place_of(fight, source)
    if fight.count[side] == fight.room:
        return
    if fight.units == fight.drafted + board.MAX_SUMMONS:
        fight.endless = True
        return
    if source < board.FIRST_UNIT:
        gap, is_due = fight.count[side], True
    elif place == EMPTY:
        gap, is_due = fight.grave[source], fight.due[source] != 0
    else:
        gap, is_due = place + 1, board.is_due(fight, side, place)
    unit = board.create(fight, tables, kind, side)
    if is_rebirth:
        fight.health[unit] = min(tables.scale, fight.health[unit])
        fight.keywords[unit] &= ~board.REBORN
    fight.heirs[source] += place == EMPTY
    board.insert(fight, side, gap, unit, is_due)
    for index in range(fight.falls):  # The gaps from here on move to the right.
        fallen = fight.fallen[index] & 255
        fight.grave[fallen] += (fight.side[fallen] == side) & (fight.grave[fallen] >= gap)
    note(fight, tables, board.ENTERS, unit, side, kind, fight.health[unit])
    note(fight, tables, board.PLACED, unit, side, gap, fight.keywords[unit])
    alert_side(fight, side, FRIEND_SUMMON, unit)
