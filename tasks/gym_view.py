"""evo's games as Gymnasium environments. Importing this module registers them."""

from typing import Any

import numpy as np

from evo import tasks
from evo.arrays import Singles
from evo.engine.rollout import CompiledArena
from evo.engine.stepper import Episode
from evo.errors import InputError, needing_extra

with needing_extra("gym"):
    import gymnasium

_LARGEST = np.finfo(np.float32).max


class GameEnv(gymnasium.Env[Singles, np.int64]):
    """A compiled game with one seat. The reward is the change in its score."""

    def __init__(self, task: tasks.TaskSpec, **options: object) -> None:
        arena = tasks.load(task, options).arena
        if not isinstance(arena, CompiledArena) or arena.game.seats > 1:
            raise InputError(f"{arena.id.name} is no compiled game with one seat.")
        self.game = arena.game
        shape = (len(self.game.observations),)
        self.observation_space = gymnasium.spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(self.game.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Singles, dict[str, Any]]:
        super().reset(seed=seed)
        episode_seed = int(self.np_random.integers(2**32)) if seed is None else seed % 2**32
        self.episode = Episode(self.game, episode_seed)
        return self.episode.seen.copy(), self._info()

    def step(self, action: np.int64) -> tuple[Singles, float, bool, bool, dict[str, Any]]:
        episode = self.episode
        if not (0 <= action < len(episode.legal) and episode.legal[action]):
            raise InputError(f"The action {action} is not legal here; see info['action_mask'].")
        before = episode.record["score"].item()
        episode.step(int(action))
        reward = episode.record["score"].item() - before
        return episode.seen.copy(), reward, episode.over, episode.out_of_time, self._info()

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.episode.legal.astype(np.int8)}


for _name in tasks.GYMNASIUM_VIEWS:
    gymnasium.register(
        f"evo/{_name}-v{tasks.load(_name).arena.id.version}",
        f"{__name__}:GameEnv",
        kwargs={"task": _name},
    )
