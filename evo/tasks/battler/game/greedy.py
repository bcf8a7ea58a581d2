"""The strongest script: level up on a fixed curve, and spend the rest on the best units."""

from evo.game import compiled
from evo.tasks.battler.game import heuristics
from evo.tasks.battler.game.catalog import Catalog
from evo.tasks.battler.game.planning import (
    BUY,
    FREEZE,
    LEVEL_UP,
    PASS,
    PRICE,
    REARRANGE,
    REFRESH,
    SELL,
    Player,
    is_legal,
)
from evo.tasks.battler.rosters.units import BOARD

LEVEL_ROUNDS = (0, 1, 4, 6, 8, 9, 0)  # the round from which to leave each level, counted from 0
WORTH_SELLING_FOR, WORTH_FREEZING_FOR = 0.08, 0.2


@compiled
def main_action(tables: Catalog, player: Player, round_number: int) -> int:
    if not is_legal(player, SELL) and not is_legal(player, REFRESH):
        return PASS
    if is_legal(player, LEVEL_UP) and round_number >= LEVEL_ROUNDS[player.level]:
        return LEVEL_UP
    if is_legal(player, BUY):
        return BUY
    is_full = player.units == BOARD
    upgrade = heuristics.best_offer(tables, player)[1] - heuristics.weakest_unit(tables, player)[1]
    if is_full and upgrade > WORTH_SELLING_FOR and player.gold + 1 >= PRICE:
        return SELL
    if upgrade > WORTH_FREEZING_FOR or player.frozen:
        if is_legal(player, FREEZE):
            return FREEZE
    elif is_legal(player, REFRESH):
        return REFRESH
    first, second = heuristics.next_swap(tables, player)
    return REARRANGE if first != second else PASS
