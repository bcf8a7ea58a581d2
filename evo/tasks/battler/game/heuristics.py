"""Rules of thumb about a player's own units, which scripts and observations share."""

from typing import Any

from evo.game import compiled
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.game.catalog import FRONT, WORTH, Catalog
from evo.tasks.battler.game.planning import Player, copies_of

KIN_BONUS, COPY_BONUS = 0.02, 0.04


@compiled
def kin_of(tables: Catalog, player: Player, kind: int) -> int:
    """The units on the field that share a tribe with this kind."""
    kin, kinds = 0, tables.fights.kinds
    for slot in range(player.units):
        kin += kinds[player.field[slot]].tribes & kinds[kind].tribes != 0
    return kin


@compiled
def value_of(tables: Catalog, player: Player, kind: int, is_owned: bool) -> float:
    kin = max(kin_of(tables, player, kind) - is_owned, 0)
    copies = copies_of(player, kind) - is_owned if tables.merged else 0
    return float(tables.traits[kind, WORTH] + KIN_BONUS * kin + COPY_BONUS * copies)


@compiled
def _extreme(tables: Catalog, player: Player, row: Any, is_owned: bool) -> tuple[int, float]:
    best, highest, slot, sign = EMPTY, 0.0, 0, -1.0 if is_owned else 1.0
    while row[slot] != EMPTY:
        value = sign * value_of(tables, player, row[slot], is_owned)
        if best == EMPTY or value > highest:
            best, highest = slot, value
        slot += 1
    return best, sign * highest


@compiled
def best_offer(tables: Catalog, player: Player) -> tuple[int, float]:
    """Its slot and value; EMPTY and 0 if there is none."""
    return _extreme(tables, player, player.shop, False)


@compiled
def weakest_unit(tables: Catalog, player: Player) -> tuple[int, float]:
    return _extreme(tables, player, player.field, True)


@compiled
def next_swap(tables: Catalog, player: Player) -> tuple[int, int]:
    """A step of sorting the field by `front`. The two slots are equal once it is sorted."""
    for slot in range(player.units - 1):
        best = slot
        for later in range(slot + 1, player.units):
            if tables.traits[player.field[later], FRONT] > tables.traits[player.field[best], FRONT]:
                best = later
        if best != slot:
            return slot, best
    return 0, 0
