"""Sub-choices from real games, with the right answers from simulated fights."""

from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np

from evo.authoring import CompiledArena, Context, TaskDefinition, Workers
from evo.errors import InputError
from evo.support.arrays import Floats, Floats32, Ints
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks.battler.fights.base import points
from evo.tasks.battler.fights.board import EMPTY
from evo.tasks.battler.fights.simulator import Simulator
from evo.tasks.battler.game import rules
from evo.tasks.battler.game.observations import OBSERVATIONS
from evo.tasks.battler.game.planning import PASS
from evo.tasks.battler.rosters.units import BOARD

type Choice = Literal["buy", "sell", "swap"]

STATES = {Purpose.TRAINING: 4000, Purpose.VALIDATION: 600, Purpose.TEST: 1200}
"""At most, before the ties are left out."""
MOST_GAMES = 2000
MOST_FIGHTS_AN_OPTION, MOST_FIGHTS_A_STATE = 400, 4200
TIE = 0.02
"""The lead in win rate that the best option needs over the next. Closer states are left out."""

_COLUMNS = {name: index for index, name in enumerate(OBSERVATIONS)}


class Examples(NamedTuple):
    seen: Floats32  # [state, observation]
    rates: Floats
    """[state, option]: the win rate after each unit bought or sold, or each pair swapped."""


def options_of(choice: Choice, units: int) -> list[tuple[int, ...]]:
    return list(combinations(range(units), 2 if choice == "swap" else 1))


def gather(game: TaskDefinition, choice: Choice, units: int, purpose: Purpose) -> Examples:
    """States from games that no other purpose shares."""
    arena, greedy, rng = game.arena, game.players["greedy"], np.random.default_rng(purpose)
    assert isinstance(arena, CompiledArena)
    seeds = episode_seeds(purpose, 1, MOST_GAMES)
    decision_log = arena.record(greedy, seeds, Context(opponents=(greedy,)))
    seen, actions = (
        rows[decision_log.decisions == rules.MAIN]
        for rows in (decision_log.seen, decision_log.actions)
    )
    rounds, fields = seen[:, _COLUMNS["round"]], _kinds(seen, rules.FIELD_ACTIONS)
    shops = _kinds(seen, rules.SHOP_ACTIONS)
    fitting = np.flatnonzero(((shops if choice == "buy" else fields) != EMPTY).sum(axis=1) == units)
    # A state is met again after each action that leaves it as it is.
    distinct = np.unique(
        np.hstack([fields, shops * (choice == "buy")])[fitting], axis=0, return_index=True
    )[1]
    picked = rng.permutation(fitting[distinct])[: STATES[purpose]]

    simulator, rates = Simulator(arena.tables.fights, Workers.of(None)), []
    fights = min(MOST_FIGHTS_AN_OPTION, MOST_FIGHTS_A_STATE // len(options_of(choice, units)))
    finished = actions == PASS
    for number in np.unique(rounds[picked]):
        rows, rivals = picked[rounds[picked] == number], fields[finished & (rounds == number)]
        worth = seen[rows][:, [_COLUMNS[f"{slot}.worth"] for slot in rules.FIELD_ACTIONS]]
        outcomes = _outcomes(choice, units, fields[rows], shops[rows], worth)
        if (
            choice == "sell"
        ):  # Their rivals too give up a unit, or nearly every fight would be lost.
            rivals = rivals[:, : units - 1]
        firsts = np.arange(outcomes[..., 0].size)[:, None]
        seconds = rng.integers(len(rivals), size=fights)
        margins = simulator.margins(
            outcomes.reshape(-1, BOARD), rivals, firsts, seconds, np.resize(seeds, fights)
        )
        rates.append((rows, points(margins).mean(axis=1).reshape(len(rows), -1)))
    if rates:
        rows, table = map(np.concatenate, zip(*rates, strict=True))
        runner_up, best = np.sort(table, axis=1)[:, -2:].T
        if (clear := rng.permutation(np.flatnonzero(best - runner_up >= TIE))).size:
            return Examples(seen[rows[clear]], table[clear])
    raise InputError(f"These units give no games with a clear {choice} among {units}.")


def _kinds(seen: Floats32, slots: tuple[str, ...]) -> Ints:
    ids, healths = (
        seen[:, [_COLUMNS[f"{slot}.{name}"] for slot in slots]] for name in ("id", "health")
    )
    return np.where(healths > 0, ids, EMPTY).astype(np.int64)


def _outcomes(choice: Choice, units: int, fields: Ints, shops: Ints, worth: Floats32) -> Ints:
    """[state, option, place]: the field after each option."""
    options, states = options_of(choice, units), np.arange(len(fields))
    outcomes = np.repeat(fields[:, None], len(options), axis=1)
    for number, slots in enumerate(options):
        if choice == "swap":
            outcomes[:, number, slots] = fields[:, slots[::-1]]
        elif choice == "sell":
            outcomes[:, number, :-1], outcomes[:, number, -1] = (
                np.delete(fields, slots, axis=1),
                EMPTY,
            )
        else:  # To the first free place, or in place of the unit of least worth.
            places = np.where(fields == EMPTY, -np.inf, worth).argmin(axis=1)
            outcomes[states, number, places] = shops[:, slots[0]]
    return outcomes
