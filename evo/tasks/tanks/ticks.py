"""What the units do on their own. Both armies aim before either moves or is hit."""

import numpy as np
from numpy import int32 as i32

from evo.game import State, compiled, compiled_apart
from evo.tasks.tanks.orders import is_in_field_army
from evo.tasks.tanks.world import (
    BASE_FIREPOWER,
    BASE_HEALTH,
    BASE_RANGE,
    BASE_SIGHT,
    COST,
    FAR,
    FIREPOWER,
    RANGE,
    SCOUT,
    SIDE,
    SLOTS,
    SPEED,
    Army,
    is_marked,
    squared,
)

PURSUIT = 160  # A unit turns on a seen enemy this near.
SCOUTS_DISTANCE = 128
AT_UNIT, AT_BASE = 1, 2


@compiled_apart
def tick(state: State) -> None:
    for seat in range(2):
        look(state.armies[seat], state.armies[1 - seat])
    for seat in range(2):
        _fire_from_base(state.armies[seat], state.armies[1 - seat])
    for seat in range(2):
        _act(state, seat)
    for seat in range(2):
        _bury(state, seat)


@compiled_apart
def look(army: Army, enemy: Army) -> None:
    """Find each unit's nearest enemy, and whether the enemy sees the unit."""
    for unit in range(army.count):
        x, y, nearest, margin = army.x[unit], army.y[unit], i32(2**31 - 1), i32(-1)
        for other in range(SLOTS):  # The casts keep this loop in narrow vectors.
            across, down = i32(enemy.x[other] - x), i32(enemy.y[other] - y)
            distance = i32(across * across + down * down)
            nearest = min(nearest, i32(distance * SLOTS + other))
            margin = max(margin, i32(enemy.sight[other] * enemy.sight[other] - distance))
        target = nearest % SLOTS
        army.target[unit] = target
        army.target_x[unit], army.target_y[unit] = enemy.x[target], enemy.y[target]
        from_base = squared(enemy.base_x - x, enemy.base_y - y)
        army.is_seen[unit] = (margin >= 0) | (from_base <= BASE_SIGHT**2)


@compiled
def _fire_from_base(army: Army, enemy: Army) -> None:
    for unit in range(enemy.count):
        if squared(enemy.x[unit] - army.base_x, enemy.y[unit] - army.base_y) <= BASE_RANGE**2:
            enemy.harm[unit] += BASE_FIREPOWER
            return


@compiled
def _act(state: State, seat: int) -> None:
    army, enemy = state.armies[seat], state.armies[1 - seat]
    for unit in range(army.count):
        kind, x, y, target = army.kind[unit], army.x[unit], army.y[unit], army.target[unit]
        across, down = army.target_x[unit] - x, army.target_y[unit] - y
        distance = squared(across, down) if enemy.is_seen[target] else FAR**2
        to_base = squared(enemy.base_x - x, enemy.base_y - y) if army.knows_base else FAR**2
        army.is_firing[unit] = False
        if kind == SCOUT and RANGE[kind] ** 2 < distance < SCOUTS_DISTANCE**2:
            _move(state, army, unit, -across, -down)
        elif distance <= RANGE[kind] ** 2:
            army.is_firing[unit] = AT_UNIT
            enemy.harm[target] += FIREPOWER[kind]
        elif to_base <= RANGE[kind] ** 2:
            army.is_firing[unit] = AT_BASE
            harm = min(FIREPOWER[kind], enemy.base_health)
            enemy.base_health -= harm
            state.siege[seat] += harm / BASE_HEALTH
            state.besieged[1 - seat] += harm / BASE_HEALTH
        elif distance <= PURSUIT**2 and is_in_field_army(kind):
            _move(state, army, unit, across, down)
        elif not (army.forming and is_in_field_army(kind)):
            _move(state, army, unit, army.goal_x[unit] - x, army.goal_y[unit] - y)


@compiled
def _move(state: State, army: Army, unit: int, across: int, down: int) -> None:
    if across or down:
        x, y = army.x[unit], army.y[unit]
        speed = np.float32(SPEED[army.kind[unit]] * (0.6 if is_marked(state.forest, x, y) else 1))
        share = min(speed / np.sqrt(np.float32(squared(across, down))), np.float32(1))
        army.x[unit] = min(max(x + i32(np.rint(share * np.float32(across))), 0), SIDE - 1)
        army.y[unit] = min(max(y + i32(np.rint(share * np.float32(down))), 0), SIDE - 1)


@compiled
def _bury(state: State, seat: int) -> None:
    """The last unit takes the slot of a destroyed one."""
    army = state.armies[seat]
    for unit in range(army.count - 1, -1, -1):
        army.health[unit] -= army.harm[unit]
        army.harm[unit] = 0
        if army.health[unit] <= 0:
            state.destroyed[1 - seat] += COST[army.kind[unit]]
            state.lost[seat] += COST[army.kind[unit]]
            army.count -= 1
            last = army.count
            for field in (
                army.x,
                army.y,
                army.goal_x,
                army.goal_y,
                army.kind,
                army.health,
                army.sight,
            ):
                field[unit] = field[last]
            army.x[last], army.y[last], army.is_seen[last] = FAR, FAR, False
