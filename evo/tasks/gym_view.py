"""evo's games as Gymnasium environments. Importing this module registers them."""

from typing import Any

import numpy as np

from evo import tasks
from evo.arenas.compiled import CompiledArena
from evo.arenas.stepping import Episode
from evo.errors import InputError
from evo.policies.policy import Policy
from evo.support.arrays import Floats32
from evo.support.extras import needing_extra

with needing_extra("gym"):
    import gymnasium

_LARGEST = np.finfo(np.float32).max


class GameEnv(gymnasium.Env[Floats32, np.int64]):
    """One seat of a compiled game. The reward is the change in its score.

    `opponent` is a policy or a built-in player for the other seats; by default the task's own.
    """

    def __init__(
        self, task: tasks.TaskSpec, opponent: Policy | str | None = None, **options: object
    ) -> None:
        definition = tasks.load(task, options)
        if not isinstance(arena := definition.arena, CompiledArena):
            raise InputError(f"{arena.id.name} is no compiled game.")
        rivals = definition.against(
            [definition.player(opponent)] if opponent else []
        ).context.opponents
        self.arena, self.opponents = arena, rivals
        self.game = arena.game
        shape = (len(self.game.observations),)
        self.observation_space = gymnasium.spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(self.game.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats32, dict[str, Any]]:
        super().reset(seed=seed)
        episode_seed = int(self.np_random.integers(2**32)) if seed is None else seed % 2**32
        self.episode = Episode(self.arena, episode_seed, self.opponents)
        return self.episode.seen.copy(), self._info()

    def step(self, action: np.int64) -> tuple[Floats32, float, bool, bool, dict[str, Any]]:
        episode = self.episode
        if not 0 <= action < len(episode.legal):
            raise InputError(f"The action {action} is not legal here; see info['action_mask'].")
        if not episode.legal[action]:  # Most agents know nothing of masks.
            action = self.np_random.choice(np.flatnonzero(episode.legal))
        before = episode.score
        episode.step(int(action))
        reward = episode.score - before
        return episode.seen.copy(), reward, episode.over, episode.out_of_time, self._info()

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.episode.legal.astype(np.int8)}


for _name in tasks.GYMNASIUM_VIEWS:
    _version = tasks.load(_name).arena.id.version
    gymnasium.register(f"evo/{_name}-v{_version}", f"{__name__}:GameEnv", kwargs={"task": _name})
