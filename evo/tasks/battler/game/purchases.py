"""What a table of equal players buys in the full game, and how they place with each unit."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evo.authoring import CompiledArena, Context, Policy
from evo.support.arrays import Flags, Floats, Ints
from evo.support.records import Record
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.game.rules import BUYING, SEATS
from evo.tasks.battler.rosters.units import Roster

FEWEST_BUYERS = 20


class Purchase(Record):
    name: str
    offered: int
    bought: int
    """Players to whom it was offered in their game, and those who bought it."""
    placement: float | None = None
    """The buyers' mean, if there are enough of them."""
    lead: float | None = None
    """The places by which they end ahead of those who bought other units of its level."""
    error: float | None = None
    """The standard error of that."""


def purchases(
    arena: CompiledArena, player: Policy, roster: Roster, seeds: Ints
) -> Iterator[Purchase]:
    context, count = Context(opponents=(player,)), len(roster.units)
    games = [
        _shopping(arena.trajectory(player, seed, context).states, count) for seed in seeds.tolist()
    ]
    offered, bought, places = map(np.concatenate, zip(*games, strict=True))
    levels = np.array([unit.level for unit in roster.units])
    for unit in roster.draftable:
        own, figures = places[bought[:, unit]], {}
        # Only those who last get to buy at a high level, so units compare within their own.
        others = bought[:, (levels == levels[unit]) & (np.arange(count) != unit)].sum(axis=1)
        if len(own) >= FEWEST_BUYERS:
            figures["placement"] = own.mean()
        if figures and others.any():
            figures["lead"] = np.average(places, weights=others) - own.mean()
            figures["error"] = own.std() / len(own) ** 0.5
        name = roster.units[unit].name
        yield Purchase(name=name, offered=offered[:, unit].sum(), bought=len(own), **figures)


def _shopping(states: Any, count: int) -> tuple[Flags, Flags, Floats]:
    """[seat, unit]: whether it was offered and whether it was bought; and each seat's place."""
    steps, seats = np.arange(len(states) - 1), states["seat"][:-1]
    shops = states["players"]["shop"]
    before, after = shops[steps, seats], shops[steps + 1, seats]
    offered, bought = np.zeros((2, SEATS, count + 1), np.bool_)
    offered[seats[:, None], before] = True
    is_buying = states["decision"][:-1] == BUYING
    taken = before[steps, (before != after).argmax(axis=1)]
    bought[seats[is_buying], taken[is_buying]] = True
    return offered[:, :EMPTY], bought[:, :EMPTY], states["placement"][-1].astype(np.float64)
