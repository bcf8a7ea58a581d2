"""Monte Carlo tree search over one planning phase.

The tree is over moves, and every iteration draws its own shops, so it never sees the game's. A
phase is played out by `greedy` and judged by fights against the fields last shown.
"""

from typing import Any

import numpy as np

from evo.game import State, below, compiled, compiled_apart, stack
from evo.tasks.battler.fights import course
from evo.tasks.battler.game import greedy, heuristics, planning
from evo.tasks.battler.game.catalog import WORTH, Catalog
from evo.tasks.battler.game.planning import BUY, LEVEL_UP, PASS, REFRESH, SELL, Player
from evo.tasks.battler.game.rules import SEATS
from evo.tasks.battler.rosters.units import BOARD

ITERATIONS, FIGHTS, EXPLORATION = 150, 4, 0.15
# One phase cannot show what a level or a better unit earns later, so the search is told.
LEVEL_VALUE, WORTH_VALUE = 0.3, 0.5

# A move is a slot to buy, a slot to sell, a refresh, a level, or leaving the rest to `greedy`.
_OTHER_MOVES = (REFRESH, LEVEL_UP, PASS)
MOVES = 2 * BOARD + len(_OTHER_MOVES)
_NODES = ITERATIONS + 1
_EDGES = _NODES * MOVES


@compiled
def _decoded(move: int) -> tuple[int, int]:
    if move >= 2 * BOARD:
        return _OTHER_MOVES[move - 2 * BOARD], 0
    return (BUY if move < BOARD else SELL), move % BOARD


@compiled
def _is_open(player: Player, move: int) -> bool:
    action, slot = _decoded(move)
    if action == SELL and (player.units < BOARD or player.gold + 1 < planning.PRICE):
        return False
    return planning.is_legal(player, action) and (action != BUY or slot < player.offers)


@compiled_apart
def search(state: State, tables: Catalog) -> tuple[int, int]:
    """The main action that was tried most, and its slot. PASS leaves the choice to `greedy`."""
    children, visits = stack(_EDGES, np.int32), stack(_EDGES, np.int32)
    totals, path = stack(_EDGES, np.float32), stack(_NODES, np.int32)
    children[:], visits[:], totals[:] = 0, 0, 0
    dice, trial, nodes = state.fight, state.players[SEATS], 1
    dice.seed, dice.draws = ~state.seed, state.draws + (state.players[state.seat].actions << 26)
    for _ in range(ITERATIONS):
        state.players[SEATS] = state.players[state.seat]
        node = depth = 0
        while True:
            move = _most_promising(trial, visits[node * MOVES :], totals[node * MOVES :])
            edge = path[depth] = node * MOVES + move
            action, slot = _decoded(move)
            depth += 1
            if action == PASS:
                break
            planning.apply(dice, tables, trial, action, slot, 0)
            if not children[edge]:
                children[edge], nodes = nodes, nodes + 1
                break
            node = children[edge]
        value = _play_out(state, tables, trial)
        for step in range(depth):
            visits[path[step]] += 1
            totals[path[step]] += value
    return _decoded(int(visits[:MOVES].argmax()))


@compiled
def _most_promising(player: Player, visits: Any, totals: Any) -> int:
    """By UCB1. An untried move comes first."""
    logarithm, best, highest = np.log(visits[:MOVES].sum() + 1), MOVES - 1, -np.inf
    for move in range(MOVES):
        if _is_open(player, move):
            if not visits[move]:
                return move
            bound = totals[move] / visits[move] + EXPLORATION * np.sqrt(logarithm / visits[move])
            if bound > highest:
                best, highest = move, bound
    return best


@compiled
def _play_out(state: State, tables: Catalog, player: Player) -> float:
    dice = state.fight
    while True:
        action = greedy.main_action(tables, player, state.round)
        if action == PASS or not planning.is_legal(player, action):
            break
        slot, other = heuristics.next_swap(tables, player)
        if action in (BUY, SELL):
            pick = (
                heuristics.best_offer(tables, player)
                if action == BUY
                else heuristics.weakest_unit(tables, player)
            )
            slot = pick[0]
        planning.apply(dice, tables, player, action, slot, other)
    value = LEVEL_VALUE * player.level
    for slot in range(player.units):
        value += WORTH_VALUE * tables.traits[player.field[slot], WORTH]
    for _ in range(FIGHTS):
        rival = state.players[(state.seat + 1 + below(dice, SEATS - 1)) % SEATS]
        value += np.sign(course.play(dice, tables.fights, player.field, rival.shown)) / (4 * FIGHTS)
    return float(value)
