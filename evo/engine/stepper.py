"""One episode of a compiled game, stepped from Python by the rules that training runs."""

from functools import lru_cache
from typing import Any

import numpy as np

from evo.arrays import Flags, Singles
from evo.engine.cache import Kernel, kernel
from evo.game import Game, Tables

_RESET = -1


@lru_cache(maxsize=32)
def _step_kernel(game: Game) -> Kernel:
    reset, observe, step, forbid = game.reset, game.observe, game.step, game.forbid

    def step_once(record: Any, tables: Tables, action: int, seen: Singles, legal: Flags) -> bool:
        state, over = record[0], False
        if action == _RESET:
            reset(state, tables)
        else:
            over = step(state, tables, action)
        observe(state, tables, seen)
        legal[:] = True
        forbid(state, tables, legal)
        return over

    return kernel(step_once)


class Episode:
    """`seen` and `legal` are those of the seat to move."""

    def __init__(self, game: Game, seed: int) -> None:
        self.game, self.steps = game, 0
        self.record = np.zeros(1, game.state_dtype)
        self.record["seed"] = seed
        self.seen = np.zeros(len(game.observations), np.float32)
        self.legal = np.ones(len(game.actions), np.bool_)
        self.over = self._apply(_RESET)

    @property
    def out_of_time(self) -> bool:
        return self.steps >= self.game.max_steps

    def step(self, action: int) -> None:
        self.over, self.steps = self._apply(action), self.steps + 1

    def _apply(self, action: int) -> bool:
        step_once = _step_kernel(self.game)
        return bool(step_once(self.record, self.game.tables, action, self.seen, self.legal))
