"""One episode of a compiled game, stepped from Python by the rules that training runs."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from evo.arrays import Flags, Singles
from evo.engine.cache import Kernel, compile_by, kernel
from evo.engine.kernels import DICE, chooser
from evo.engine.parts import Wiring
from evo.engine.rollout import CompiledArena
from evo.engine.simd import LANES, stack
from evo.engine.wiring import padded, units_needed, wire
from evo.game import Game, Tables
from evo.policies.policy import Policy

_RESET = -1


@lru_cache(maxsize=32)
def _step_kernel(game: Game) -> Kernel:
    reset, observe, step = game.reset, game.observe, game.step
    turn, forbid = game.turn, game.forbid

    def step_once(
        record: Any, tables: Tables, action: int, seat: int, seen: Singles, legal: Flags
    ) -> tuple[bool, int]:
        state, over = record[0], False
        if action == _RESET:
            reset(state, tables)
        else:
            over = step(state, tables, action)
        to_move = turn(state, tables)[0]
        if to_move == seat:
            observe(state, tables, seen)
            legal[:] = True
            forbid(state, tables, legal)
        return over, to_move

    return kernel(step_once)


@lru_cache(maxsize=32)
def _choice_kernel(game: Game) -> Kernel:
    choose, turn = chooser(game), game.turn

    def choose_once(
        record: Any,
        tables: Tables,
        wiring: Wiring,
        parameters: Singles,
        seen: Singles,
        legal: Flags,
        units: Singles,
    ) -> int:
        state, dice = record[0], stack(1, DICE)[0]
        part = wiring.parts[0, turn(state, tables)[1]]
        return choose(state, tables, wiring, part, parameters, seen, legal, units, 0.0, dice, True)

    return kernel(choose_once)


class Mover:
    """A policy or a script that answers for any state of its game."""

    def __init__(self, arena: CompiledArena, policy: Policy) -> None:
        game = arena.game
        wiring = wire(arena.interface, [policy.parts], list(game.decisions), game.scripts)
        self.seen = np.zeros(len(game.observations), np.float32)
        legal = np.ones(len(game.actions), np.bool_)
        units = np.zeros(units_needed(wiring) + LANES, np.float32)
        self._kernel = _choice_kernel(game)
        self._rest = (arena.tables, wiring, padded([policy.vector])[0], self.seen, legal, units)
        if not self._kernel.signatures:
            types = tuple(map(numba.typeof, (np.zeros(1, game.state_dtype), *self._rest)))
            compile_by(partial(self._kernel.compile, types), arena.id.name)

    def choose(self, record: NDArray[np.void]) -> int:
        return int(self._kernel(record, *self._rest))


class Episode:
    """The game as one seat meets it. The seed picks that seat and the others' `opponents`."""

    def __init__(self, arena: CompiledArena, seed: int, opponents: Sequence[Mover] = ()) -> None:
        self.game, self.tables, self.steps = arena.game, arena.tables, 0
        seating = arena.seating(np.array([seed]), len(opponents))[0].tolist()
        self.seat = seating.index(0)
        self._others = {seat: opponents[row - 1] for seat, row in enumerate(seating) if row}
        self.record = np.zeros(1, self.game.state_dtype)
        self.record["seed"] = seed
        self.seen = np.zeros(len(self.game.observations), np.float32)
        self.legal = np.ones(len(self.game.actions), np.bool_)
        self.step(_RESET)

    @property
    def out_of_time(self) -> bool:
        return self.steps >= self.game.max_steps

    @property
    def score(self) -> float:
        return float(self.record["score"].flat[self.seat])

    def step(self, action: int) -> None:
        """Act, and let the other seats answer."""
        step_once, view = _step_kernel(self.game), (self.seat, self.seen, self.legal)
        while True:
            self.steps += action != _RESET
            self.over, to_move = step_once(self.record, self.tables, action, *view)
            if self.over or self.out_of_time or to_move == self.seat:
                return
            action = self._others[to_move].choose(self.record)
