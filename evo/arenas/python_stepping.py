"""One episode of a Python game, stepped by its caller."""

from contextlib import suppress
from typing import Any

import numpy as np

from evo.arenas.python_episodes import Environment, NotFiniteError
from evo.arenas.python_games import PythonArena
from evo.errors import InputError
from evo.support.user_code import as_number


class _LastStepWrapper:
    """Keeps what a step returned. Masks are looked for through `env`, as in any wrapper."""

    def __init__(self, env: Environment) -> None:
        self.env = env
        self.result: Any = None

    def reset(self, *, seed: int) -> Any:
        return self.env.reset(seed=seed)

    def step(self, action: Any) -> Any:
        self.result = self.env.step(action)
        return self.result


class PythonEpisode:
    """It seeds and uses the global random generators."""

    def __init__(self, arena: PythonArena, environment: Environment, seed: int) -> None:
        self.interface, self._wrapper = arena.interface, _LastStepWrapper(environment)
        self.seen = np.zeros(len(self.interface.observations), np.float32)
        self.legal = np.ones(len(self.interface.actions), np.bool_)
        self.steps, self.score, self.over, self.out_of_time = 0, 0.0, False, False
        self._play = arena.episodes.play(self._wrapper, seed, self.seen, self.legal)
        next(self._play)
        self._check_seen()

    def step(self, action: Any) -> None:
        self.steps += 1
        try:
            self._play.send(action)
        except StopIteration as end:
            self.score, self.out_of_time = end.value.score, end.value.is_cut
            self.over = not self.out_of_time
            self._see_the_end()
        else:
            self.score += as_number(self._wrapper.result[1], "reward")
            self._check_seen()

    def _check_seen(self) -> None:
        if not np.isfinite(self.seen).all():
            self._play.throw(NotFiniteError())

    def _see_the_end(self) -> None:
        """Training never reads the last observation, so a game may give anything there."""
        last = np.empty_like(self.seen)
        with suppress(InputError, LookupError, TypeError, ValueError):
            self.interface.encode(self._wrapper.result[0], last)
            if np.isfinite(last).all():
                self.seen[:] = last
