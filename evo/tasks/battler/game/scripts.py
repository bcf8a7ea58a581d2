"""The built-in players."""

from evo.game import State, below, compiled
from evo.tasks.battler.fights.board import EMPTY, any_of
from evo.tasks.battler.game import greedy, heuristics, mcts
from evo.tasks.battler.game.catalog import Catalog
from evo.tasks.battler.game.planning import (
    LEVEL_UP,
    PASS,
    PRICE,
    REFRESH,
    SELL,
    Player,
    is_legal,
)
from evo.tasks.battler.game.rules import BUYING, FIRST_FIELD, FIRST_SHOP, MAIN, SELLING
from evo.tasks.battler.rosters.units import BOARD

SCRIPTS = ("random", "smart", "greedy", "mcts")
RANDOM, SMART, GREEDY, MCTS = range(len(SCRIPTS))


@compiled
def script(state: State, tables: Catalog, which: int) -> int:
    player = state.players[state.seat]
    if state.decision != MAIN:
        first = FIRST_SHOP if state.decision == BUYING else FIRST_FIELD
        if which <= SMART:
            return first + _random_slot(state, player)
        planned = state.planned[int(state.picked != EMPTY)]
        is_planned = which == MCTS and planned != EMPTY
        return int(first + (planned if is_planned else _best_slot(state, tables, player)))
    if which <= SMART:
        return _random_action(state, player, which == SMART)
    if which == MCTS:
        return mcts.main_action(state, tables)
    action = greedy.main_action(tables, player, state.round)
    return action if is_legal(player, action) else PASS


@compiled
def _random_action(state: State, player: Player, is_smart: bool) -> int:
    """`smart` adds the three rules of Kientz (2022), section 5.2."""
    actions = 0
    for action in range(PASS + 1):
        actions |= is_legal(player, action) << action
    if is_smart:
        if actions >> LEVEL_UP & 1 and player.last_result > 0:
            return LEVEL_UP
        actions &= ~((player.units < BOARD) << SELL | (player.gold >= PRICE) << REFRESH)
    return any_of(state, actions)


@compiled
def _random_slot(state: State, player: Player) -> int:
    if state.decision == BUYING:
        return int(below(state, player.offers))
    taken = 0 if state.picked == EMPTY else 1 << state.picked
    return any_of(state, (1 << player.units) - 1 & ~taken)


@compiled
def _best_slot(state: State, tables: Catalog, player: Player) -> int:
    if state.decision == BUYING:
        return heuristics.best_offer(tables, player)[0]
    if state.decision == SELLING:
        return heuristics.weakest_unit(tables, player)[0]
    first, second = heuristics.next_swap(tables, player)
    if first == second:  # Somebody else chose to rearrange a sorted field.
        first, second = player.units - 2, player.units - 1
    return first if state.picked != first else second
