"""Baselines, and comparisons of players and of groups."""

from pathlib import Path

import nim
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evo
from evo.arenas.scores import Context
from evo.game import Scale
from evo.parallel.workers import Workers
from evo.policies.parts import Tree
from evo.policies.tree_space import TreeSpace
from evo.policies.trees import flatten, rules, unflatten
from evo.problems.families import Architecture, TreeTask
from evo.training.distillation import distill
from evo.training.folder import RunFolder

pytestmark = pytest.mark.usefixtures("no_charts")


def walk(tree, parameters, seen):
    node = 0
    for _ in range(tree.depth):
        value = seen[tree.observations[int(parameters[2 * node])]]
        node = 2 * node + 1 + (value > parameters[2 * node + 1])
    return tree.actions[int(parameters[tree.tests + node])]


@given(seed=st.integers(0, 1000), depth=st.integers(1, 5))
def test_the_printed_rules_are_the_tree(seed, depth):
    rng, tree = (
        np.random.default_rng(seed),
        Tree(observations=("a", "b"), depth=depth, actions=("x", "y", "z")),
    )
    space = TreeSpace([tree], dict.fromkeys("ab", Scale()))
    parameters = space.sample(rng)
    for _ in range(10):
        parameters = space.neighbours(parameters, 3, rng)[-1]
    assert tree.can_follow(parameters)
    root = unflatten(tree, parameters)
    assert unflatten(tree, np.array(flatten(root, tree))) == root
    program = "\n".join(rules(root, lambda leaf: f"action = {leaf!r}"))
    for a, b in rng.normal(size=(20, 2)):
        exec(program, {}, seen := {"a": a, "b": b})
        assert seen["action"] == walk(tree, parameters, seen)


def test_the_tree_solves_cartpole_and_is_printed(command):
    printed = command("baseline --task cartpole --out tree").out
    assert "if spin <=" in printed or "if angle <=" in printed
    assert evo.evaluate("tree").summary.mean >= 475


def test_the_papers_threshold_tree():
    run = evo.baseline("dino", preset="paper", epochs=20)
    assert 1100 < run.test.mean < 2000
    assert evo.resume(run.path, epochs=1).result.epochs == 21


def test_a_distilled_tree_plays_like_its_teacher():
    run = evo.baseline("cartpole", distill=evo.anneal("cartpole").path, depth=7, epochs=1)
    assert np.mean(run.result.rivals["its start"]) > 400


def test_a_script_is_distilled_for_each_decision():
    student = TreeTask(nim.ARENA, Architecture(depth=3))
    tree = distill(nim.PLAYERS["perfect"], student, nim.DEFINITION, seed=0)
    against = Context(opponents=(nim.PLAYERS["perfect"],))
    assert nim.ARENA.score(tree, np.arange(0, 200, 2), against, Workers(1)).values.all()


def test_trees_for_continuous_gymnasium_actions(monkeypatch):
    monkeypatch.setattr("evo.arenas.python_games.LOG_ROWS", 1000)
    small = {"epochs": 1, "population": 4, "episodes": 1, "chains": 1, "jobs": 1}
    small |= {"validation_episodes": 2, "test_episodes": 2}
    teacher = evo.evolve("gym:Pendulum-v1", hidden=(8,), **small).policy
    tree = evo.baseline("gym:Pendulum-v1", distill=teacher, depth=8, **small).folder.settings().init
    seen = np.array([-1, 0, 0], np.float32)
    assert tree.act(seen) == pytest.approx(teacher.act(seen), abs=0.5)


def test_players_meet_the_same_fresh_seeds(command):
    printed = command.json("compare paper-net paper-tree paper-net --episodes 100 --seed 3")
    first, itself, _ = printed["pairs"]
    net, tree = (
        evo.evaluate(name, episodes=100, seed=3).scores for name in ("paper-net", "paper-tree")
    )
    assert printed["paired"]
    assert (first["n"], first["winner"]) == (100, "paper-net")
    assert first["mean_difference"] == pytest.approx((net - tree).mean())
    assert (itself["t_p"], itself["rank_p"]) == (1, 1)
    assert "no evidence of a difference" in printed["findings"][2]
    again = command.json("compare", Path(printed["report"]).with_name("scores.csv"))
    assert again["pairs"] == printed["pairs"]


def test_one_run_meets_its_baseline_which_is_then_reused(command):
    run = evo.anneal("cartpole", seed=4, objective="mean-std", steps=3_000_000)
    assert "Training" in command("compare", run.path).err
    ours, theirs = (
        run.folder.settings(),
        evo.training.folder.RunFolder(run.path / "baseline").settings(),
    )
    assert (theirs.budget, theirs.objective, theirs.seed) == (ours.budget, "mean-std", 4)
    assert "Training" not in command("compare", run.path).err


def test_groups_count_runs_and_not_episodes(command):
    for seed in range(3):
        evo.anneal("cartpole", seed=seed, out=f"long-{seed}")
        evo.anneal("cartpole", seed=seed, out=f"short-{seed}", epochs=1, population=1)
    printed = command.json("compare long=long-* short=short-* --episodes 50")
    assert (printed["pairs"][0]["n"], printed["paired"]) == (3, False)
    assert "2 or more" in command.refusal("compare long=long-* short-0")
    assert "paper-net" in command.refusal("compare long-0 paper-net")


def test_the_combat_tree_of_a_self_play_run_plays_itself_too(monkeypatch):
    monkeypatch.setattr("evo.training.runner.ELO_GAMES", 8)
    sizes = {"steps": 100_000, "chains": 1, "validation_episodes": 4, "test_episodes": 4}
    run = evo.evolve("combat", opponent="self", **sizes)
    compared = evo.compare(run, episodes=4)
    assert RunFolder(run.path / "baseline").settings().self_play
    assert "against heuristic and not against each other" in compared.report.lead
