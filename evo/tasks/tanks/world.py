"""The units, the map and the state of Tank General. Lengths are in steps, and times in ticks."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from evo.game import State, below, compiled, compiled_apart

type Army = Any

SCOUT, LIGHT, HEAVY, ARTILLERY, GUARD = range(5)
UNITS = {
    # cost, health, speed, sight, range, firepower
    "scout": (10, 30, 14, 176, 48, 1),
    "light tank": (20, 86, 10, 112, 64, 3),
    "heavy tank": (40, 240, 7, 96, 80, 6),
    "artillery": (40, 70, 6, 80, 144, 7),
    "guard": (25, 160, 4, 112, 96, 5),
}
COST, HEALTH, SPEED, SIGHT, RANGE, FIREPOWER = np.array(list(UNITS.values()), np.int32).T.copy()
FIRST_UNITS = (SCOUT, LIGHT, LIGHT)
MOST_UNITS, MOST_GUARDS = 20, 4
SLOTS = 32  # A whole number of vectors. Empty ones lie `FAR` off the map.
FAR = 5000

CELL, CELLS = 64, 16
SIDE = CELL * CELLS
FACTORIES, FORESTS = 6, 9
BASE_HEALTH, BASE_SIGHT, BASE_RANGE, BASE_FIREPOWER = 1200, 176, 112, 4
BASES_APART, SITES_APART = 9 * CELL, 3 * CELL
NOBODY, UNKNOWN = -1, -2  # in place of a factory's owner
FIRST_POINTS = 40

_UNIT_FIELDS = ("x", "y", "goal_x", "goal_y", "kind", "health", "sight", "harm", "is_seen")
_AIM_FIELDS = ("target", "target_x", "target_y", "is_firing")
_COUNTS = (
    "count",
    "points",
    "base_x",
    "base_y",
    "base_health",
    "order",
    "march",
    "forming",
    "alarm",
)
_MEMORIES = ("knows_base", "most_factories")
ARMY = np.dtype(
    [(name, np.int32, (SLOTS,)) for name in (*_UNIT_FIELDS, *_AIM_FIELDS)]
    + [(name, np.int32, ()) for name in (*_COUNTS, *_MEMORIES)]
    + [
        ("owners", np.int32, (FACTORIES,)),  # as last seen
        ("most_seen", np.int32, (len(UNITS),)),  # enemies of each kind at one time
        ("visible", np.uint16, (CELLS,)),  # a bit for each cell of a row
        ("explored", np.uint16, (CELLS,)),
    ],
    align=True,
)
FIELDS: dict[str, DTypeLike] = {
    "armies": (ARMY, (2,)),
    "forest": (np.uint16, (CELLS,)),
    **dict.fromkeys(("factory_x", "factory_y", "owners"), (np.int32, (FACTORIES,))),
    **dict.fromkeys(("seat", "decision", "rounds"), np.int32),
}


@compiled
def squared(x: int, y: int) -> int:
    return int(x * x + y * y)


@compiled
def is_marked(cells: Any, x: int, y: int) -> bool:
    return bool(cells[y >> 6] >> (x >> 6) & 1)


@compiled_apart
def mark(cells: Any, x: int, y: int, radius: int) -> None:
    """The cells whose middle lies within the circle."""
    for row in range(max((y - radius) >> 6, 0), min((y + radius) >> 6, CELLS - 1) + 1):
        room = radius * radius - squared(middle(row) - y, 0)
        if room >= 0:
            reach = int(np.sqrt(np.float32(room)))
            first = max((x - reach + CELL // 2 - 1) >> 6, 0)
            last = min((x + reach - CELL // 2) >> 6, CELLS - 1)
            cells[row] |= max((1 << (last + 1)) - (1 << first), 0)


@compiled
def middle(cell: int) -> int:
    return int(cell * CELL + CELL // 2)


@compiled
def random_site(state: State) -> tuple[int, int]:
    return middle(1 + int(below(state, CELLS - 2))), middle(1 + int(below(state, CELLS - 2)))


@compiled_apart
def lay_out(state: State) -> None:
    """The sides are drawn alike, so the map favours neither on average."""
    blue, red = state.armies[0], state.armies[1]
    while squared(blue.base_x - red.base_x, blue.base_y - red.base_y) < BASES_APART**2:
        for army in state.armies:
            army.base_x, army.base_y = random_site(state)
    placed = 0
    while placed < FACTORIES:
        x, y = random_site(state)
        nearest = SIDE * SIDE
        for army in state.armies:
            nearest = min(nearest, squared(army.base_x - x, army.base_y - y))
        for other in range(placed):
            nearest = min(nearest, squared(state.factory_x[other] - x, state.factory_y[other] - y))
        state.factory_x[placed], state.factory_y[placed], state.owners[placed] = x, y, NOBODY
        placed += nearest >= SITES_APART**2
    for _ in range(FORESTS):
        x, y = random_site(state)
        mark(state.forest, x, y, CELL + int(below(state, CELL)))
    for army in state.armies:
        army.base_health, army.points, army.alarm = BASE_HEALTH, FIRST_POINTS, NOBODY
        army.x[:], army.y[:], army.owners[:] = FAR, FAR, UNKNOWN
        for kind in FIRST_UNITS:
            enlist(army, kind)


@compiled_apart
def enlist(army: Army, kind: int) -> None:
    unit = army.count
    army.count += 1
    army.x[unit], army.y[unit] = army.base_x, army.base_y
    army.kind[unit], army.health[unit], army.sight[unit] = kind, HEALTH[kind], SIGHT[kind]
    army.is_seen[unit] = army.is_firing[unit] = False
    send(army, unit, army.base_x, army.base_y)


@compiled
def send(army: Army, unit: int, x: int, y: int) -> None:
    """Each unit has its own place around a goal, on a sunflower spiral."""
    army.goal_x[unit] = min(max(x + _PLACES[unit, 0], 0), SIDE - 1)
    army.goal_y[unit] = min(max(y + _PLACES[unit, 1], 0), SIDE - 1)


_TURNS = np.arange(1, MOST_UNITS + 1)
_PLACES = np.rint(
    (12 * np.sqrt(_TURNS + 2) * [np.cos(2.4 * _TURNS), np.sin(2.4 * _TURNS)]).T
).astype(np.int32, order="C")
