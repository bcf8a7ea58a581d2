"""The state of a fight: its units, and the two rows that they stand in.

A unit keeps its number for the whole fight. A row is one integer with a byte for each place, or two
on a wide board, and a set of places has a bit for each, so that gaps close without a loop.
"""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from evo.game import below, compiled
from evo.tasks.battler.fights.tables import FightTables
from evo.tasks.battler.rosters.units import BOARD, WIDEST_BOARD, Keyword

type Fight = Any
"""A record of a `fight_type`."""

MAX_STRIKES, MAX_SUMMONS, MAX_TRIGGERS = 1000, 100, 500
FIRST_UNIT = 2  # Units 0 and 1 stand off the board, and hold each side's tribe bonuses.
EMPTY = -1

ENTERS, STRIKES, HARMED, SHIELDED, DIES, ACTS, BUFFED, GRANTED, PLACED = range(9)
TAUNT, SHIELD, POISON, WINDFURY, CLEAVE, REBORN = map(int, Keyword)


def fight_type(places: int) -> np.dtype[np.void]:
    """The code that fights is compiled for each, with its loops unrolled to that many places."""
    pool = FIRST_UNIT + 2 * places + MAX_SUMMONS
    fields: dict[str, DTypeLike] = {
        **dict.fromkeys(("seed", "draws"), np.uint32),
        # For each side:
        **dict.fromkeys(("row", "drafted_row"), (np.int64, (2, places // 8 + 1))),
        **dict.fromkeys(("count", "last_attacker"), (np.int64, (2,))),
        **dict.fromkeys(("waiting", "armed", "taunting"), (np.int64, (2,))),  # sets of places
        "listening": (np.int64, (2,)),  # the triggers that any of its units has had
        # For each unit:
        **dict.fromkeys(
            ("kind", "side", "attack", "health", "keywords", "triggers"), (np.int32, (pool,))
        ),
        "grave": (np.int32, (pool,)),  # the gap where a dead unit stood
        "heirs": (np.int32, (pool,)),  # the units that it has summoned into that gap
        "due": (np.int32, (pool,)),  # whether a dead unit's turn was still to come
        # The units that have just left the board, and the triggers that wait to be resolved:
        "fallen": (np.int32, (2 * places,)),
        "queue": (np.int32, (MAX_TRIGGERS, 3)),
        **dict.fromkeys(("units", "drafted", "room", "dying", "falls"), np.int64),
        **dict.fromkeys(("queued", "resolved", "logged", "endless"), np.int64),
    }
    return np.dtype(list(fields.items()), align=True)


FIGHT = fight_type(BOARD)

_ALL = (1 << WIDEST_BOARD) - 1
_BITS = np.arange(_ALL + 1)[:, None] >> np.arange(16) & 1
_SIZES = _BITS.sum(axis=1).astype(np.uint8)
_MEMBERS = np.argsort(-_BITS, axis=1, kind="stable").astype(np.uint8)


@compiled
def width_of(fight: Fight) -> int:
    return len(fight.fallen) // 2


@compiled
def size_of(places: int) -> int:
    return int(_SIZES[places & _ALL])


@compiled
def leftmost(places: int) -> int:
    return int(_MEMBERS[places & _ALL, 0])


@compiled
def any_of(fight: Fight, places: int) -> int:
    return int(_MEMBERS[places & _ALL, below(fight, size_of(places)) & 15])


@compiled
def occupied(fight: Fight, side: int) -> int:
    return int((1 << fight.count[side]) - 1)


@compiled
def unit_at(fight: Fight, side: int, place: int) -> int:
    return unit_in(fight.row, side, place)


@compiled
def unit_in(rows: Any, side: int, place: int) -> int:
    if rows.shape[1] == 1:
        return int(rows[side, 0] >> 8 * place & 255)
    return int(rows[side, place >> 3 & 1] >> 8 * (place & 7) & 255)


@compiled
def place_of(fight: Fight, unit: int) -> int:
    side, found = fight.side[unit] & 1, EMPTY
    for place in range(width_of(fight)):  # An empty place holds 0, which is no unit on the board.
        found = place if unit_at(fight, side, place) == unit >= FIRST_UNIT else found
    return found


@compiled
def note(
    fight: Fight, tables: FightTables, event: int, unit: int, other: int, x: int, y: int
) -> None:
    if fight.logged < len(tables.log):
        line = tables.log[fight.logged]
        line[0], line[1], line[2], line[3], line[4] = event, unit, other, x, y
        fight.logged += 1


@compiled
def create(fight: Fight, tables: FightTables, kind: int, side: int) -> int:
    unit, stats = fight.units & 255, tables.kinds[np.uint64(kind)]
    fight.units += 1
    fight.kind[unit], fight.side[unit] = kind, side
    fight.attack[unit], fight.health[unit] = stats.attack, stats.health
    fight.keywords[unit], fight.triggers[unit] = stats.keywords, stats.triggers
    fight.listening[side] |= stats.triggers
    return int(unit)


@compiled
def _widened(packed: int, at: int, width: int, value: int) -> int:
    left = (1 << at * width) - 1
    return packed & left | (packed & ~left) << width | value << at * width


@compiled
def _narrowed(packed: int, at: int, width: int) -> int:
    left = (1 << at * width) - 1
    return packed & left | packed >> width & ~left


@compiled
def insert(fight: Fight, side: int, place: int, unit: int, waiting: bool) -> None:
    row = fight.row[side]
    if len(row) > 1:
        row[-1] = _widened(row[-1], max(place - 8, 0), 8, unit if place >= 8 else row[0] >> 56)
    if len(row) == 1 or place < 8:
        row[0] = _widened(row[0], place, 8, unit)
    fight.waiting[side] = _widened(fight.waiting[side], place, 1, int(waiting))
    fight.armed[side] = _widened(fight.armed[side], place, 1, int(fight.attack[unit] > 0))
    fight.taunting[side] = _widened(fight.taunting[side], place, 1, fight.keywords[unit] & TAUNT)
    fight.count[side] += 1


@compiled
def remove(fight: Fight, side: int, place: int) -> None:
    row = fight.row[side]
    if len(row) == 1 or place < 8:
        row[0] = _narrowed(row[0], place, 8) | ((row[-1] & 255) << 56 if len(row) > 1 else 0)
    if len(row) > 1:
        row[-1] = _narrowed(row[-1], max(place - 8, 0), 8)
    fight.waiting[side] = _narrowed(fight.waiting[side], place, 1)
    fight.armed[side] = _narrowed(fight.armed[side], place, 1)
    fight.taunting[side] = _narrowed(fight.taunting[side], place, 1)
    fight.count[side] -= 1


@compiled
def is_due(fight: Fight, side: int, place: int) -> bool:
    """Whether a unit that comes from this one still attacks in this pass."""
    just_attacked = unit_at(fight, side, place) == fight.last_attacker[side]
    return bool(fight.waiting[side] >> place & 1 | just_attacked)
