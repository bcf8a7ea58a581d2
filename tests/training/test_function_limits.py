"""Budgets, noise, domains and values of functions."""

import json
import os
import random
import sys
import time
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest

import evo
from evo.optimizers import METHODS
from evo.support.user_code import TaskExitError

pytestmark = pytest.mark.usefixtures("no_charts")


def bowl(x):
    return float(((x - 2) ** 2).sum())


def logged(noise, seconds=0.0):
    """A function that notes the time of each call, in any process, and a reader of those times."""
    folder, dice = Path.cwd(), np.random.default_rng(0)

    def plain(x):
        with (folder / f"{os.getpid()}.calls").open("a") as log:
            print(time.time(), file=log)
        time.sleep(seconds)
        return bowl(x) + {"own": dice.normal, "global": random.random}.get(noise, float)()

    def seeded(x, seed):
        return plain(x) + np.random.default_rng(seed).normal()

    def starts():
        return sorted(float(t) for log in folder.glob("*.calls") for t in log.read_text().split())

    return seeded if noise == "seed" else plain, starts


@pytest.mark.parametrize("noise", ["none", "seed", "own", "global"])
@pytest.mark.parametrize("method", METHODS)
def test_steps_limit_all_calls(method, noise):
    function, starts = logged(noise)
    for steps, more in [(1, {}), (7, {}), (30, {"start": [0, 0]}), (200, {"chains": 3})]:
        before = len(starts())
        found = evo.minimize(function, size=2, method=method, steps=steps, jobs=1, **more)
        assert 0.8 * steps <= found.evaluations == len(starts()) - before <= steps


@pytest.mark.parametrize("steps", [2, 3, 5, 12, 20, 21])
@pytest.mark.parametrize("noise", ["none", "seed", "own", "global"])
def test_tiny_budgets_give_a_result(steps, noise):
    function, starts = logged(noise)
    found = evo.minimize(function, size=2, steps=steps, episodes=3, jobs=1)
    assert found.evaluations == len(starts()) <= steps
    assert found.value == pytest.approx(bowl(found.x), abs=0 if noise == "none" else 4)


@pytest.mark.parametrize("noise", ["none", "seed", "own"])
def test_trials_of_workers_count_and_change_no_result(noise):
    function, starts = logged(noise, 0.02)
    found = evo.minimize(function, size=2, steps=30, jobs=2)
    assert found.evaluations == len(starts()) <= 30
    assert len(list(Path().glob("*.calls"))) > 1
    if noise != "own":
        assert found.value == evo.minimize(function, size=2, steps=30, jobs=1).value


def test_the_command_line_and_an_extension_keep_to_their_steps(command):
    Path("mine.py").write_text(
        "import evo, random\n"
        "@evo.function(start=[0, 0], bounds=(0, None))\n"
        "def f(x):\n"
        "    with open('calls', 'a') as log: log.write('.')\n"
        "    return random.random() - x @ x\n"
    )
    first = command.json("evolve --task mine.py:f --steps 30 --jobs 1 --out run")
    assert first["steps"] == len(Path("calls").read_text()) <= 30
    second = command.json("resume run --task mine.py:f --steps 40 --jobs 1")
    assert 60 < second["steps"] == len(Path("calls").read_text()) <= 70


@pytest.mark.parametrize("noise", ["none", "seed", "own"])
@pytest.mark.parametrize("method", ["cmaes", "random"])
def test_no_call_starts_after_the_time(noise, method):
    function, starts = logged(noise, 0.02)
    found = evo.minimize(function, size=2, method=method, time=0.6, jobs=2)
    assert starts()[-1] - starts()[0] < 0.6
    assert found.evaluations == len(starts())
    assert found.value == pytest.approx(bowl(found.x), abs=0 if noise == "none" else 4)


@pytest.mark.parametrize("source", ["own", "seed"])
def test_wins_and_losses_are_found_to_be_noise(source):
    dice = np.random.default_rng(1)

    def chance(x):
        return 0.6 * np.exp(-((x - 1) ** 2).sum())

    match = {
        "own": lambda x: dice.random() < chance(x),
        "seed": lambda x, seed: np.random.default_rng(seed).random() < chance(x),
    }[source]
    found = evo.maximize(match, bounds=(-3, 3), size=2, steps=2000, jobs=1)
    assert chance(found.x) > 0.5
    assert found.value == pytest.approx(chance(found.x), abs=0.15)


@pytest.mark.parametrize("goal", [{}, {"target": 50}])
def test_a_rare_jackpot_is_not_reported_as_the_value(goal):
    dice = np.random.default_rng(0)
    found = evo.maximize(
        lambda x: 100 * (dice.random() < 0.005) - bowl(x), size=2, steps=3000, jobs=1, **goal
    )
    assert found.value < 5
    assert found.x == pytest.approx(2, abs=0.2)


@pytest.mark.parametrize(
    ("bounds", "best"),
    [
        ((0, np.inf), [2, 2]),
        ([(3, None), (None, -1)], [3, -1]),
        ([(None, None), (0, 1)], [2, 1]),
        ([(-1e6, None), (3, 3)], [2, 3]),
        ([(1, 1), (3, 3)], [1, 3]),
    ],
)
def test_open_ends_and_fixed_entries(bounds, best):
    found = evo.minimize(bowl, bounds=bounds, size=2, steps=1500, jobs=1)
    assert found.x == pytest.approx(best, abs=1e-4)


def test_an_infinite_bound_is_saved_with_the_run():
    def fitness(x):
        return -bowl(x)

    run = evo.evolve(fitness, bounds=[(3, np.inf), (-np.inf, 1)], steps=900, jobs=1)
    json.loads(run.folder.config.read_text(), parse_constant=pytest.fail)
    assert evo.load(run.path).task.options["bounds"] == [[3, np.inf], [-np.inf, 1]]
    resumed = evo.resume(run.path, task=fitness, steps=100, jobs=1)
    assert resumed.policy.parameters == pytest.approx([3, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("domain", "cause"),
    [
        ({"bounds": [(0, 5)], "choices": [4]}, "not both"),
        ({"choices": [[2, 8, 32], [1, 10]]}, "number of values"),
        ({"choices": [2.5]}, "number of values"),
        ({"choices": 3}, "number of values"),
        ({"bounds": (0, np.nan), "size": 1}, "low at most high"),
        ({"bounds": [(0, 1), (0,)]}, "low at most high"),
        ({"bounds": 5, "size": 1}, "low at most high"),
        ({"bounds": (np.inf, np.inf), "size": 1}, "no x"),
        ({"start": [np.nan]}, "finite"),
        ({"start": [-1], "bounds": (0, None)}, "outside"),
        ({"size": 2.5}, "whole number"),
    ],
)
def test_a_bad_domain_is_explained(domain, cause):
    with pytest.raises(evo.InputError, match=cause):
        evo.minimize(bowl, **domain)


@pytest.mark.parametrize("form", [lambda v: (v,), lambda v: np.array([[v]]), Decimal, np.float32])
def test_one_value_may_come_in_any_form(form):
    found = evo.minimize(lambda x: form(bowl(x)), size=1, steps=300, jobs=1)
    assert found.x == pytest.approx(2, abs=0.01)


@pytest.mark.parametrize("value", [None, "1", (1, 2), np.ones(2), 1j, np.complex128(1j), {}])
def test_any_other_value_is_refused(value):
    with pytest.raises(evo.InputError, match="Return one real number"):
        evo.minimize(lambda x: value, size=1, steps=10)


@pytest.mark.parametrize("method", METHODS)
def test_the_best_infinity_wins_and_the_worst_fails(method):
    def loss(x):
        return -np.inf if x[0] > 0.8 else np.inf if x[0] < -0.5 else -x[0]

    found = evo.minimize(loss, bounds=(-1, 1), start=[0], method=method, jobs=1)
    assert found.value == -np.inf
    assert found.x[0] > 0.8


def test_an_infinite_score_is_saved_as_strict_json(command):
    Path("mine.py").write_text("def f(x):\n    return float('inf') if x[0] > 2 else x[0]\n")
    trained = command.json("evolve --task mine.py:f --set size=1 --jobs 1 --out run")
    assert float(trained["test"]["mean"]) == np.inf
    assert float(command.json("evaluate run --task mine.py:f --episodes 2")["mean"]) == np.inf


@pytest.mark.parametrize("jobs", [1, 2])
def test_sys_exit_is_a_failure(jobs):
    def quitter(x):
        time.sleep(0.02)
        return sys.exit(0) if x[0] > 3 else x[0]

    with pytest.raises(TaskExitError, match=r"sys.exit\(0\) .* on seed"):
        evo.maximize(quitter, size=1, jobs=jobs)


@pytest.mark.parametrize("noise", ["none", "seed", "global"])
def test_a_stopped_run_ends_as_a_whole_one(noise, monkeypatch):
    def stop(epoch):
        if epoch.epoch == 10:
            raise KeyboardInterrupt

    monkeypatch.setattr("evo.training.runner.CHECKPOINT_SECONDS", 0)
    function, settings = logged(noise)[0], {"size": 2, "bounds": (0, 5), "steps": 400, "jobs": 1}
    whole = evo.evolve(function, **settings)
    with pytest.raises(KeyboardInterrupt):
        evo.evolve(function, out="stopped", callbacks=[stop], **settings)
    resumed = evo.resume("stopped", task=function, jobs=1)
    assert resumed.policy.parameters == whole.policy.parameters
    assert resumed.result.scores == whole.result.scores
