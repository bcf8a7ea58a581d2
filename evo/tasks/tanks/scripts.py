"""The scripted commanders. They know no more than the attributes tell."""

from evo.game import State, Tables, below, compiled, compiled_apart
from evo.tasks.tanks import orders
from evo.tasks.tanks.observations import TYPES, field_army, open_factories, threat
from evo.tasks.tanks.orders import EACH, can_build, centre, number_of
from evo.tasks.tanks.rules import FIRST_ORDER
from evo.tasks.tanks.world import (
    ARTILLERY,
    BASE_HEALTH,
    GUARD,
    HEAVY,
    LIGHT,
    MOST_GUARDS,
    MOST_UNITS,
    SCOUT,
    squared,
)

SCRIPTS = (*TYPES, "random")
AGGRESSIVE, DEFENSIVE, RESOURCE, RANDOM = range(4)

# For each type: the strength with which it sets out, and below which it gives up.
_SETS_OUT, _GIVES_UP = (180, 420, 300), (80, 150, 120)
# And the round from which it spends its waiting time on factories.
_EXPANDS = (90, 110, 0)
_STRAGGLING = 170


@compiled
def script(state: State, tables: Tables, index: int) -> int:
    if index == RANDOM:
        return int(EACH * state.decision + below(state, EACH))
    if state.decision:
        return FIRST_ORDER + _order(state, index, state.decision - 1)
    return _strategy(state, index)


@compiled
def _next_unit(state: State, index: int) -> int:
    army = state.armies[state.seat]
    if not army.knows_base and not number_of(army, SCOUT):
        return SCOUT
    if index == DEFENSIVE and number_of(army, GUARD) < MOST_GUARDS:
        return GUARD
    if index == DEFENSIVE and number_of(army, ARTILLERY) <= number_of(army, HEAVY):
        return ARTILLERY
    return LIGHT if index == RESOURCE else HEAVY


@compiled_apart
def _strategy(state: State, index: int) -> int:
    army, kind = state.armies[state.seat], _next_unit(state, index)
    if can_build(army, kind):
        return _BUILT_UNDER[kind]
    is_curious = state.explored[state.seat] < 0.9 or not army.knows_base
    if state.rounds % 3 == 0 and number_of(army, SCOUT) and is_curious:
        return orders.EXPLORE
    if index != AGGRESSIVE and threat(state) > 0:
        return orders.DEFEND
    x, y = centre(army)
    is_away = squared(x - army.base_x, y - army.base_y) > 250**2
    is_under_way = is_away and (index != RESOURCE or not open_factories(state))
    # Losses make it wait for a larger army.
    strength, caution = field_army(army, x, y)[0], state.lost[state.seat] / 4
    needed = _GIVES_UP[index] if is_under_way else _SETS_OUT[index] + caution
    if strength >= needed or army.count == MOST_UNITS:
        return orders.ATTACK_HEADQUARTERS
    expands = state.rounds >= _EXPANDS[index] and strength >= caution / 2
    return orders.ATTACK_RESOURCES if expands else orders.DEFEND


_BUILT_UNDER = (
    orders.EXPLORE,
    orders.ATTACK_RESOURCES,
    orders.ATTACK_HEADQUARTERS,
    orders.ATTACK_HEADQUARTERS,
    orders.DEFEND,
)


@compiled_apart
def _order(state: State, index: int, strategy: int) -> int:
    army, kind = state.armies[state.seat], _next_unit(state, index)
    if strategy == orders.EXPLORE:
        is_due = kind == SCOUT and can_build(army, SCOUT)
        return orders.BUILD_SCOUT if is_due else orders.EXPLORE_THE_UNKNOWN
    if strategy == orders.DEFEND:
        if kind == GUARD and can_build(army, GUARD):
            return orders.BUILD_GUARD
        is_due = index == DEFENSIVE and army.base_health < 0.9 * BASE_HEALTH and army.points >= 20
        return orders.REPAIR if is_due else orders.DEFEND_HEADQUARTERS
    if strategy == orders.ATTACK_RESOURCES:
        is_due = index == RESOURCE and can_build(army, LIGHT)
        return orders.BUILD_LIGHT_TANK if is_due else orders.CAPTURE_NEAREST
    if can_build(army, HEAVY):
        return orders.BUILD_ARTILLERY if kind == ARTILLERY else orders.BUILD_HEAVY_TANK
    x, y = centre(army)
    return orders.RALLY if field_army(army, x, y)[1] > _STRAGGLING else orders.ASSAULT
