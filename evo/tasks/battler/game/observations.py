"""The designed observations: what a player sees, and what `greedy` makes of it."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy import float32 as f32

from evo.game import Decision, Scale, State, compiled, write
from evo.support.arrays import Floats32
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.game import heuristics, planning, rules
from evo.tasks.battler.game.catalog import FRONT, TRAITS, WORTH, Catalog
from evo.tasks.battler.game.planning import PRICE, Player
from evo.tasks.battler.game.rules import SEATS
from evo.tasks.battler.rosters.units import BOARD

FLAG, SHARE = Scale(0, 1), Scale(0.4, 0.3)
_OWN = {
    "round": Scale(8, 4),
    "gold": Scale(4, 3),
    "can_buy": FLAG,
    "level": Scale(3, 1.5),
    "level_cost": Scale(5, 3),
    "health": Scale(25, 12),
    "last_result": FLAG,
    "units": Scale(5, 2),
    "is_full": FLAG,
    "upgrade": Scale(0, 0.15),
    "weakest": SHARE,
    "disorder": FLAG,
}
_RIVALS = {"alive": Scale(6, 2), "rival_health": Scale(25, 12), "lead": Scale(0, 0.7)}
_TRAIT_SCALES = dict.fromkeys(TRAITS, FLAG) | dict.fromkeys(
    ("worth", "early_worth", "attack", "health", "level"), SHARE
)
_EDGES = ("value", "worth", "early_worth", "attack", "health")
RELATIONS = {"kin": Scale(1, 1.5), "copies": FLAG, "place": FLAG}
_IN_ROW = {
    "value": SHARE,
    **RELATIONS,
    "misplacement": Scale(0, 2),
    **{f"{trait}_edge": Scale(0, 0.1) for trait in _EDGES},
}
_UNIT = _TRAIT_SCALES | _IN_ROW


def of_all_slots(unit: Mapping[str, Scale]) -> dict[str, Scale]:
    slots = (*rules.SHOP_ACTIONS, *rules.FIELD_ACTIONS)
    return {f"{slot}.{name}": scale for slot in slots for name, scale in unit.items()}


def per_unit(
    slots: tuple[str, ...], unit: Iterable[str], unused: Iterable[str], common: Iterable[str] = ()
) -> Decision:
    """For one scorer, which sees each slot's unit and then the `common` observations."""
    names = [name for name in unit if name not in ("id", *unused)]
    rows = ([*(f"{slot}.{name}" for name in names), *common] for slot in slots)
    return Decision(tuple(chain.from_iterable(rows)), slots, shared=True)


OBSERVATIONS = _OWN | _RIVALS | of_all_slots(_UNIT)

_COMMON = ("units", "weakest", "lead")
DECISIONS = {
    "main": Decision((*_OWN, *_RIVALS), planning.MAIN_ACTIONS),
    "buy": per_unit(rules.SHOP_ACTIONS, _UNIT, ("place", "front", "misplacement"), _COMMON),
    "sell": per_unit(rules.FIELD_ACTIONS, _UNIT, ("front", "misplacement"), _COMMON),
    "swap": per_unit(rules.FIELD_ACTIONS, _UNIT, ("value_edge", "copies"), _COMMON),
}

_RIVALS_AT, _SHOP_AT = len(_OWN), len(_OWN) + len(_RIVALS)
_COMPARED = tuple(map(list(_UNIT).index, _EDGES))
_TRAITS, _PER_UNIT = len(TRAITS), len(_UNIT)


@compiled
def observe(state: State, tables: Catalog, out: Floats32) -> None:
    player = state.players[state.seat]
    offer, weakest = (
        heuristics.best_offer(tables, player)[1],
        heuristics.weakest_unit(tables, player)[1],
    )
    first, second = heuristics.next_swap(tables, player)
    money = (
        f32(state.round),
        f32(player.gold),
        f32(player.gold >= PRICE - (player.units == BOARD)),
    )
    field = (f32(player.units), f32(player.units == BOARD), f32(offer - weakest), f32(weakest))
    write(out, 0, (*money, *standing(player), *field, f32(first != second)))

    health = worth = 0.0
    for seat in range(SEATS):
        rival = state.players[seat]
        if seat != state.seat and not rival.placed:
            health, worth = health + rival.health, worth + _total_worth(tables, rival.shown)
    rivals = max(state.alive - 1, 1)
    lead = _total_worth(tables, player.field) - worth / rivals
    write(out, _RIVALS_AT, (f32(state.alive), f32(health / rivals), f32(lead)))
    for is_owned in (False, True):
        row = player.field if is_owned else player.shop
        _describe(tables, player, row, is_owned, out[_SHOP_AT + is_owned * BOARD * _PER_UNIT :])


@compiled
def standing(player: Player) -> tuple[f32, f32, f32, f32]:
    cost = planning.level_cost(player)
    return f32(player.level), f32(cost), f32(player.health), f32(player.last_result)


@compiled
def relations(
    tables: Catalog, player: Player, kind: int, slot: int, is_owned: bool
) -> tuple[f32, f32, f32]:
    count = player.units if is_owned else player.offers
    kin = max(heuristics.kin_of(tables, player, kind) - is_owned, 0)
    copies = planning.copies_of(player, kind) - is_owned
    return f32(kin), f32(copies), f32(2 * slot / max(count - 1, 1) - 1)


@compiled
def _total_worth(tables: Catalog, row: Any) -> float:
    total = 0.0
    for slot in range(BOARD):
        total += tables.traits[row[slot], WORTH] if row[slot] != EMPTY else 0
    return total


@compiled
def _describe(tables: Catalog, player: Player, row: Any, is_owned: bool, out: Floats32) -> None:
    count, traits = (player.units if is_owned else player.offers), tables.traits
    out[count * _PER_UNIT : BOARD * _PER_UNIT] = 0
    for slot in range(count):
        kind, at = row[slot], slot * _PER_UNIT
        for trait in range(_TRAITS):
            out[at + trait] = traits[kind, trait]
        ahead = 0
        for other in range(count):
            ahead += traits[row[other], FRONT] > traits[kind, FRONT]
        related = relations(tables, player, kind, slot, is_owned)
        value = heuristics.value_of(tables, player, kind, is_owned)
        write(out, at + _TRAITS, (f32(value), *related, f32(slot - ahead)))
    # An edge is the lead over the best other offer, or over the weakest other unit of the field.
    sign = f32(1 - 2 * is_owned)
    for index in range(len(_COMPARED)):
        best = second = f32(-np.inf)
        for slot in range(count):
            own = sign * out[slot * _PER_UNIT + _COMPARED[index]]
            best, second = max(best, own), max(second, min(best, own))
        for slot in range(count):
            own = out[slot * _PER_UNIT + _COMPARED[index]]
            rival = sign * (second if sign * own == best else best)
            out[(slot + 1) * _PER_UNIT - len(_COMPARED) + index] = own - rival if count > 1 else 0
