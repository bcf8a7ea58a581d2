from pathlib import Path

import numpy as np
import pytest

import evo
from evo import tasks
from evo.arenas.stepping import Agent
from evo.parallel.workers import Workers
from evo.policies.parts import Tree
from evo.tasks.tanks import world
from evo.tasks.tanks.observations import STATES, TYPES
from evo.tasks.tanks.orders import STRATEGIES

DEFINITION = tasks.load("tanks")
ARENA, PLAYERS = DEFINITION.arena, DEFINITION.players


def facing(name):
    return DEFINITION.against([PLAYERS[name]]).context


def play(player, opponent, games):
    return ARENA.score(player, np.arange(games), facing(opponent), Workers(2))


@pytest.mark.parametrize("name", TYPES)
def test_scripts_are_even_with_themselves_and_beat_random(name):
    mirror = play(PLAYERS[name], name, 1600)
    wins, undecided = (mirror.metrics[key].reshape(-1, 2) for key in ("win_rate", "undecided"))
    assert wins.sum(0) / (1 - undecided).sum(0) == pytest.approx(0.5, abs=0.05)
    assert undecided.mean() < 0.1
    assert play(PLAYERS[name], "random", 400).win_rate > 0.9


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_no_fixed_strategy_beats_all_scripts(strategy):
    always = {"strategy": Tree(observations=("round",), depth=0, actions=(strategy,))}
    for script in PLAYERS.values():
        player = ARENA.policy(script.parts | always, [0])
        assert any(play(player, name, 100).win_rate < 0.5 for name in TYPES)


def test_the_profiler_knows_the_opponent_by_mid_game():
    verdicts = []
    for index, name in enumerate(TYPES):
        for seed, watcher in enumerate([*PLAYERS.values()] * 15):
            seen = ARENA.record(watcher, np.array([seed]), facing(name)).seen
            assert (seen[:, 20:40] < list(STATES.values())).all()
            verdicts.append(seen[len(seen) // 2, -3:].argmax() == index)
    assert np.mean(verdicts) >= 0.85


def test_the_visible_cells_are_those_within_sight():
    rng, middles = np.random.default_rng(0), np.arange(16) * 64 + 32
    for x, y, radius in rng.integers([0, 0, 1], [1024, 1024, 200], (300, 3)).tolist():
        world.mark(cells := [0] * 16, x, y, radius)
        within = np.add.outer((middles - y) ** 2, (middles - x) ** 2) <= radius**2
        assert cells == (within @ 2 ** np.arange(16)).tolist()


def test_nothing_under_the_fog_is_observed():
    watcher, rng = Agent(ARENA, PLAYERS["aggressive"]), np.random.default_rng(0)
    trajectory = ARENA.trajectory(PLAYERS["aggressive"], 0, facing("resource"))
    for record in trajectory.states[trajectory.states["seat"] == 0][:, None]:
        expected = watcher.choose(record), watcher.seen.tolist()
        enemy = record["armies"][0, 1]
        for field in ("x", "y", "kind", "health", "goal_x"):
            enemy[field] = np.where(enemy["is_seen"], enemy[field], rng.integers(5, size=32))
        for field in ("points", "order", "base_x", "base_y", "base_health"):
            enemy[field] = rng.integers(16)
        record["owners"] = rng.integers(-1, 2, 6)
        assert (watcher.choose(record), watcher.seen.tolist()) == expected


def test_commanders_of_every_kind_train_and_meet(command, no_charts):
    small = "--epochs 1 --hidden 0 --chains 1 --population 4 --episodes 2"
    small += " --tune validation_episodes=4 --tune test_episodes=4"
    command(f"evolve --task tanks --set commander=flat --set profiler=true {small} --out flat")
    command(f"anneal --task tanks --set observations=discrete --opponent self {small} --out two")
    learned = command.json("learn --method sarsa --layers single --games 30 --out tables")
    assert evo.load("flat").parts["strategy"].shape == (23, 16)
    assert evo.load("two").parts["defend"].shape == (20, 4)
    assert learned["test"]["episodes"] == 1000
    assert len(command.json("compare flat two tables --episodes 20")["pairs"]) == 3
    assert "same layers" in command.refusal("learn --init tables")
    assert "no rewards" in command.refusal("learn --task cartpole")


def test_a_study_judges_claims_about_learners(no_charts):
    Path("study.toml").write_text(
        """
        tasks = ["tanks"]
        seeds = 6
        budget = { epochs = 1 }
        methods = ["es", "anneal"]
        matches = { opponents = ["aggressive"], episodes = 10 }
        [settings]
        chains = 1
        population = 2
        episodes = 1
        validation_episodes = 2
        test_episodes = 2
        [online]
        claims = [
            { text = "Learning helps", better = "keen", worse = "erratic" },
            { text = "Learning harms", better = "erratic", worse = "keen" },
            { text = "Twins differ", better = "keen", worse = "twin" },
        ]
        [online.learners]
        keen = { games = 150 }
        twin = { games = 150 }
        erratic = { games = 150, exploration = 1, rate = 1e-9 }
        """
    )
    result = evo.study("study.toml", out="out", jobs=1)
    assert [finding.partition(" (")[0] for finding in result.report.findings[:3]] == [
        "Learning helps: holds here",
        "Learning harms: the reverse holds here",
        "Twins differ: not confirmed here",
    ]
    assert evo.resume_study("out", jobs=1).report.findings == result.report.findings


def test_it_passes_the_check(command):
    assert command.json("check tanks")["passed"]
