import sys

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env

import evo
from evo.support.seeds import Purpose, episode_seeds
from evo.tasks import gym_view

pytestmark = pytest.mark.usefixtures("no_charts")

SEEN = spaces.Dict(
    [
        ("z", spaces.Discrete(3, start=-1)),
        ("a", spaces.Tuple([spaces.MultiBinary(2), spaces.Box(90, 110, (2, 2))])),
        ("m", spaces.MultiDiscrete([2, 3], start=[5, 0])),
    ]
)
ACTIONS = {
    "discrete": spaces.Discrete(3, start=-1),
    "several": spaces.MultiDiscrete([3, 2], start=[-1, 7]),
    "box": spaces.Box(np.float32([-1, 0]), np.float32([1, np.inf])),
}


class Echo(gymnasium.Env):
    """Repeat the observation `z` as the action's first entry."""

    def __init__(self, kind):
        self.observation_space, self.action_space = SEEN, ACTIONS[kind]

    def reset(self, *, seed=None, options=None):
        SEEN.seed(seed)
        self.seen = SEEN.sample()
        return self.seen, {}

    def step(self, action):
        assert self.action_space.contains(action), action
        return self.seen, -abs(np.ravel(action)[0] - self.seen["z"]), True, False, {}


def play(policy, environment, seed):
    observation, score, over = environment.reset(seed=int(seed))[0], 0, False
    while not over:
        observation, reward, *ends, _ = environment.step(policy.act(observation))
        score, over = score + reward, any(ends)
    return score


@pytest.mark.parametrize("kind", ACTIONS)
def test_structured_spaces_are_learned_and_saved_whole(kind):
    settings = {"hidden": (), "target": -0.1, "steps": 60_000, "jobs": 1, "episodes": 12}
    settings |= {"population": 16, "validation_episodes": 200}
    run = evo.evolve(Echo, options={"kind": kind}, **settings)
    assert run.test.mean > -0.2
    policy = evo.load(run.path)
    scale = {entry.name: entry for entry in policy.parts["act"].inputs}["obs.a.1[3]"]
    assert (scale.center, scale.spread) == pytest.approx((100, 5.8), abs=2)
    seeds = episode_seeds(Purpose.TEST, 0, 10)
    assert [play(policy, Echo(kind), seed) for seed in seeds] == pytest.approx(
        run.result.scores[:10]
    )


def test_scores_are_those_of_a_plain_loop_with_any_jobs():
    settings = {"steps": 60_000, "test_episodes": 20, "validation_episodes": 5}
    one, two = (
        evo.evolve("gym:Pendulum-v1", jobs=jobs, population=8, **settings) for jobs in (1, 2)
    )
    assert one.policy == two.policy
    environment, seeds = gymnasium.make("Pendulum-v1"), episode_seeds(Purpose.TEST, 0, 3)
    assert [play(one.policy, environment, s) for s in seeds] == pytest.approx(one.result.scores[:3])


def test_a_cartpole_policy_holds_in_gymnasiums_own(command):
    run = evo.anneal("cartpole")
    assert (
        command.json("evaluate", run.path, "--task", "gym:CartPole-v1", "--episodes", 20)["mean"]
        >= 475
    )
    assert play(evo.load(run.path), gymnasium.make("CartPole-v1"), 0) >= 475


@pytest.mark.parametrize("name", gym_view.tasks.GYMNASIUM_VIEWS)
def test_evos_games_pass_gymnasiums_checker(name):
    environment = gymnasium.make(f"evo.tasks.gym_view:evo/{name}-v1")
    check_env(environment.unwrapped, skip_render_check=True)
    assert environment.observation_space.contains(environment.reset()[0])


@pytest.mark.parametrize("player", ["paper-net", "paper-tree"])
def test_the_view_plays_the_same_game_as_the_engine(player):
    evaluation = evo.evaluate(player, episodes=1)
    environment = gymnasium.make("evo/dino-v1")
    assert play(evo.load(player), environment, evaluation.seeds[0]) == evaluation.scores[0]


def test_act_takes_names_and_misses_none():
    policy = evo.load("paper-tree")
    seen = {"distance": 100, "height": 38, "next_distance": 0, "next_height": 0}
    assert policy.interface.actions[policy.act(seen | {"speed": 10})] == "up"
    assert policy.act(seen | {"speed": 10}, legal=[False, False, True]) == 2
    with pytest.raises(evo.InputError, match="'speed' is missing"):
        policy.act(seen)


def test_unknown_environments_and_missing_extras(command, monkeypatch):
    assert "CartPole" in command.refusal("evolve --task gym:CartPol-v1")
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "dask distributed" in command.refusal("evolve --task dino --cluster 127.0.0.1:1")


def test_growth_keeps_continuous_actions():
    small = evo.evolve(Echo, options={"kind": "box"}, epochs=1, chains=1, jobs=1).policy
    task = evo.tasks.load(Echo, {"kind": "box"}).task(
        evo.problems.families.Architecture(hidden=(20,))
    )
    seen = Echo("box").reset(seed=0)[0]
    assert task.policy(task.adopt(small, np.random.default_rng(0))).act(seen) == pytest.approx(
        small.act(seen), abs=1e-5
    )
