"""The course of a game: in each round both commanders give one order, and some ticks pass.

A commander names a strategy and is then asked for one of its orders, or names an order at once.
"""

from evo.game import State, Tables, compiled, compiled_apart
from evo.support.arrays import Flags
from evo.tasks.tanks.orders import EACH, ORDERS, STRATEGIES, carry_out, is_in_field_army
from evo.tasks.tanks.ticks import look, tick
from evo.tasks.tanks.world import (
    BASE_HEALTH,
    BASE_SIGHT,
    CELLS,
    FACTORIES,
    UNITS,
    Army,
    is_marked,
    lay_out,
    mark,
    squared,
)

ACTIONS = (*STRATEGIES, *ORDERS)
FIRST_ORDER, KINDS = len(STRATEGIES), len(UNITS)
METRICS = (
    "win_rate",
    "undecided",
    "siege",
    "besieged",
    "destroyed",
    "lost",
    "factories",
    "explored",
)
TICKS_A_ROUND, MOST_ROUNDS = 8, 600
BASE_INCOME, FACTORY_INCOME = 4, 1
CAPTURE_RANGE = 72
LEAD_WEIGHT = 0.1


@compiled
def reset(state: State, tables: Tables) -> None:
    lay_out(state)
    _take_stock(state)


@compiled
def turn(state: State, tables: Tables) -> tuple[int, int]:
    return int(state.seat), int(state.decision)


@compiled
def forbid(state: State, tables: Tables, legal: Flags) -> None:
    for action in range(len(legal) if state.decision else 0):
        legal[action] = action // EACH == state.decision


@compiled
def step(state: State, tables: Tables, action: int) -> bool:
    if action < FIRST_ORDER:
        state.decision = 1 + action
        return False
    state.armies[state.seat].order = action - FIRST_ORDER
    state.seat, state.decision = 1 - state.seat, 0
    return state.seat == 0 and _play_round(state)


@compiled_apart
def _play_round(state: State) -> bool:
    blue, red = state.armies[0], state.armies[1]
    for seat in range(2):
        carry_out(state, seat)
    for _ in range(TICKS_A_ROUND):
        if blue.base_health and red.base_health:
            tick(state)
    state.rounds += 1
    _capture(state)
    _take_stock(state)
    if blue.base_health and red.base_health and state.rounds < MOST_ROUNDS:
        return False
    for seat in range(2):
        own, enemy = state.armies[seat].base_health, state.armies[1 - seat].base_health
        state.win_rate[seat], state.undecided[seat] = own and not enemy, (own > 0) == (enemy > 0)
        # A search from random weights wins nothing at first, and needs to see who came nearer.
        trade = (state.destroyed[seat] - state.lost[seat]) / (
            state.destroyed[seat] + state.lost[seat] + 100
        )
        lead = (own - enemy) / BASE_HEALTH + trade + state.factories[seat] / FACTORIES
        state.score[seat] = state.win_rate[seat] + LEAD_WEIGHT * lead
    return True


@compiled
def _is_near(army: Army, x: int, y: int, distance: int) -> bool:
    for unit in range(army.count):
        is_close = squared(army.x[unit] - x, army.y[unit] - y) <= distance * distance
        if is_close and is_in_field_army(army.kind[unit]):
            return True
    return False


@compiled
def _capture(state: State) -> None:
    for index in range(FACTORIES):
        x, y = state.factory_x[index], state.factory_y[index]
        is_red_near = _is_near(state.armies[1], x, y, CAPTURE_RANGE)
        if _is_near(state.armies[0], x, y, CAPTURE_RANGE) != is_red_near:
            if state.owners[index] == 1 - is_red_near:
                state.armies[1 - is_red_near].alarm = index
            state.owners[index] = is_red_near
    for seat in range(2):
        owned = 0
        for index in range(FACTORIES):
            owned += state.owners[index] == seat
        state.factories[seat] = owned
        state.armies[seat].points += BASE_INCOME + FACTORY_INCOME * owned


@compiled_apart
def _take_stock(state: State) -> None:
    """Lift the fog where each side can see, and note what is there."""
    for seat in range(2):
        army, enemy = state.armies[seat], state.armies[1 - seat]
        look(enemy, army)
        army.visible[:] = 0
        mark(army.visible, int(army.base_x), int(army.base_y), BASE_SIGHT)
        for unit in range(army.count):
            mark(army.visible, int(army.x[unit]), int(army.y[unit]), int(army.sight[unit]))
        army.knows_base |= is_marked(army.visible, enemy.base_x, enemy.base_y)
        theirs = 0
        for index in range(FACTORIES):
            is_in_sight = is_marked(army.visible, state.factory_x[index], state.factory_y[index])
            if is_in_sight or army.owners[index] == seat or state.owners[index] == seat:
                army.owners[index] = state.owners[index]
            theirs += army.owners[index] == 1 - seat
        army.most_factories = max(army.most_factories, theirs)
        explored = 0
        for row in range(CELLS):
            army.explored[row] |= army.visible[row]
            for column in range(CELLS):
                explored += army.explored[row] >> column & 1
        state.explored[seat] = explored / CELLS**2
        _note_enemies(army, enemy)


@compiled
def _note_enemies(army: Army, enemy: Army) -> None:
    counts = 0  # a byte for each kind
    for unit in range(enemy.count):
        if enemy.is_seen[unit]:
            counts += 1 << 8 * enemy.kind[unit]
    for kind in range(KINDS):
        army.most_seen[kind] = max(army.most_seen[kind], counts >> 8 * kind & 255)
