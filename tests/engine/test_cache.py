import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

from evo.fingerprint import fingerprint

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
listing = evo.tasks.load("game.py:game")
policy = listing.task(evo.policy_tasks.Architecture(hidden=())).policy(numpy.zeros(4))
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


def test_fingerprints_see_closures_arrays_and_partials():
    def scaled(factor):
        return lambda k: factor * k

    big, changed = np.zeros(5000), np.zeros(5000)
    changed[2500] = 1
    variants = [scaled(1), scaled(2), scaled(big), scaled(changed), partial(scaled(1), 3)]
    assert len({fingerprint(variant) for variant in variants}) == len(variants)
    assert fingerprint(scaled(1)) == fingerprint(scaled(1))
