"""One episode of a compiled game, stepped from Python by the rules that training runs."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from evo.arenas.compiled import CompiledArena
from evo.compiling.cache import Kernel, compile_by, kernel
from evo.engine.episodes import PAUSE, Scratch, chooser, episode_loop, scratch_for, seat_players
from evo.game import Game, State, Tables, compiled
from evo.policies.compiled.layout import Layout, lay_out, padded
from evo.policies.policy import Policy
from evo.support.arrays import Flags, Floats32, Ints


@lru_cache(maxsize=32)
def _step_kernel(game: Game) -> Kernel:
    """It plays the caller's action, and then the other seats until the caller is asked again."""
    reset, observe, turn, forbid = game.reset, game.observe, game.turn, game.forbid
    choose, checked = chooser(game), game.checked

    @compiled
    def decide(state: State, tables: Tables, age: int, players: Any) -> int:
        layout, opponents, seating, scratch, first_age, action = players
        seat, decision = turn(state, tables)
        rival = seating[seat] - 1
        if rival < 0:
            return int(action) if age == first_age else PAUSE
        part, weights = layout.parts[rival, decision], opponents[rival]
        return choose(state, tables, seat, decision, layout, part, weights, scratch, 0.0, False)

    play_on = episode_loop(game, decide)

    def step_once(
        record: Any,
        tables: Tables,
        layout: Layout,
        opponents: Floats32,
        seating: Ints,
        scratch: Scratch,
        seen: Floats32,
        legal: Flags,
        age: int,
        action: int,
    ) -> tuple[int, bool]:
        state = record[0]
        if action == PAUSE:
            reset(state, tables)
            seat_players(scratch, state.seed)
        players = layout, opponents, seating, scratch, age, action
        age, over = play_on(state, tables, age, players, scratch.controls)
        # A user's rules need not answer once the game is over, as on a full board.
        if not (checked and over) and not seating[turn(state, tables)[0]]:
            observe(state, tables, seen)
            legal[:] = True
            forbid(state, tables, legal)
        return age, over

    return kernel(step_once)


@lru_cache(maxsize=32)
def _choice_kernel(game: Game) -> Kernel:
    choose, turn = chooser(game), game.turn

    def choose_once(
        record: Any, tables: Tables, layout: Layout, parameters: Floats32, scratch: Scratch
    ) -> int:
        state = record[0]
        decision = turn(state, tables)[1]
        part = layout.parts[0, decision]
        return choose(state, tables, 0, decision, layout, part, parameters, scratch, 0.0, True)

    return kernel(choose_once)


class Agent:
    """A policy or a script that answers for any state of one seat in one game."""

    def __init__(self, arena: CompiledArena, policy: Policy) -> None:
        game = arena.game
        layout = lay_out(arena.interface, [policy.parts], list(game.decisions), arena.scripts)
        scratch = scratch_for(game, layout)
        self.seen = scratch.seen
        self._kernel = _choice_kernel(game)
        self._rest = (arena.tables, layout, padded([policy.vector])[0], scratch)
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
        self._scratch = scratch_for(self.game, layout)
        self._others = layout, padded([own.vector for own in opponents]), seating, self._scratch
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

    def step(self, action: int | Floats32) -> None:
        """Act, and let the other seats answer. Controls have to lie within their ranges."""
        if isinstance(action, np.ndarray):
            self._scratch.controls[:], action = action, 0
        arguments = self.record, self.tables, *self._others, self.seen, self.legal
        self.steps, self.over = _step_kernel(self.game)(*arguments, self.steps, action)
