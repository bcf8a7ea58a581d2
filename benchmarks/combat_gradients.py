"""Stable-Baselines3's DQN and PPO beside evo on `combat`, with equal wall time on one core each.

All see the designed observations, train against `heuristic`, and are tested on the same games.

python benchmarks/combat_gradients.py --seconds 60 --seeds 3
"""

import argparse
import tempfile
from time import perf_counter

import gymnasium
import numpy as np
import torch
from joblib import Parallel, delayed
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.callbacks import BaseCallback

import evo
from evo.tasks.combat.state import FIRST_MOVE
from evo.tasks.gym_view import GameEnv

TEST_GAMES = 1000


class ForLearners(gymnasium.Wrapper):
    """Scaled observations. As in the slides, an illegal action becomes a random legal one."""

    def __init__(self, seed: int) -> None:
        super().__init__(GameEnv("combat", score="slides"))
        self.centers, self.spreads = np.array(list(self.env.arena.scales.values()), "f").T
        self.action_space = gymnasium.spaces.Discrete(FIRST_MOVE)
        self.rng = np.random.default_rng(seed)

    def reset(self, **keywords):
        seen, info = self.env.reset(**keywords)
        return self.scaled(seen), info

    def step(self, action):
        legal = np.flatnonzero(self.env.episode.legal)
        action += FIRST_MOVE * (legal[0] >= FIRST_MOVE)
        seen, reward, *rest = self.env.step(action if action in legal else self.rng.choice(legal))
        return self.scaled(seen), reward / 10, *rest

    def scaled(self, seen):
        return (seen - self.centers) / self.spreads


class Clock(BaseCallback):
    def __init__(self, seconds: float) -> None:
        super().__init__()
        self.end = perf_counter() + seconds

    def _on_step(self) -> bool:
        return perf_counter() < self.end


def by_gradients(kind: type, seed: int, seconds: float) -> tuple[float, int]:
    torch.set_num_threads(1)
    env, wins = ForLearners(seed), 0
    env.reset()  # compiles
    # DQN's exploration is paced by the steps asked for, so those are about what it can play.
    model = kind("MlpPolicy", env, seed=seed, device="cpu")
    model.learn(int(10_000 * seconds), callback=Clock(seconds))
    for game in range(TEST_GAMES):
        (seen, _), is_over = env.reset(seed=game), False
        while not is_over:
            seen, _, ended, cut, _ = env.step(int(model.predict(seen, deterministic=True)[0]))
            is_over = ended or cut
        wins += env.env.episode.record["win_rate"][0, env.env.episode.seat]
    return wins / TEST_GAMES, model.num_timesteps


def by_evolution(_: None, seed: int, seconds: float) -> tuple[float, int]:
    with tempfile.TemporaryDirectory() as folder:
        run = evo.evolve("combat", seed=seed, time=seconds, jobs=1, out=folder)
        return evo.evaluate(run, episodes=TEST_GAMES, jobs=1).metrics["win_rate"], run.result.steps


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seeds", type=int, default=3)
    arguments = parser.parse_args()
    learners = {"DQN": (by_gradients, DQN), "PPO": (by_gradients, PPO), "evo": (by_evolution, None)}
    runs = [(name, seed) for name in learners for seed in range(1, arguments.seeds + 1)]
    results = Parallel(-1)(
        delayed(learners[name][0])(learners[name][1], seed, arguments.seconds)
        for name, seed in runs
    )
    for (name, seed), (win_rate, steps) in zip(runs, results, strict=True):
        print(f"{name}, seed {seed}: wins {win_rate:.3f} after {steps:,} steps")


if __name__ == "__main__":
    main()
