import gymnasium
import numba
import numpy as np
import pytest

from evo import tasks
from evo.parallel.workers import Workers
from evo.problems.families import Architecture
from evo.tasks import cartpole

FIELDS = list(cartpole.GAME.observations)


@numba.njit
def step(states, action):
    return cartpole.step(states[0], (), action)


def test_steps_equal_gymnasiums():
    environment, rng = gymnasium.make("CartPole-v1"), np.random.default_rng(0)
    assert environment.spec.max_episode_steps == cartpole.GAME.max_steps
    for seed in range(50):
        expected, ended = environment.reset(seed=seed)[0], False
        states = np.zeros(1, cartpole.GAME.state_dtype)
        while not ended:
            states[FIELDS][0] = tuple(expected)
            action, before = int(rng.integers(2)), states["score"][0]
            expected, reward, ended, _, _ = environment.step(action)
            assert step(states, action) == ended
            assert states[FIELDS][0].item() == pytest.approx(expected, abs=1e-6)
            assert states["score"][0] - before == reward


def test_teams_of_lanes_score_games_of_unequal_length_as_single_lanes_do():
    definition, rng = tasks.load("cartpole"), np.random.default_rng(0)
    task = definition.task(Architecture(hidden=(64,)))
    candidates, seeds = np.array([task.space.sample(rng) for _ in range(70)]), np.arange(7)
    together = task.evaluate(candidates, seeds, definition.context, Workers(2))
    apart = [
        task.evaluate(candidates, seed, definition.context, Workers(1)) for seed in seeds[:, None]
    ]
    assert np.array_equal(together.values, np.hstack([own.values for own in apart]))
    assert together.steps == together.values.sum()
