import re
import shlex
from pathlib import Path

import pytest

import evo

pytestmark = pytest.mark.usefixtures("no_charts")

ROOT = Path(__file__).parents[2]
GOALS = {"function.py": -1e-9, "plain_game.py": 4.5, "compiled_game.py": 45}


@pytest.mark.parametrize("example", GOALS)
def test_examples_pass_the_check_and_learn(command, example):
    text = (ROOT / "examples" / example).read_text()
    words = shlex.split(re.search("^evo (.*)", text, re.MULTILINE)[1])
    words[2] = task = str(ROOT / words[2])
    assert command.json("check", task)["passed"]
    trained = command.json(*words)
    assert trained["test"]["mean"] >= GOALS[example]
    assert "never run code" in command.refusal("evaluate", trained["run"])
    assert "never run code" in command.refusal("resume", trained["run"])
    evaluation = command.json("evaluate", trained["run"], "--episodes", 50, "--task", task)
    assert evaluation["mean"] >= GOALS[example]


def test_a_module_with_a_bare_function(command):
    Path("bare_module.py").write_text("def peak(x):\n    return -abs(x - 1).sum()\n")
    assert "--set size=10" in command.refusal("evolve --task bare_module:peak")
    assert "Did you mean 'peak'?" in command.refusal("evolve --task bare_module:peek")
    assert "no module" in command.refusal("evolve --task bare_module.absent:peak")
    assert "no file" in command.refusal("evolve --task absent.py:peak")
    assert command.json("evolve --task bare_module:peak --set size=2")["test"]["mean"] > -1e-6


def test_an_exception_keeps_its_traceback_and_a_checkpoint(command):
    source = "def peak(x, seed):\n    return -x[0] ** 2 / {}\n"
    Path("mine.py").write_text(source.format("(1 if x[0] < 0.5 else {}['typo'])"))
    with pytest.raises(KeyError, match="on seed") as raised:
        command("anneal --task mine.py:peak --set size=1 --epochs 20 --out run")
    assert raised.traceback[-1].path == Path("mine.py").resolve() or "mine" in str(
        raised.traceback[-1]
    )
    assert Path("run/checkpoint.npz").exists()
    Path("mine.py").write_text(source.format("1"))
    assert "has changed" in command("resume run --task mine.py:peak").err
    assert abs(evo.load("run").parameters[0]) < 0.1


GAME = """
import random, time
class Game:
    observations, actions = ("x",), ("a", "b")
    played = 0
    def reset(self, seed):
        return {}
    def step(self, action):
        Game.played += 1
        return (0,), {}, True
"""


@pytest.mark.parametrize(
    ("observation", "reward", "check", "cause"),
    [
        ("(1, 2)", "1", "shapes", "1 values here, not 2"),
        ("(0,)", "float('nan')", "finite scores", "NaN"),
        ("(0,)", "time.perf_counter()", "determinism", "read no clock"),
        ("(0,)", "Game.played % 20", "batch independence", "share something"),
        ("(0,)", "hash('text') % 1000003", "worker processes", "hash()"),
    ],
)
def test_check_explains_each_failure(command, observation, reward, check, cause):
    Path("game.py").write_text(GAME.format(observation, reward))
    printed = command("check game.py:Game", status=1).out
    assert f"FAILED  {check}" in printed
    assert cause in printed


def test_a_game_may_use_the_global_generator(command):
    Path("game.py").write_text(GAME.format("(0,)", "random.random()"))
    assert command.json("check game.py:Game")["passed"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [("out[2]", "out[3]", "IndexError"), ("out[2]", "out[1]", "'distance' unwritten")],
)
def test_check_finds_what_compiled_code_would_not(old, new, cause):
    Path("game.py").write_text((ROOT / "examples/compiled_game.py").read_text().replace(old, new))
    assert cause in evo.check("game.py:flappy")[-1].fault


def test_a_dataclass_game_that_prints_leaves_the_json_clean(command):
    source = GAME.format("print('hello') or (0,)", "1").replace("played = 0", "played: int = 0")
    Path("game.py").write_text(
        "from dataclasses import *" + source.replace("class G", "@dataclass\nclass G")
    )
    assert command.json("evolve --task game.py:Game --epochs 1 --jobs 1")["test"]["mean"] == 1


def test_an_edit_that_raises_is_no_damaged_checkpoint(command):
    Path("mine.py").write_text("def peak(x):\n    return x[0]\n")
    command("evolve --task mine.py:peak --set size=1 --epochs 2 --out run")
    Path("mine.py").write_text("def peak(x):\n    return {}['gain']\n")
    with pytest.raises(KeyError):
        command("resume run --task mine.py:peak --epochs 1")
