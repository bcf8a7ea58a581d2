"""Faulty and unusual games that are stepped in Python."""

import random
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import evo
from evo.support.user_code import TaskExitError

pytestmark = pytest.mark.usefixtures("no_charts")

SMALL = {"epochs": 2, "population": 4, "validation_episodes": 2, "test_episodes": 10, "jobs": 1}

REGISTRATIONS = """
import gymnasium, numpy as np
from gymnasium import wrappers
from gymnasium.envs.classic_control import CartPoleEnv, PendulumEnv

unit = np.zeros(3, np.float32), np.ones(3, np.float32)
makers = {
    "Doubled-v0": lambda: wrappers.TransformReward(CartPoleEnv(), lambda reward: 2 * reward),
    "Rescaled-v0": lambda: wrappers.RescaleObservation(PendulumEnv(), *unit),
    "Narrowed-v0": lambda: wrappers.RescaleAction(PendulumEnv(), unit[0][:1], unit[1][:1]),
    "Normalized-v0": lambda: wrappers.NormalizeObservation(CartPoleEnv()),
    "Nested-v0": lambda: wrappers.ClipReward(gymnasium.make("CartPole-v1"), 0, 0.5),
}
for name, maker in makers.items():
    gymnasium.register(name, maker, max_episode_steps=30)
"""


def plain(third_step):
    """A game of five steps, whose third returns `third_step()`."""

    class Game:
        observations, actions = ("x", "y"), ("a", "b")

        def reset(self, seed):
            self.age = 0
            return np.zeros(2)

        def step(self, action):
            self.age += 1
            return third_step() if self.age == 3 else (np.ones(2), 1.0, self.age == 5)

    return Game


def environment(acted, reward=lambda action: 1.0, mask=None, length=5):
    """It refuses an action outside its space, or one that `mask(generator)` has forbidden."""

    class Environment(gymnasium.Env):
        observation_space, action_space = spaces.Box(-1, 1, (1,)), acted

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            self.age = 0
            return self.look()

        def look(self):
            self.mask = mask and mask(self.np_random)
            return np.float32([self.age % 2]), {"action_mask": self.mask} if mask else {}

        def step(self, action):
            assert acted.contains(action), action
            if mask:
                masks = self.mask if isinstance(self.mask, tuple) else [self.mask]
                places = np.ravel(action - acted.start)
                assert all(own[at] for own, at in zip(masks, places, strict=True))
            self.age += 1
            seen, info = self.look()
            return seen, reward(action), self.age == length, False, info

    return Environment


def one_legal(rng, count=3):
    return np.eye(count, dtype=np.int8)[rng.integers(count)]


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (((0, np.nan), 0, False), "'y' is missing or NaN"),
        ((np.array([np.inf, 0]), 0, False), "'x' is infinite"),
        (({"x": 1}, 0, False), "'y' is missing"),
        ((np.zeros(1), 0, False), "2 values here, not 1"),
        ((0.0, 0, False), "not of the form"),
        (((0, 0), False, 0.5), "must be True or False"),
        (((0, 0), 0, print), "must be True or False"),
        (((0, 0), 0, False, {}), "step must return"),
        (((0, 0), None, False), "reward is None"),
        (((0, 0), "1", False), "reward is '1'"),
        (((0, 0), np.ones(2), False), "reward is array"),
    ],
)
def test_a_faulty_step_stops_with_its_place(result, cause):
    with pytest.raises(evo.InputError, match=rf"on seed \d+: At step 3: .*{cause}"):
        evo.evolve(plain(lambda: result), **SMALL)


def test_a_nan_that_random_play_never_meets_stops_the_run():
    class Climb:
        observations, actions, max_steps = ("height",), ("rest", "climb"), 40

        def reset(self, seed):
            self.height = 0
            return (0,)

        def step(self, action):
            self.height = self.height + 1 if action else 0
            return (self.height if self.height < 30 else np.nan,), action, False

    with pytest.raises(evo.InputError, match="At step 30: The observation 'height'"):
        evo.evolve(Climb, epochs=20, jobs=1)


@pytest.mark.parametrize("reward", [np.array([7]), (7,), np.float16(7), np.uint8(7)])
def test_a_reward_may_be_one_number_in_any_form(reward):
    assert evo.evolve(plain(lambda: ((0, 0), reward, False)), **SMALL).test.mean == 11


def test_sys_exit_is_a_failure():
    with pytest.raises(TaskExitError, match="on seed"):
        evo.evolve(plain(sys.exit), **SMALL)
    with pytest.raises(TaskExitError):
        evo.evolve(type("Game", (plain(None),), {"__init__": lambda self: sys.exit()}))
    Path("quitting_module.py").write_text("raise SystemExit")
    with pytest.raises(TaskExitError):
        evo.evolve("gym:quitting_module:Any-v0")


def test_a_cut_is_in_the_headline_and_can_be_lifted(monkeypatch, caplog):
    monkeypatch.setattr("evo.arenas.python_games.DEFAULT_MAX_STEPS", 10)
    long = environment(spaces.Discrete(2), length=12)
    cut = evo.evolve(long, **SMALL)
    assert "did not clearly learn" in cut.report.findings[0]
    assert cut.report.findings[1].endswith(", with 100% of the episodes cut short.")
    assert "--set max_episode_steps" in caplog.text
    assert evo.evaluate(cut.path, task=long, episodes=2).metrics == {"cut_short": 1}
    for limit, score in [(11, 11), (100, 12)]:
        run = evo.evolve(long, options={"max_episode_steps": limit}, **SMALL)
        assert (run.test.mean, run.result.metrics, run.result.remark) == (score, {}, "")


@pytest.mark.parametrize("limit", [0, -1, 2.5, "10"])
def test_a_bad_step_limit_is_refused(limit):
    with pytest.raises(evo.InputError, match="max_steps must be"):
        evo.evolve(type("Game", (plain(None),), {"max_steps": limit}))


@pytest.mark.parametrize(
    "acted",
    [
        spaces.Box(-0.1, 0.1, (1,), np.float64),
        spaces.Box(0.1, 0.1, (2, 1), np.float64),
        spaces.Box(0.7, np.inf, (1,), np.float64),
        spaces.Box(np.float16(-0.3), np.float16(0.1), (2,), np.float16),
        spaces.Box(-1, 1, (), np.float32),
        spaces.MultiDiscrete([[2, 3], [4, 1]], np.uint8),
        spaces.Discrete(1),
    ],
    ids=str,
)
def test_actions_stay_inside_their_space_in_its_own_type(acted):
    run = evo.evolve(environment(acted, np.sum), step=100, **SMALL)
    assert acted.contains(evo.load(run.path).act([1.0]))


@pytest.mark.parametrize("method", ["cmaes", "baseline"])
@pytest.mark.parametrize(
    ("acted", "mask"),
    [
        (spaces.Discrete(3, start=-1), one_legal),
        (spaces.MultiDiscrete([3, 2]), lambda rng: (one_legal(rng), one_legal(rng, 2))),
    ],
)
def test_action_masks_are_obeyed(acted, mask, method):
    run = evo.evolve(environment(acted, mask=mask), method, **SMALL)
    assert run.test.mean == 5
    legal = mask(np.random.default_rng(0))
    expected = [own.argmax() for own in (legal if isinstance(legal, tuple) else [legal])]
    assert np.ravel(run.policy.act([0], legal=legal) - acted.start).tolist() == expected


@pytest.mark.parametrize("mask", [[0, 0, 0], [1], [0, 2, 1], True])
def test_a_mask_that_cannot_be_obeyed_is_refused(mask):
    with pytest.raises(evo.InputError, match="action mask"):
        evo.evolve(environment(spaces.Discrete(3), mask=lambda rng: mask), **SMALL)


def test_a_mask_may_come_from_a_method():
    class Game(plain(None)):
        def action_masks(self):
            return [False, True]

        def step(self, action):
            return (0, 0), -action, True

    assert evo.evolve(Game, **SMALL).test.mean == -1


def test_each_of_several_environments_has_its_own_mask():
    run, taxi = evo.evolve("gym:Taxi-v4", steps=20_000, **SMALL), gymnasium.make("Taxi-v4")
    assert min(run.result.scores) >= -taxi.spec.max_episode_steps  # An illegal move costs 10.


@pytest.mark.parametrize(
    "acted",
    [spaces.MultiBinary(2), spaces.Box(0, 3, (40, 40), int), spaces.Tuple([spaces.Discrete(2)])],
)
def test_other_actions_are_refused_in_one_line(acted):
    with pytest.raises(evo.InputError, match=r"^Actions of type [^\n]+ Wrap [^\n]+$"):
        evo.evolve(environment(acted))


@pytest.mark.parametrize("name", ["Doubled", "Rescaled", "Narrowed", "Normalized", "Nested"])
def test_a_wrapped_environment_scores_as_a_newly_made_one(name, monkeypatch):
    monkeypatch.setattr(sys, "path", [folder for folder in sys.path if folder])
    Path("registrations.py").write_text(REGISTRATIONS)
    task = f"registrations:{name}-v0"
    run = evo.evolve(f"gym:{task}", **SMALL)
    assert ("newly made" in run.result.remark) == (name == "Normalized")
    played = evo.evaluate(run.path, task=f"gym:{task}", episodes=3, jobs=1)
    for seed, expected in zip(played.seeds.tolist(), played.scores, strict=True):
        made = gymnasium.make(task)
        seen, score, ends = made.reset(seed=seed)[0], 0, ()
        while not any(ends):
            seen, reward, *ends, _ = made.step(run.policy.act(seen))
            score += reward
        assert score == pytest.approx(expected)


def test_a_game_that_ignores_its_seed_does_not_pass_unnoticed():
    class Hoard(plain(lambda: ((0, 0), 0, False))):
        coins = 0

        def step(self, action):
            self.coins += 1
            return (0, 0), self.coins, True

    with pytest.raises(evo.InputError, match="depend on those before them"):
        evo.evolve(Hoard, **SMALL)
    unseeded = plain(lambda: ((0, 0), random.SystemRandom().random(), False))
    assert "cannot be repeated" in evo.evolve(unseeded, **SMALL).result.remark


@pytest.mark.parametrize(
    ("options", "target"),
    [
        ({}, 475),
        ({"max_episode_steps": 500, "render_mode": "rgb_array"}, 475),
        ({"max_episode_steps": 2000}, None),
        ({"sutton_barto_reward": True}, None),
    ],
)
def test_a_threshold_holds_for_the_registered_options_only(options, target):
    definition = evo.tasks.load("gym:CartPole-v1", options)
    assert definition.defaults.get("target") == target
    assert bool(definition.remark) == (target is None)


def test_a_mask_may_be_an_attribute():
    class Game:
        observations, actions = ("x",), ("legal", "tempting")

        def reset(self, seed):
            self.action_masks = [True, False]
            return (0,)

        def step(self, action):
            return (0,), action, True

    assert evo.evolve(Game, epochs=2, jobs=1).test.mean == 0
