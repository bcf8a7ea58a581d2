"""The planning phase: one player's shop, field and resources."""

from typing import Any

import numpy as np

from evo.game import State, below, compiled
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.game.catalog import TOP_LEVEL, Catalog
from evo.tasks.battler.rosters.units import BOARD

type Player = Any

MAIN_ACTIONS = ("buy", "rearrange", "sell", "refresh", "level_up", "freeze", "pass")
BUY, REARRANGE, SELL, REFRESH, LEVEL_UP, FREEZE, PASS = range(len(MAIN_ACTIONS))

PRICE, MOST_ACTIONS, COPIES_TO_MERGE = 3, 30, 3
SHOP_SIZES = (0, 3, 4, 5, 5, 6, 7)  # by level
LEVEL_COSTS = (0, 5, 7, 8, 9, 10, 0)  # from that level to the next

PLAYER = np.dtype(
    [(name, np.int32) for name in ("health", "gold", "level", "waited", "frozen", "actions")]
    + [(name, np.int32) for name in ("units", "offers", "last_result", "placed")]
    # Rows of kinds that end at their first EMPTY. `shown` is the field of the last combat.
    + [(name, np.int32, (BOARD + 1,)) for name in ("field", "shop", "shown")]
)


@compiled
def level_cost(player: Player) -> int:
    return int(max(LEVEL_COSTS[player.level] - player.waited, 0))


@compiled
def is_legal(player: Player, action: int) -> bool:
    if action == PASS or player.actions >= MOST_ACTIONS:
        return action == PASS
    if action == BUY:
        return bool(player.gold >= PRICE and player.units < BOARD and player.offers > 0)
    if action == LEVEL_UP:
        return bool(player.level < TOP_LEVEL and player.gold >= level_cost(player))
    if action == REFRESH:
        return bool(player.gold >= 1)
    if action == FREEZE:
        return bool(player.offers > 0 and not player.frozen)
    return bool(player.units >= (2 if action == REARRANGE else 1))


@compiled
def stock_shop(dice: State, tables: Catalog, player: Player, kept: int) -> None:
    """Fill the shop behind its first `kept` units. `dice` gives the random numbers."""
    player.offers, player.frozen = SHOP_SIZES[player.level], False
    for slot in range(kept, player.offers):
        player.shop[slot] = tables.stock[below(dice, tables.on_offer[player.level])]
    player.shop[player.offers :] = EMPTY


@compiled
def _take(row: Any, slot: int) -> int:
    kind = row[slot]
    for later in range(slot, BOARD):
        row[later] = row[later + 1]
    return int(kind)


@compiled
def apply(dice: State, tables: Catalog, player: Player, action: int, slot: int, other: int) -> None:
    """A legal action. Buying and selling name a `slot`, and rearranging swaps it with `other`."""
    player.actions += 1
    if action == BUY:
        player.field[player.units] = _take(player.shop, slot)
        player.units, player.offers = player.units + 1, player.offers - 1
        player.gold -= PRICE
        if tables.merged:
            _merge(tables, player)
    elif action == SELL:
        _take(player.field, slot)
        player.units, player.gold = player.units - 1, player.gold + 1
    elif action == REARRANGE:
        player.field[slot], player.field[other] = player.field[other], player.field[slot]
    elif action == REFRESH:
        player.gold -= 1
        stock_shop(dice, tables, player, 0)
    elif action == LEVEL_UP:
        player.gold -= level_cost(player)
        player.level, player.waited = player.level + 1, 0
    elif action == FREEZE:
        player.frozen = True


@compiled
def copies_of(player: Player, kind: int) -> int:
    copies = 0
    for slot in range(BOARD):
        copies += player.field[slot] == kind
    return copies


@compiled
def _merge(tables: Catalog, player: Player) -> None:
    kind = player.field[player.units - 1]
    if copies_of(player, kind) == COPIES_TO_MERGE:
        for slot in range(player.units - 1, -1, -1):
            if player.field[slot] == kind:
                _take(player.field, slot)
        player.units -= COPIES_TO_MERGE - 1
        player.field[player.units - 1] = kind + tables.merged
