"""The commander's orders. Each builds a unit, repairs, or gives units new goals."""

from evo.game import State, below, compiled, compiled_apart
from evo.tasks.tanks.world import (
    ARTILLERY,
    BASE_HEALTH,
    CELL,
    CELLS,
    COST,
    FACTORIES,
    GUARD,
    HEAVY,
    LIGHT,
    MOST_GUARDS,
    MOST_UNITS,
    NOBODY,
    SCOUT,
    SIDE,
    Army,
    enlist,
    middle,
    random_site,
    send,
    squared,
)

ORDERS_OF = {
    "explore": ("build_scout", "explore_at_random", "explore_the_unknown", "explore_in_force"),
    "defend": ("build_guard", "repair", "defend_headquarters", "defend_factories"),
    "attack_headquarters": ("build_heavy_tank", "build_artillery", "rally", "assault"),
    "attack_resources": ("build_light_tank", "capture_nearest", "capture_many", "raid"),
}
STRATEGIES, ORDERS = tuple(ORDERS_OF), sum(ORDERS_OF.values(), ())
EACH = len(ORDERS) // len(STRATEGIES)
EXPLORE, DEFEND, ATTACK_HEADQUARTERS, ATTACK_RESOURCES = range(4)
BUILD_SCOUT, EXPLORE_AT_RANDOM, EXPLORE_THE_UNKNOWN, EXPLORE_IN_FORCE = range(4)
BUILD_GUARD, REPAIR, DEFEND_HEADQUARTERS, DEFEND_FACTORIES = range(4, 8)
BUILD_HEAVY_TANK, BUILD_ARTILLERY, RALLY, ASSAULT = range(8, 12)
BUILD_LIGHT_TANK, CAPTURE_NEAREST, CAPTURE_MANY, RAID = range(12, 16)

_BUILDS = (SCOUT, -1, -1, -1, GUARD, -1, -1, -1, HEAVY, ARTILLERY, -1, -1, LIGHT, -1, -1, -1)
REPAIR_POINTS, HEALTH_A_POINT = 20, 8
FORMING_ROUNDS = 4  # for which a change of its order halts the field army


@compiled
def is_in_field_army(kind: int) -> bool:
    """Scouts have their own orders, and guards stay at home."""
    return bool((kind != SCOUT) & (kind != GUARD))


@compiled_apart
def number_of(army: Army, kind: int) -> int:
    count = 0
    for unit in range(army.count):
        count += army.kind[unit] == kind
    return count


@compiled
def can_build(army: Army, kind: int) -> bool:
    has_room = army.count < MOST_UNITS and (kind != GUARD or number_of(army, GUARD) < MOST_GUARDS)
    return bool(has_room and army.points >= COST[kind])


@compiled_apart
def centre(army: Army) -> tuple[int, int]:
    """Of the field army, or else the headquarters."""
    x = y = count = 0
    for unit in range(army.count):
        if is_in_field_army(army.kind[unit]):
            x, y, count = x + army.x[unit], y + army.y[unit], count + 1
    return (x // count, y // count) if count else (int(army.base_x), int(army.base_y))


@compiled_apart
def carry_out(state: State, seat: int) -> None:
    army = state.armies[seat]
    order, army.forming = army.order, max(army.forming - 1, 0)
    if _BUILDS[order] >= 0:
        if can_build(army, _BUILDS[order]):
            army.points -= COST[_BUILDS[order]]
            enlist(army, _BUILDS[order])
        return
    if order == REPAIR:
        spent = min(army.points, REPAIR_POINTS, (BASE_HEALTH - army.base_health) // HEALTH_A_POINT)
        army.points, army.base_health = (
            army.points - spent,
            army.base_health + HEALTH_A_POINT * spent,
        )
        return
    is_for_scouts = EXPLORE_AT_RANDOM <= order <= EXPLORE_THE_UNKNOWN
    if not is_for_scouts and order != army.march:
        army.march, army.forming = order, FORMING_ROUNDS
    shared = _army_goal(state, seat)
    for unit in range(army.count):
        kind, x, y, goal = army.kind[unit], int(army.x[unit]), int(army.y[unit]), shared
        if is_for_scouts:
            if kind != SCOUT:
                continue
            goal = random_site(state) if order == EXPLORE_AT_RANDOM else _unknown(state, army, x, y)
        elif not is_in_field_army(kind) or (order == RAID and kind != LIGHT):
            continue
        elif order == CAPTURE_MANY:
            goal = _factory(state, seat, x, y, NOBODY, 1 - seat)
        send(army, unit, goal[0], goal[1])


@compiled
def _army_goal(state: State, seat: int) -> tuple[int, int]:
    army, enemy = state.armies[seat], state.armies[1 - seat]
    order, (x, y) = army.order, centre(army)
    if order == ASSAULT and army.knows_base:
        return int(enemy.base_x), int(enemy.base_y)
    if order in (ASSAULT, EXPLORE_IN_FORCE):
        return _unknown(state, army, x, y)
    if order in (CAPTURE_NEAREST, RAID):
        return _factory(
            state, seat, x, y, NOBODY if order == CAPTURE_NEAREST else 1 - seat, 1 - seat
        )
    if order == DEFEND_FACTORIES and army.alarm != NOBODY:
        return int(state.factory_x[army.alarm]), int(state.factory_y[army.alarm])
    return (x, y) if order == RALLY else (int(army.base_x), int(army.base_y))


@compiled_apart
def _factory(state: State, seat: int, x: int, y: int, owner: int, other: int) -> tuple[int, int]:
    """The nearest that was last seen with one of these owners, or else somewhere to look."""
    army, nearest, goal = state.armies[seat], 4 * SIDE * SIDE, (-1, -1)
    for index in range(FACTORIES):
        seen, site = army.owners[index], (int(state.factory_x[index]), int(state.factory_y[index]))
        distance = squared(site[0] - x, site[1] - y)
        if ((seen == owner) | (seen == other)) and distance < nearest:
            nearest, goal = distance, site
    return goal if goal[0] >= 0 else _unknown(state, army, x, y)


@compiled_apart
def _unknown(state: State, army: Army, x: int, y: int) -> tuple[int, int]:
    """A near cell that is unexplored, and within the border where buildings stand."""
    x, y = int(x + below(state, 2 * CELL) - CELL), int(y + below(state, 2 * CELL) - CELL)
    nearest, goal = 4 * SIDE * SIDE, random_site(state)
    for row in range(1, CELLS - 1):
        for column in range(1, CELLS - 1):
            distance = squared(middle(column) - x, middle(row) - y)
            if not army.explored[row] >> column & 1 and distance < nearest:
                nearest, goal = distance, (middle(column), middle(row))
    return goal
