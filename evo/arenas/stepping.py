"""One episode of a compiled game, stepped from Python by the rules that training runs."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from evo.arenas.compiled import CompiledArena
from evo.compiling.cache import Kernel, compile_by, kernel
from evo.compiling.simd import LANES, stack
from evo.engine.episodes import DICE, PAUSE, chooser, episode_loop
from evo.game import Game, State, Tables, compiled
from evo.policies.compiled.layout import Layout, lay_out, padded, units_needed
from evo.policies.policy import Policy
from evo.support.arrays import Flags, Floats32, Ints


@lru_cache(maxsize=32)
def _step_kernel(game: Game) -> Kernel:
    """It plays the caller's action, and then the other seats until the caller is asked again."""
    reset, observe, turn, forbid = game.reset, game.observe, game.turn, game.forbid
    choose, observations, actions = chooser(game), len(game.observations), len(game.actions)

    @compiled
    def decide(state: State, tables: Tables, age: int, players: Any) -> int:
        layout, opponents, seating, first_age, action, seen, legal, units, dice = players
        seat, decision = turn(state, tables)
        rival = seating[seat] - 1
        if rival < 0:
            return int(action) if age == first_age else PAUSE
        part, weights = layout.parts[rival, decision], opponents[rival]
        return choose(state, tables, layout, part, weights, seen, legal, units, 0.0, dice, False)

    play_on = episode_loop(game, decide)

    def step_once(
        record: Any,
        tables: Tables,
        layout: Layout,
        opponents: Floats32,
        seating: Ints,
        units: Floats32,
        seen: Floats32,
        legal: Flags,
        age: int,
        action: int,
    ) -> tuple[int, bool]:
        state, dice = record[0], stack(1, DICE)[0]
        if action == PAUSE:
            reset(state, tables)
        theirs, allowed = stack(observations, np.float32), stack(actions, np.bool_)
        theirs[:] = 0
        players = layout, opponents, seating, age, action, theirs, allowed, units, dice
        age, over = play_on(state, tables, age, players)
        if not seating[turn(state, tables)[0]]:
            observe(state, tables, seen)
            legal[:] = True
            forbid(state, tables, legal)
        return age, over

    return kernel(step_once)


@lru_cache(maxsize=32)
def _choice_kernel(game: Game) -> Kernel:
    choose, turn = chooser(game), game.turn

    def choose_once(
        record: Any,
        tables: Tables,
        layout: Layout,
        parameters: Floats32,
        seen: Floats32,
        legal: Flags,
        units: Floats32,
    ) -> int:
        state, dice = record[0], stack(1, DICE)[0]
        part = layout.parts[0, turn(state, tables)[1]]
        return choose(state, tables, layout, part, parameters, seen, legal, units, 0.0, dice, True)

    return kernel(choose_once)


class Agent:
    """A policy or a script that answers for any state of its game."""

    def __init__(self, arena: CompiledArena, policy: Policy) -> None:
        game = arena.game
        layout = lay_out(arena.interface, [policy.parts], list(game.decisions), game.scripts)
        self.seen = np.zeros(len(game.observations), np.float32)
        legal = np.ones(len(game.actions), np.bool_)
        units = np.zeros(units_needed(layout) + LANES, np.float32)
        self._kernel = _choice_kernel(game)
        self._rest = (arena.tables, layout, padded([policy.vector])[0], self.seen, legal, units)
        if not self._kernel.signatures:
            types = tuple(map(numba.typeof, (np.zeros(1, game.state_dtype), *self._rest)))
            compile_by(partial(self._kernel.compile, types), arena.id.name)

    def choose(self, record: NDArray[np.void]) -> int:
        return int(self._kernel(record, *self._rest))


class Episode:
    """The game as one seat meets it. The seed picks that seat and the others' `opponents`."""

    def __init__(self, arena: CompiledArena, seed: int, opponents: Sequence[Policy] = ()) -> None:
        self.game, self.tables, self.steps = arena.game, arena.tables, 0
        seating = arena.seating(np.array([seed]), len(opponents))[0]
        self.seat, parts = int(seating.argmin()), [own.parts for own in opponents]
        layout = lay_out(arena.interface, parts, list(arena.decisions), arena.scripts)
        units = np.zeros(units_needed(layout) + LANES, np.float32)
        self._others = layout, padded([own.vector for own in opponents]), seating, units
        self.record = np.zeros(1, self.game.state_dtype)
        self.record["seed"] = seed
        self.seen = np.zeros(len(self.game.observations), np.float32)
        self.legal = np.ones(len(self.game.actions), np.bool_)
        self.step(PAUSE)

    @property
    def out_of_time(self) -> bool:
        return self.steps >= self.game.max_steps

    @property
    def score(self) -> float:
        return float(self.record["score"].flat[self.seat])

    def step(self, action: int) -> None:
        """Act, and let the other seats answer."""
        arguments = self.record, self.tables, *self._others, self.seen, self.legal
        self.steps, self.over = _step_kernel(self.game)(*arguments, self.steps, action)
