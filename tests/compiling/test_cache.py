import os
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core.codegen import JITCPUCodegen

import evo
from evo.compiling import cache

GAME = """
import evo, rewards

def reset(state, tables): pass
def observe(state, tables, out): out[0] = 0
def step(state, tables, action):
    state.score += rewards.reward()
    return False

game = evo.Game(name="toy", fields={}, observations={"x": evo.Scale()}, actions=("a", "b"),
                max_steps=3, reset=reset, observe=observe, step=step)
"""
SCRIPT = """
import logging, numpy, evo, evo.tasks
logging.basicConfig(level=logging.INFO)
definition = evo.tasks.load("game.py:game")
policy = definition.task(evo.problems.families.Architecture(hidden=())).policy(numpy.zeros(4))
print(evo.evaluate(policy, task="game.py:game", episodes=1).scores.item())
"""
REWARDS = "from evo.game import compiled\nSIZE = {}\n@compiled\ndef reward(): return SIZE\n"


def test_the_cache_is_used_until_a_helper_in_another_file_changes():
    def play(reward):
        Path("rewards.py").write_text(REWARDS.format(reward))
        environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
        done = subprocess.run(
            [sys.executable, "-B", "-c", SCRIPT], env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return float(done.stdout), "Compiling" in done.stderr

    Path("game.py").write_text(GAME)
    assert [play(1), play(1), play(2)] == [(3, True), (3, False), (6, True)]
    assert len(list(Path("cache").rglob("play_in_lanes_*"))) == 2


def test_a_cached_kernel_runs_without_the_compilers_tables():
    Path("roots.py").write_text("import math\ndef root(x): return math.sqrt(x[0]) + x.size")
    script = (
        "import sys, numpy, roots; from evo.compiling.cache import kernel\n"
        "print(kernel(roots.root)(numpy.array([9.0])), 'numba.np.linalg' in sys.modules)"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": "cache"}
    cold, warm = (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
        for _ in range(2)
    )
    assert (cold, warm) == ("4.0 True\n", "4.0 False\n")


@pytest.fixture
def compilations(monkeypatch):
    """Runs a new dispatcher of one kernel, and says whether it had to be compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", "cache")

    def run():
        dispatcher = cache.kernel(lambda x: x + 1)
        assert dispatcher(1) == 2
        return dispatcher.stats.cache_misses.total()

    return run


def test_machines_with_different_cpus_share_a_folder(compilations, monkeypatch):
    assert compilations() == 1
    with monkeypatch.context() as other_machine:
        other_machine.setattr(JITCPUCodegen, "magic_tuple", lambda self: ("arm64", "m1", ""))
        assert [compilations(), compilations()] == [1, 0]
    assert compilations() == 0


def test_a_damaged_or_old_file_only_costs_time(compilations):
    compilations()
    (file,) = cache.cache_folder().iterdir()
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    (unused := file.with_name("unused")).touch()
    os.utime(unused, (0, 0))
    assert [compilations(), compilations()] == [1, 0]
    assert not unused.exists()


def test_the_cache_stays_out_of_the_package(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert not cache.cache_folder().is_relative_to(Path(evo.__file__).parent)
