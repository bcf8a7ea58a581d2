import json
import math
import random
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import evo
from evo.arenas.functions import Function
from evo.errors import InputError
from evo.support.fingerprint import fingerprint

pytestmark = pytest.mark.usefixtures("no_charts")

SPACE = {
    "lr": {"low": 1e-6, "high": 1.0, "log": True},
    "layers": {"low": 1, "high": 8},
    "width": {"low": 8, "high": 1024, "log": True},
    "act": ["relu", "tanh", "gelu", "silu", "none"],
    "drop": {"low": 0.0, "high": 0.9},
}
TOML = """
lr = { low = 1e-5, high = 0.1, log = true }
layers = { low = 1, high = 4 }
act = ["relu", "tanh", "gelu"]
"""
CODE = """
import math

def score(lr, layers, act):
    assert (type(lr), type(layers)) == (float, int)
    return -((math.log10(lr) + 3) ** 2) - (layers - 3) ** 2 - (act != "tanh")
"""
BEST = {"lr": pytest.approx(1e-3, rel=0.05), "layers": 3, "act": "tanh"}
TASK = "--task f.py:score"


def tuning(lr, layers, width, act, drop):
    penalty = {"relu": 0.6, "tanh": 1, "gelu": 0, "silu": 0.8, "none": 0.3}[act]
    size = (layers - 3) ** 2 + math.log2(width / 96) ** 2
    rate = math.log10(lr) + 3 + 0.3 * (layers - 3)
    return rate**2 + 0.3 * size + penalty + 4 * (drop - 0.2) ** 2


def ellipsoid(**p):
    return sum(10 ** (i / 2) * (p[f"x{i}"] - 1) ** 2 + (p[f"n{i}"] - i) ** 2 for i in range(5))


def switches(**p):
    return sum((p[f"x{i}"] - 0.3 * p[f"c{i}"]) ** 2 + (p[f"c{i}"] != i + 1) for i in range(4))


def several(letter, count, entry):
    return {f"{letter}{i}": entry for i in range(count)}


MIXED = {
    tuning: SPACE,
    ellipsoid: several("x", 5, {"low": -5.0, "high": 5.0})
    | several("n", 5, {"low": -10, "high": 10}),
    switches: several("x", 4, {"low": -3.0, "high": 3.0}) | several("c", 4, list(range(6))),
}
"""Each has the minimum 0."""


@pytest.fixture
def files():
    Path("f.py").write_text(CODE)
    Path("space.toml").write_text(TOML)


@pytest.mark.parametrize("function", MIXED)
def test_the_default_search_beats_random_search(function):
    found, drawn = (
        evo.minimize(function, space=MIXED[function], method=method, steps=1500, jobs=1)
        for method in (None, "random")
    )
    assert found.value == function(**found.x)
    assert found.value < drawn.value / 3


def test_it_beats_random_search_under_noise_too():
    def noisy(seed, **p):
        return switches(**p) + random.Random(repr((seed, p))).gauss(0, 0.3)

    def typical(method):
        given = {"space": MIXED[switches], "method": method, "steps": 1500, "jobs": 1}
        return np.median([switches(**evo.minimize(noisy, seed=s, **given).x) for s in range(5)])

    assert typical(None) < typical("random") / 2


@pytest.mark.parametrize("method", ["cmaes", "anneal", "genetic"])
def test_whole_numbers_and_choices_move_under_tiny_steps(method):
    found = evo.minimize(
        lambda n, kind: abs(n - 7) + (kind != "c"),
        space={"n": {"low": 0, "high": 1000}, "kind": list("abcd")},
        start={"n": 3, "kind": "a"},
        method=method,
        step=1e-9,
        steps=400,
    )
    assert found.x == {"n": 7, "kind": "c"}


def test_random_draws_are_even_on_each_scale():
    draws = evo.AskTell("random", space=SPACE, population=4000).ask()
    assert np.mean([x["lr"] < 1e-3 for x in draws]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([x["width"] <= 87 for x in draws]) == pytest.approx(0.5, abs=0.03)
    for name, values in (("layers", range(1, 9)), ("act", SPACE["act"])):
        even = dict.fromkeys(values, 4000 / len(values))
        assert Counter(x[name] for x in draws) == pytest.approx(even, rel=0.15)


def test_no_choice_is_nearer_than_another():
    for start, other in permutations("abcd", 2):
        search = evo.AskTell("es", space={"k": list("abcd")}, start={"k": start}, population=1000)
        moved = [x["k"] for x in search.ask() if x["k"] != start]
        assert moved.count(other) / len(moved) == pytest.approx(1 / 3, abs=0.12)


def test_the_function_gets_its_own_objects_its_defaults_and_a_seed():
    def fitness(shape, wave, flag, fixed, *, seed, scale=2):
        assert (type(seed), scale, fixed) == (int, 2, "as given")
        return wave(0) + (shape == (8, 8)) + (flag is None)

    space = {"shape": [(4,), (8, 8)], "wave": [math.sin, math.cos], "flag": [0, False, None]}
    found = evo.maximize(fitness, space=space | {"fixed": "as given"}, steps=600)
    assert found.x == {"shape": (8, 8), "wave": math.cos, "flag": None, "fixed": "as given"}


@pytest.mark.parametrize(
    ("function", "settings", "words"),
    [
        (lambda rate: 0, {"space": {"lr": [1]}}, "has 'lr', but the function takes 'rate'"),
        (lambda a, b: 0, {"space": {"a": [1]}}, "needs 'b'.*Add each"),
        (lambda a, /: 0, {"space": {"a": [1]}}, "by position only"),
        (lambda seed: 0, {"space": {"seed": [1]}}, "Take seed out"),
        (lambda a: 0, {"space": {"a": (0, 1)}}, "a range or two choices"),
        (lambda a: 0, {"space": {"a": range(5)}}, "low"),
        (lambda a: 0, {"space": {"a": {"x", "y"}}}, "Give a list"),
        (lambda a: 0, {"space": {"a": {"low": 0, "high": 1, "log": True}}}, "above 0"),
        (lambda a: 0, {"space": {"a": {"low": 0, "high": 2**55}}}, "as reals"),
        (lambda a: 0, {"space": {}}, "Give space as"),
        (lambda a: 0, {"space": {"a": [1]}, "size": 1}, "Drop size"),
        (lambda a: 0, {"space": {"a": [1, 2]}, "start": {"a": 3}}, "a=3.*outside"),
        (lambda a: 0, {"space": {"a": [1, 2]}, "start": [1]}, "no names"),
    ],
)
def test_a_mistake_gets_one_line(function, settings, words):
    with pytest.raises(InputError, match=words) as refusal:
        evo.maximize(function, **settings)
    assert "\n" not in str(refusal.value)


def test_a_run_names_its_result_and_needs_the_file_no_more(files, command):
    run = command.json(f"anneal {TASK} --space space.toml --steps 600 --out run")
    assert run["parameters"] == BEST
    assert json.loads(Path("run/result.json").read_text())["parameters"] == run["parameters"]
    assert "layers=3" in Path("run/report.html").read_text("utf-8")
    Path("space.toml").unlink()
    assert command.json(f"evaluate run {TASK} --episodes 2")["mean"] == run["test"]["mean"]
    assert "layers=3, act='tanh'" in command(f"resume run {TASK} --steps 100").out


@pytest.mark.parametrize("method", ["cmaes", "anneal", "genetic"])
def test_a_stopped_run_ends_as_it_would_have(method, monkeypatch):
    def stop(epoch):
        if epoch.epoch == 5:
            raise KeyboardInterrupt

    monkeypatch.setattr("evo.training.runner.CHECKPOINT_SECONDS", 0)
    given = {"space": SPACE, "epochs": 10, "jobs": 1}
    whole = evo.evolve(tuning, method, **given)
    with pytest.raises(KeyboardInterrupt):
        evo.evolve(tuning, method, out="cut", callbacks=[stop], **given)
    assert evo.resume("cut", task=tuning).policy == whole.policy


def test_init_matches_by_name_and_value(files, command):
    first = command.json(f"evolve {TASK} --space space.toml --steps 400 --out run")
    lines = TOML.replace('"relu", "tanh"', '"tanh", "elu", "relu"').splitlines()
    Path("wider.toml").write_text("\n".join(reversed(lines)))
    again = command.json(f"evolve {TASK} --space wider.toml --init run --steps 1")
    assert again["parameters"] == pytest.approx(first["parameters"])
    Path("other.toml").write_text(TOML.replace("tanh", "elu"))
    assert "act='tanh'" in command.refusal(f"evolve {TASK} --space other.toml --init run")


def test_a_resume_follows_an_edited_space():
    def task(choices):
        return evo.function(space={"k": choices})(lambda k: float(k == "b"))

    run = evo.evolve(task(list("abc")), steps=100)
    assert evo.resume(run, task=task(list("bdca")), steps=1).result.parameters == {"k": "b"}


def test_a_run_refuses_choices_that_saving_would_change():
    with pytest.raises(InputError, match="decorator"):
        evo.evolve(lambda shape: 0, space={"shape": [(4,), (8, 8)]})


def test_a_search_keeps_its_space_for_the_optimizer(files, command):
    search = f"search {TASK} --set space=space.toml --sampler grid --steps 400 --jobs 1"
    assert "varies the optimizer" in command.refusal(f"{search} --space space.toml")
    Path("own.toml").write_text("step = [0.3]")
    found = command.json(f"{search} --space own.toml")
    assert (found["best"], found["parameters"]) == ({"step": 0.3}, BEST)


def test_check_passes_and_so_workers_score_alike(files, command):
    assert command.json("check f.py:score --space space.toml")["passed"]


def test_what_is_left_at_its_default_is_no_part_of_the_fingerprint():
    source = evo.tasks.load(Function(np.sum, size=2)).arena.id.source
    assert source == fingerprint("fitness", np.sum, "size", 2)
