"""Monte Carlo tree search over one planning phase: first the shopping, and then the order.

The tree is over moves, and every iteration draws its own shops, so it never sees the game's. A
phase is played out by `greedy` and judged by fights against the fields that living rivals showed.
"""

from itertools import combinations
from typing import Any

import numpy as np

from evo.game import State, compiled, compiled_apart, stack
from evo.tasks.battler.fights import course
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.game import greedy, heuristics, planning
from evo.tasks.battler.game.catalog import WORTH, Catalog
from evo.tasks.battler.game.planning import BUY, LEVEL_UP, PASS, REARRANGE, REFRESH, SELL, Player
from evo.tasks.battler.game.rules import SEATS
from evo.tasks.battler.rosters.units import BOARD

SHOPPING_ITERATIONS, ARRANGING_ITERATIONS, FEWEST_FIGHTS = 48, 64, 4
EXPLORATION = 0.3
TRIES_BEFORE_BRANCHING = 6  # A new node tries its bad moves too, which a young mean cannot bear.
LEAD_FOR_A_SWAP = 0.02  # Without it, luck would swap units back and forth.
# A fight's value, beside a unit's worth. The margin still tells apart two fields that always win.
WIN_VALUE, MARGIN_VALUE = 0.5, 0.05

# An action and its two slots. PASS leaves the rest of the turn to `greedy`.
_MOVES = np.array(
    [(PASS, 0, 0), (REFRESH, 0, 0)]
    + [(action, slot, 0) for action in (BUY, SELL) for slot in range(BOARD)]
    + [(REARRANGE, *slots) for slots in combinations(range(BOARD), 2)]
)
MOVES, _NODES = len(_MOVES), 1 + SHOPPING_ITERATIONS
_EDGES = _NODES * MOVES


@compiled
def main_action(state: State, tables: Catalog) -> int:
    """It leaves the slots that the action needs in `state.planned`."""
    player = state.players[state.seat]
    state.planned[:] = EMPTY
    if not state.arranging:
        usual = _usual(tables, player, state.round)
        # One phase cannot show what a level earns later, so that is left to `greedy`'s curve.
        if usual == LEVEL_UP or (usual != PASS and not _can_trade(player)):
            return usual
        state.arranging = not _can_trade(player)
    is_arranging = state.arranging != 0
    action, slot, other = _MOVES[_search(state, tables, is_arranging)]
    state.planned[0], state.planned[1] = slot, other
    return int(action)


@compiled
def _usual(tables: Catalog, player: Player, round_number: int) -> int:
    action = greedy.main_action(tables, player, round_number)
    return action if planning.is_legal(player, action) else PASS


@compiled
def _can_trade(player: Player) -> bool:
    """Whether it can buy, if need be after a sale."""
    has_gold = player.gold + (player.units == BOARD) >= planning.PRICE
    return bool(has_gold and player.actions + 1 < planning.MOST_ACTIONS)


@compiled
def _is_open(player: Player, move: int, is_arranging: bool) -> bool:
    action, slot, other = _MOVES[move]
    if not planning.is_legal(player, action):
        return False
    if action == PASS:
        return is_arranging or not _can_trade(player)
    if is_arranging or action == REARRANGE:
        is_swap = is_arranging and action == REARRANGE and other < player.units
        return bool(is_swap and player.field[slot] != player.field[other])
    if action == SELL:
        return bool(player.units == BOARD and _can_trade(player))
    return bool(action == REFRESH or slot < player.offers)


@compiled_apart
def _search(state: State, tables: Catalog, is_arranging: bool) -> int:
    """The move that was tried most."""
    children, visits = stack(_EDGES, np.int32), stack(_EDGES, np.int32)
    totals, path = stack(_EDGES, np.float32), stack(_NODES, np.int32)
    children[:], visits[:], totals[:] = 0, 0, 0
    dice, trial, nodes = state.fight, state.players[SEATS], 1
    for _ in range(ARRANGING_ITERATIONS if is_arranging else SHOPPING_ITERATIONS):
        state.players[SEATS] = state.players[state.seat]
        node = depth = 0
        while True:
            first = node * MOVES
            move = _most_promising(trial, is_arranging, visits[first:], totals[first:])
            edge = path[depth] = first + move
            if not depth:  # Each move's nth try meets the same luck, so they compare in pairs.
                dice.seed = ~state.seed + (state.round * SEATS + state.seat << 16)
                dice.draws = trial.actions << 26 | visits[edge] << 16
            action, slot, other = _MOVES[move]
            depth += 1
            if action == PASS:
                break
            planning.apply(dice, tables, trial, action, slot, other)
            if not children[edge]:
                if is_arranging or visits[edge] < TRIES_BEFORE_BRANCHING:
                    break
                children[edge], nodes = nodes, nodes + 1
            node = children[edge]
        if not is_arranging:
            _play_out(state, tables, trial)
        value = _value(state, tables, trial)
        for step in range(depth):
            visits[path[step]] += 1
            totals[path[step]] += value
    return int(visits[:MOVES].argmax())


@compiled
def _most_promising(player: Player, is_arranging: bool, visits: Any, totals: Any) -> int:
    """By UCB1. An untried move comes first."""
    logarithm, best, highest = np.log(visits[:MOVES].sum() + 1), 0, -np.inf
    for move in range(MOVES):
        if _is_open(player, move, is_arranging):
            if not visits[move]:
                return move
            bound = totals[move] / visits[move] + EXPLORATION * np.sqrt(logarithm / visits[move])
            bound += LEAD_FOR_A_SWAP * (is_arranging and _MOVES[move, 0] == PASS)
            if bound > highest:
                best, highest = move, bound
    return best


@compiled
def _play_out(state: State, tables: Catalog, player: Player) -> None:
    while True:
        action, slot, other = _usual(tables, player, state.round), 0, 0
        if action == PASS:
            return
        if action == BUY:
            slot = heuristics.best_offer(tables, player)[0]
        elif action == SELL:
            slot = heuristics.weakest_unit(tables, player)[0]
        elif action == REARRANGE:
            slot, other = heuristics.next_swap(tables, player)
        planning.apply(state.fight, tables, player, action, slot, other)


@compiled
def _value(state: State, tables: Catalog, player: Player) -> float:
    """Fights against every living rival, and the worth that lasts beyond their present fields."""
    dice, value, fights = state.fight, 0.0, 0
    luck = dice.draws >> 16 << 16
    while fights < FEWEST_FIGHTS:
        for seat in range(SEATS):
            rival = state.players[seat]
            if seat != state.seat and not rival.placed:
                fights += 1
                dice.draws = luck + (fights << 11)
                margin = course.play(dice, tables.fights, player.field, rival.shown)
                value += WIN_VALUE * np.sign(margin) + MARGIN_VALUE * margin
    value /= fights
    for slot in range(player.units):
        value += tables.traits[player.field[slot], WORTH]
    return float(value)
