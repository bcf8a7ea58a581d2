"""Observations without a verdict: what a player sees, finds in the unit table, or counts."""

from typing import Any

from numpy import float32 as f32

from evo.game import Decision, Scale, State, compiled, write
from evo.support.arrays import Floats32
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.game import observations, planning
from evo.tasks.battler.game.catalog import FACTS, Catalog
from evo.tasks.battler.game.observations import FLAG, SHARE, per_unit, relations, standing
from evo.tasks.battler.game.planning import Player
from evo.tasks.battler.game.rules import FIELD_ACTIONS, SEATS, SHOP_ACTIONS
from evo.tasks.battler.rosters.units import BOARD

_OWN = ("round", "gold", "level", "level_cost", "health", "last_result", "units", "is_full")
_STATS, _LEVEL, _TOTAL = Scale(0.8, 0.4), Scale(0.5, 0.25), Scale(4, 2.5)
_WHOLE = {name: observations.OBSERVATIONS[name] for name in (*_OWN, "alive", "rival_health")} | {
    "rival_stats": _TOTAL,
    "field_stats": _TOTAL,
    "field_min_stats": _STATS,
    "field_min_level": _LEVEL,
    "shop_max_stats": _STATS,
    "shop_max_level": _LEVEL,
}
_UNIT = (
    dict.fromkeys(FACTS, FLAG)
    | dict.fromkeys(("attack", "health", "level"), SHARE)
    | observations.RELATIONS
)
OBSERVATIONS = _WHOLE | observations.of_all_slots(_UNIT)

DECISIONS = {
    "main": Decision(tuple(_WHOLE), planning.MAIN_ACTIONS),
    "buy": per_unit(SHOP_ACTIONS, _UNIT, unused=("place",)),
    "sell": per_unit(FIELD_ACTIONS, _UNIT, unused=("place",)),
    "swap": per_unit(FIELD_ACTIONS, _UNIT, unused=("kin", "copies")),
}

_ATTACK, _HEALTH, _UNIT_LEVEL = map(FACTS.index, ("attack", "health", "level"))
_RIVALS_AT, _SHOP_AT, _FACTS, _PER_UNIT = len(_OWN), len(_WHOLE), len(FACTS), len(_UNIT)


@compiled
def observe(state: State, tables: Catalog, out: Floats32) -> None:
    player = state.players[state.seat]
    field = f32(player.units), f32(player.units == BOARD)
    write(out, 0, (f32(state.round), f32(player.gold), *standing(player), *field))

    health = stats = f32(0)
    for seat in range(SEATS):
        rival = state.players[seat]
        if seat != state.seat and not rival.placed:
            health, stats = health + f32(rival.health), stats + _total_stats(tables, rival.shown)
    rivals = f32(max(state.alive - 1, 1))
    totals = health / rivals, stats / rivals, _total_stats(tables, player.field)
    extremes = *_extremes(tables, player.field, True), *_extremes(tables, player.shop, False)
    write(out, _RIVALS_AT, (f32(state.alive), *totals, *extremes))
    _describe(tables, player, player.shop, False, out[_SHOP_AT:])
    _describe(tables, player, player.field, True, out[_SHOP_AT + BOARD * _PER_UNIT :])


@compiled
def _stats(tables: Catalog, kind: int) -> f32:
    return f32(tables.facts[kind, _ATTACK] + tables.facts[kind, _HEALTH])


@compiled
def _total_stats(tables: Catalog, row: Any) -> f32:
    total = f32(0)
    for slot in range(BOARD):
        if row[slot] != EMPTY:
            total += _stats(tables, row[slot])
    return total


@compiled
def _extremes(tables: Catalog, row: Any, are_least: bool) -> tuple[f32, f32]:
    """Of the stats and of the levels, or 0 for an empty row."""
    stats = level = f32(0)
    for slot in range(BOARD):
        if row[slot] != EMPTY:
            own_stats, own_level = _stats(tables, row[slot]), tables.facts[row[slot], _UNIT_LEVEL]
            if slot and are_least:
                stats, level = min(stats, own_stats), min(level, own_level)
            else:
                stats, level = max(stats, own_stats), max(level, own_level)
    return stats, level


@compiled
def _describe(tables: Catalog, player: Player, row: Any, is_owned: bool, out: Floats32) -> None:
    count = player.units if is_owned else player.offers
    out[count * _PER_UNIT : BOARD * _PER_UNIT] = 0
    for slot in range(count):
        at = slot * _PER_UNIT
        for fact in range(_FACTS):
            out[at + fact] = tables.facts[row[slot], fact]
        write(out, at + _FACTS, relations(tables, player, row[slot], slot, is_owned))
