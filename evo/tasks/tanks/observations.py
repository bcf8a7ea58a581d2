"""What a commander sees: 20 attributes, as numbers and as states, and the profiler's belief."""

from typing import NamedTuple

import numpy as np
from numpy import float32 as f32

from evo.game import Scale, State, Tables, compiled, compiled_apart, write
from evo.support.arrays import Floats32
from evo.tasks.tanks.orders import centre, is_in_field_army, number_of
from evo.tasks.tanks.profiler import believe
from evo.tasks.tanks.world import (
    ARTILLERY,
    BASE_HEALTH,
    CELL,
    COST,
    FACTORIES,
    GUARD,
    HEALTH,
    HEAVY,
    LIGHT,
    NOBODY,
    SCOUT,
    Army,
    squared,
)

TYPES = ("aggressive", "defensive", "resource")
_NEAR = 256


class Attribute(NamedTuple):
    scale: Scale
    limits: tuple[float, ...]
    """Its state is the number of these that it exceeds."""


ATTRIBUTES = {
    "round": Attribute(Scale(80, 80), (25, 70, 150)),
    "points": Attribute(Scale(25, 25), (19, 39)),
    "headquarters": Attribute(Scale(1, 0.3), (0.5, 0.95)),
    "units": Attribute(Scale(10, 6), (19,)),
    "strength": Attribute(Scale(200, 150), (100, 300)),
    "scouts": Attribute(Scale(0.5, 1), (0,)),
    "guards": Attribute(Scale(1, 2), (0, 3)),
    "from_home": Attribute(Scale(250, 250), (150, 400)),
    "spread": Attribute(Scale(80, 80), (120,)),
    "explored": Attribute(Scale(0.5, 0.25), (0.4, 0.8)),
    "enemy_found": Attribute(Scale(0.5, 0.5), (0,)),
    "factories": Attribute(Scale(2, 2), (0, 2)),
    "open_factories": Attribute(Scale(1, 1), (0,)),
    "threat": Attribute(Scale(0, 80), (0,)),
    "opposition": Attribute(Scale(0, 0.5), (0, 0.8)),
    "trade": Attribute(Scale(0, 150), (-60, 60)),
    "enemy_factories": Attribute(Scale(1, 1.5), (0, 1)),
    "enemy_light": Attribute(Scale(2, 3), (0, 2)),
    "enemy_heavy": Attribute(Scale(1, 3), (0, 2)),
    "enemy_guns": Attribute(Scale(1, 3), (0, 2)),
}
CONTINUOUS = tuple(ATTRIBUTES)
STATES = {f"{name}_state": len(own.limits) + 1 for name, own in ATTRIBUTES.items()}
BELIEFS = tuple(f"is_{name}" for name in TYPES)
OBSERVATIONS = (
    {name: own.scale for name, own in ATTRIBUTES.items()}
    | {name: Scale((count - 1) / 2, (count - 1) / 2) for name, count in STATES.items()}
    | dict.fromkeys(BELIEFS, Scale(1 / 3, 0.4))
)
_MEANINGS = {
    "round": "Rounds played",
    "points": "Points to spend, up to 120",
    "headquarters": "The share of its health that one's headquarters has left",
    "units": "One's units",
    "strength": "The cost of one's tanks and artillery, each times its share of health",
    "scouts": "One's scouts",
    "guards": "One's guards",
    "from_home": f"From the tanks' and artillery's centre to home, where a cell is {CELL}",
    "spread": f"Their mean distance from that centre, where a cell is {CELL}",
    "explored": "The share of the map that has been seen",
    "enemy_found": "1 once the enemy's headquarters has been seen",
    "factories": "One's factories",
    "open_factories": "Known factories that were free or the enemy's when last seen",
    "threat": f"The strength of enemies in sight within {_NEAR // CELL} cells of home",
    "opposition": "The same around one's centre, over the larger of one's strength and 40; up to 3",
    "trade": "Points destroyed less points lost",
    "enemy_factories": "The most enemy factories ever known at once",
    "enemy_light": "The most enemy light tanks ever seen at once",
    "enemy_heavy": "The most enemy heavy tanks ever seen at once",
    "enemy_guns": "The same for guards, plus that for artillery",
}
MEANINGS = (
    _MEANINGS
    | {
        f"{name}_state": f"How many of these {name} exceeds: {', '.join(map(str, own.limits))}"
        for name, own in ATTRIBUTES.items()
    }
    | {"is_*": "Computed: the profiler's chance that the opponent is of that type"}
)
COUNT = len(ATTRIBUTES)
_LIMITS = np.array([(*own.limits, np.inf, np.inf)[:3] for own in ATTRIBUTES.values()], f32)


@compiled
def observe(state: State, tables: Tables, out: Floats32) -> None:
    _measure(state, out)
    for index in range(COUNT):
        value, limits = out[index], _LIMITS[index]
        out[COUNT + index] = int(value > limits[0]) + (value > limits[1]) + (value > limits[2])
    believe(tables[0], out[COUNT : 2 * COUNT], out[2 * COUNT :])


@compiled
def _worth(army: Army, unit: int) -> float:
    kind = army.kind[unit]
    return float(is_in_field_army(kind) * COST[kind] * army.health[unit] / HEALTH[kind])


@compiled_apart
def field_army(army: Army, x: int, y: int) -> tuple[float, float]:
    """Its worth in points, and its units' mean distance from a place."""
    strength = distances = count = 0.0
    for unit in range(army.count):
        if is_in_field_army(army.kind[unit]):
            strength, count = strength + _worth(army, unit), count + 1
            distances += np.sqrt(f32(squared(army.x[unit] - x, army.y[unit] - y)))
    return strength, distances / max(count, 1.0)


@compiled_apart
def seen_near(enemy: Army, x: int, y: int, distance: int) -> float:
    worth = 0.0
    for unit in range(enemy.count):
        if enemy.is_seen[unit] and squared(enemy.x[unit] - x, enemy.y[unit] - y) <= distance**2:
            worth += _worth(enemy, unit)
    return worth


@compiled
def threat(state: State) -> float:
    army = state.armies[state.seat]
    return seen_near(state.armies[1 - state.seat], int(army.base_x), int(army.base_y), _NEAR)


@compiled
def open_factories(state: State) -> int:
    count = 0
    for index in range(FACTORIES):
        owner = state.armies[state.seat].owners[index]
        count += (owner == NOBODY) | (owner == 1 - state.seat)
    return count


@compiled_apart
def _measure(state: State, out: Floats32) -> None:
    seat, army = state.seat, state.armies[state.seat]
    x, y = centre(army)
    strength, spread = field_army(army, x, y)
    from_home = np.sqrt(f32(squared(x - army.base_x, y - army.base_y)))
    opposition = seen_near(state.armies[1 - seat], x, y, _NEAR) / max(strength, 40.0)
    trade, seen = state.destroyed[seat] - state.lost[seat], army.most_seen
    write(
        out, 0, (f32(state.rounds), f32(min(army.points, 120)), f32(army.base_health / BASE_HEALTH))
    )
    write(out, 3, (f32(army.count), f32(strength), f32(number_of(army, SCOUT))))
    write(out, 6, (f32(number_of(army, GUARD)), from_home, f32(spread), state.explored[seat]))
    write(out, 10, (f32(army.knows_base), state.factories[seat], f32(open_factories(state))))
    write(out, 13, (f32(threat(state)), f32(min(opposition, 3.0)), trade, f32(army.most_factories)))
    write(out, 17, (f32(seen[LIGHT]), f32(seen[HEAVY]), f32(seen[GUARD] + seen[ARTILLERY])))
