"""The course of the game of Kientz (2022), section 2: rounds of planning and combat.

The players plan one after another. That equals planning at once, since each sees only what the
others had at the last combat.
"""

import numpy as np
from numpy.typing import DTypeLike

from evo.game import State, below, compiled
from evo.support.arrays import Flags
from evo.tasks.battler.fights import course
from evo.tasks.battler.fights.board import EMPTY, FIGHT
from evo.tasks.battler.game import planning
from evo.tasks.battler.game.catalog import Catalog
from evo.tasks.battler.game.planning import BUY, MAIN_ACTIONS, PASS, PLAYER, REARRANGE, SELL
from evo.tasks.battler.rosters.units import BOARD

SEATS, START_HEALTH, START_GOLD, MOST_GOLD, MOST_ROUNDS = 8, 40, 3, 10, 40
MOST_STEPS = MOST_ROUNDS * SEATS * (3 * planning.MOST_ACTIONS + 1)

MAIN, BUYING, SELLING, SWAPPING = range(4)
SHOP_ACTIONS = tuple(f"shop{slot}" for slot in range(BOARD))
FIELD_ACTIONS = tuple(f"field{slot}" for slot in range(BOARD))
ACTIONS = (*MAIN_ACTIONS, *SHOP_ACTIONS, *FIELD_ACTIONS)
FIRST_SHOP, FIRST_FIELD = len(MAIN_ACTIONS), len(MAIN_ACTIONS) + BOARD

METRICS = ("placement", "win_rate", "first_place")
FIELDS: dict[str, DTypeLike] = {
    "players": (PLAYER, (SEATS + 1,)),  # The last is for a search to try moves on.
    "fight": FIGHT,
    "pairing": (np.int32, (SEATS,)),
    **dict.fromkeys(("round", "seat", "alive", "decision", "picked"), np.int32),
    # The search's notes: the slots of its move, and whether it has finished shopping.
    "planned": (np.int32, (2,)),
    "arranging": np.int32,
}


@compiled
def _seek(state: State, purpose: int) -> None:
    """Give each seat's turn, and the combat, their own random numbers in every round.

    Then one player's choices do not reshuffle the others' shops, and candidates that share a seed
    meet nearly the same luck.
    """
    state.draws = (state.round * (SEATS + 1) + purpose) << 16


@compiled
def fight_draws(round_number: int, index: int) -> int:
    """The fights take theirs from the end of the combat's."""
    return ((round_number + 1) * (SEATS + 1) << 16) - 1 - (index + 1) * 8000


@compiled
def reset(state: State, tables: Catalog) -> None:
    for seat in range(SEATS):
        player = state.players[seat]
        player.health, player.level, player.waited = START_HEALTH, 1, -1
        player.field[:] = player.shown[:] = EMPTY
    state.alive, state.seat = SEATS, -1
    _next_turn(state, tables)


@compiled
def turn(state: State, tables: Catalog) -> tuple[int, int]:
    return state.seat, state.decision


@compiled
def forbid(state: State, tables: Catalog, legal: Flags) -> None:
    player = state.players[state.seat]
    legal[:] = False
    if state.decision == MAIN:
        for action in range(FIRST_SHOP):
            legal[action] = planning.is_legal(player, action)
    elif state.decision == BUYING:
        legal[FIRST_SHOP : FIRST_SHOP + player.offers] = True
    else:
        for slot in range(player.units):
            legal[FIRST_FIELD + slot] = slot != state.picked


@compiled
def step(state: State, tables: Catalog, action: int) -> bool:
    """Buying and selling take a second decision, and rearranging two more."""
    decision, slot = state.decision, (action - FIRST_SHOP) % BOARD
    if decision == MAIN and action <= SELL:
        state.decision = (BUYING, SWAPPING, SELLING)[action]
    elif decision == SWAPPING and state.picked == EMPTY:
        state.picked = slot
    elif decision == MAIN and action == PASS:
        return _next_turn(state, tables)
    else:
        main = action if decision == MAIN else (PASS, BUY, SELL, REARRANGE)[decision]
        planning.apply(state, tables, state.players[state.seat], main, slot, state.picked)
        state.decision, state.picked = MAIN, EMPTY
    return False


@compiled
def _next_turn(state: State, tables: Catalog) -> bool:
    """Returns whether the game is over."""
    while True:
        state.seat += 1
        if state.seat == SEATS:
            state.seat = 0
            _combat(state, tables)
            if not state.alive:
                return True
        player = state.players[state.seat]
        if not player.placed:
            break
    player.gold = min(START_GOLD + state.round, MOST_GOLD)
    player.waited, player.actions = player.waited + 1, 0
    state.planned[:], state.arranging = EMPTY, False
    _seek(state, state.seat)
    planning.stock_shop(state, tables, player, player.offers if player.frozen else 0)
    state.decision, state.picked = MAIN, EMPTY
    return False


@compiled
def _combat(state: State, tables: Catalog) -> None:
    _seek(state, SEATS)
    order, count = state.pairing, 0
    for seat in range(SEATS):
        if not state.players[seat].placed:
            place = below(state, count + 1)
            order[count] = order[place]
            order[place], count = seat, count + 1
    for index in range(0, count, 2):
        # An odd player out meets a copy of another's field, whose owner takes no part.
        is_copy = index + 1 == count
        first, second = order[index], order[0 if is_copy else index + 1]
        state.fight.seed, state.fight.draws = state.seed, fight_draws(state.round, index)
        fields = state.players[first].field, state.players[second].field
        margin = course.play(state.fight, tables.fights, *fields)
        damage = margin + np.sign(margin) * state.players[first if margin > 0 else second].level
        _record(state, tables, first, damage)
        if not is_copy:
            _record(state, tables, second, -damage)
    state.round += 1
    _place_the_fallen(state, tables)


@compiled
def _record(state: State, tables: Catalog, seat: int, damage_dealt: int) -> None:
    player = state.players[seat]
    player.health += min(damage_dealt, 0)
    player.last_result = np.sign(damage_dealt)
    for slot in range(BOARD):
        player.shown[slot] = player.field[slot]
    if tables.thesis_rewards:
        state.score[seat] += damage_dealt / 10


@compiled
def _place_the_fallen(state: State, tables: Catalog) -> None:
    """Those who leave in one round are ranked by their health, and equals share their places."""
    standing = 0
    for seat in range(SEATS):
        standing += state.players[seat].health > 0
    is_last_round = standing <= 1 or state.round == MOST_ROUNDS
    leaving = 0
    for seat in range(SEATS):
        player = state.players[seat]
        if player.placed or (player.health > 0 and not is_last_round):
            continue
        ahead = level = 0
        for rival in range(SEATS):
            other = state.players[rival]
            ahead += (not other.placed) & (other.health > player.health)
            level += (not other.placed) & (other.health == player.health)
        leaving |= 1 << seat
        top_half = min(max(SEATS / 2 - ahead, 0), level) / level
        state.placement[seat], state.win_rate[seat] = ahead + (level + 1) / 2, top_half
        state.first_place[seat] = (ahead == 0) / level
        if tables.thesis_rewards:
            state.score[seat] += 10 - 2.5 * (state.placement[seat] - 1) - 2.5 * (1 - top_half)
        else:
            state.score[seat] = SEATS - state.placement[seat]
    for seat in range(SEATS):
        state.players[seat].placed |= leaving >> seat & 1
        state.alive -= leaving >> seat & 1
