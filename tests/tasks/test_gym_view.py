import random

import gymnasium
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import check_env
from own_games import DUEL, Glider, Walk, untrained

import evo
from evo.tasks.gym_view import GameEnv


class Keys(Glider):
    actions = {"left": evo.Button(), "right": evo.Button()}  # noqa: RUF012


@pytest.mark.filterwarnings("ignore:.*symmetric and normalized")
@pytest.mark.parametrize(
    ("task", "space"),
    [
        (Walk, spaces.Discrete),
        (Glider, spaces.Box),
        (Keys, spaces.MultiBinary),
        (DUEL, spaces.Box),
    ],
)
def test_a_users_game_passes_gymnasiums_checker(task, space):
    environment = gymnasium.make("evo.tasks.gym_view:evo/game-v1", task=task)
    assert type(environment.action_space) is space
    check_env(environment.unwrapped)


@pytest.mark.parametrize("task", [Walk, Glider, DUEL])
def test_the_rewards_add_up_to_the_engines_score(task):
    policy, environment = untrained(task), GameEnv(task)
    evaluation = evo.evaluate(policy, task=task, episodes=2, jobs=1)
    for seed, score in zip(evaluation.seeds.tolist(), evaluation.scores, strict=True):
        (seen, info), rewards, is_cut = environment.reset(seed=seed), [], False
        while not is_cut:
            random.random()  # An agent's draws leave the game's alone.
            action = policy.act(seen, legal=info.get("action_mask"))
            seen, reward, _, is_cut, info = environment.step(action)
            rewards.append(reward)
        assert (len(rewards), sum(rewards)) == (12, pytest.approx(score, abs=1e-3))


def test_the_rules_get_only_actions_that_they_declare():
    environment = GameEnv(Glider)
    environment.reset(seed=0)
    assert environment.step([9, 0.7])[0][0] == 3
    with pytest.raises(evo.InputError, match="2 numbers"):
        environment.step([1])
    with pytest.raises(evo.InputError, match="neither"):
        GameEnv("gym:CartPole-v1")
