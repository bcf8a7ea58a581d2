"""What a player sees: its own shop and field, and the others as they were at the last combat."""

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

_FLAG, _SHARE = Scale(0, 1), Scale(0.4, 0.3)
_OWN = {
    "round": Scale(8, 4),
    "gold": Scale(4, 3),
    "can_buy": _FLAG,
    "level": Scale(3, 1.5),
    "level_cost": Scale(5, 3),
    "health": Scale(25, 12),
    "last_result": _FLAG,
    "units": Scale(5, 2),
    "is_full": _FLAG,
    "upgrade": Scale(0, 0.15),
    "weakest": _SHARE,
    "disorder": _FLAG,
}
_RIVALS = {"alive": Scale(6, 2), "rival_health": Scale(25, 12), "lead": Scale(0, 0.7)}
_TRAIT_SCALES = dict.fromkeys(TRAITS, _FLAG) | dict.fromkeys(
    ("worth", "early_worth", "attack", "health", "level"), _SHARE
)
_EDGES = ("value", "worth", "early_worth", "attack", "health")
_IN_ROW = {
    "value": _SHARE,
    "kin": Scale(1, 1.5),
    "copies": _FLAG,
    "place": _FLAG,
    "misplacement": Scale(0, 2),
    **{f"{trait}_edge": Scale(0, 0.1) for trait in _EDGES},
}
_UNIT = _TRAIT_SCALES | _IN_ROW
_SLOTS = (*rules.SHOP_ACTIONS, *rules.FIELD_ACTIONS)

OBSERVATIONS = (
    _OWN | _RIVALS | {f"{s}.{name}": scale for s in _SLOTS for name, scale in _UNIT.items()}
)


def _per_unit(slots: tuple[str, ...], *unused: str) -> Decision:
    names = [name for name in _UNIT if name not in ("id", *unused)]
    rows = ([*(f"{slot}.{name}" for name in names), "units", "weakest", "lead"] for slot in slots)
    return Decision(tuple(chain.from_iterable(rows)), slots, shared=True)


DECISIONS = {
    "main": Decision((*_OWN, *_RIVALS), planning.MAIN_ACTIONS),
    "buy": _per_unit(rules.SHOP_ACTIONS, "place", "front", "misplacement"),
    "sell": _per_unit(rules.FIELD_ACTIONS, "front", "misplacement"),
    "swap": _per_unit(rules.FIELD_ACTIONS, "value_edge", "copies"),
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
    standing = (
        f32(player.level),
        f32(planning.level_cost(player)),
        f32(player.health),
        f32(player.last_result),
    )
    field = (f32(player.units), f32(player.units == BOARD), f32(offer - weakest), f32(weakest))
    write(out, 0, (*money, *standing, *field, f32(first != second)))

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
        kin = max(heuristics.kin_of(tables, player, kind) - is_owned, 0)
        copies = planning.copies_of(player, kind) - is_owned
        place = 2 * slot / max(count - 1, 1) - 1
        value = heuristics.value_of(tables, player, kind, is_owned)
        write(out, at + _TRAITS, (f32(value), f32(kin), f32(copies), f32(place), f32(slot - ahead)))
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
