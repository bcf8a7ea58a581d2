"""evo's games as Gymnasium environments. Importing this module registers them."""

from pathlib import Path
from typing import Any

import numpy as np

from evo import tasks
from evo.arenas.compiled import CompiledArena
from evo.arenas.python_episodes import Environment
from evo.arenas.python_games import PlainEnvironment, PythonArena
from evo.arenas.python_stepping import PythonEpisode
from evo.arenas.stepping import Episode
from evo.errors import InputError
from evo.policies.interface import Controls, Interface
from evo.policies.policy import Policy
from evo.support.arrays import Floats32
from evo.support.extras import needing_extra
from evo.support.randomness import PrivateGlobals
from evo.support.user_code import shown
from evo.training.folder import policy_at

with needing_extra("gym"):
    import gymnasium
    from gymnasium import spaces

_LARGEST = np.finfo(np.float32).max


class GameEnv(gymnasium.Env[Floats32, Any]):
    """A plain game, or one seat of a compiled game. The reward is the change in its score.

    `opponent` is a player for the other seats; by default the task's own.
    """

    def __init__(
        self,
        task: tasks.TaskSpec,
        opponent: Policy | str | None = None,
        render_mode: None = None,
        **options: object,
    ) -> None:
        if render_mode is not None:
            raise InputError("This environment does not render. evo watch makes replays.")
        definition = tasks.load(task, options)
        self.arena = arena = definition.arena
        if isinstance(opponent, str) and Path(opponent).exists():
            opponent = policy_at(Path(opponent))
        rivals = [definition.player(opponent)] if opponent else []
        self.opponents = definition.against(rivals).context.opponents
        # A plain game may draw from the global generators, and so may whoever steps it.
        self._globals = PrivateGlobals()
        self._plain_game: Environment | None = None
        if isinstance(arena, PythonArena):
            with self._globals.in_use():
                self._plain_game = arena.make()
        if not (isinstance(arena, CompiledArena) or isinstance(self._plain_game, PlainEnvironment)):
            raise InputError(f"{arena.id.name} is neither a compiled nor a plain game.")
        shape = (len(arena.interface.observations),)
        self.observation_space = spaces.Box(-_LARGEST, _LARGEST, shape, np.float32)
        self.action_space = _action_space(arena.interface)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats32, dict[str, Any]]:
        super().reset(seed=seed)
        episode_seed = int(self.np_random.integers(2**32)) if seed is None else seed % 2**32
        self.episode: Episode | PythonEpisode
        if isinstance(self.arena, CompiledArena):
            self.episode = Episode(self.arena, episode_seed, self.opponents)
        elif isinstance(self.arena, PythonArena) and self._plain_game:
            with self._globals.in_use():
                self.episode = PythonEpisode(self.arena, self._plain_game, episode_seed)
        self._rewarded = 0.0
        return self.episode.seen.copy(), self._info()

    def step(self, action: Any) -> tuple[Floats32, float, bool, bool, dict[str, Any]]:
        episode, controls = self.episode, self.arena.interface.controls
        # The other seats may end a game before this one's first move.
        if not (episode.over or episode.out_of_time):
            move = _within(controls, action) if controls else self._legal(action)
            if self._plain_game:
                with self._globals.in_use():
                    episode.step(move)
            else:
                episode.step(move)
        reward, self._rewarded = episode.score - self._rewarded, episode.score
        return episode.seen.copy(), reward, episode.over, episode.out_of_time, self._info()

    def _legal(self, action: Any) -> int:
        legal = self.episode.legal
        if not 0 <= action < len(legal):
            raise InputError(f"The action {action} is not legal here; see info['action_mask'].")
        # Most agents know nothing of masks.
        return int(action if legal[int(action)] else self.np_random.choice(np.flatnonzero(legal)))

    def _info(self) -> dict[str, Any]:
        if self.arena.interface.controls:
            return {}
        return {"action_mask": self.episode.legal.astype(np.int8)}


def _action_space(interface: Interface) -> spaces.Space[Any]:
    if not (controls := interface.controls):
        return spaces.Discrete(len(interface.actions))
    if len(controls.buttons) == len(controls.ranges):
        return spaces.MultiBinary(len(controls.buttons))
    lows, highs = np.array(controls.ranges, np.float32).T
    return spaces.Box(lows, highs)


def _within(controls: Controls, action: Any) -> Floats32:
    """The rules may count on values inside their ranges, and on buttons of 0 or 1."""
    values, buttons = np.ravel(np.asarray(action, np.float32)), list(controls.buttons)
    if values.shape != controls.shape or np.isnan(values).any():
        raise InputError(f"An action is {controls.shape[0]} numbers here, not {shown(action)}.")
    lows, highs = np.array(controls.ranges, np.float32).T
    clipped: Floats32 = np.clip(values, lows, highs)
    clipped[buttons] = clipped[buttons] > 0.5
    return clipped


gymnasium.register("evo/game-v1", f"{__name__}:GameEnv")
for _name in tasks.GYMNASIUM_VIEWS:
    _version = tasks.load(_name).arena.id.version
    gymnasium.register(f"evo/{_name}-v{_version}", f"{__name__}:GameEnv", kwargs={"task": _name})
