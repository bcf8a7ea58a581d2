"""Natural rules become vector code, and `evo check` says what keeps others from it."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import physics
import pytest

from evo import tasks
from evo.arenas.kernel_choice import obstacles_to_lanes
from evo.compiling.inspection import vectorization_of
from evo.engine.checks.emulation import as_python
from evo.engine.lanes import lane_kernel
from evo.game import Scale
from evo.parallel.workers import Workers
from evo.problems.families import Architecture

SLOW_GAME = """
import math
from dataclasses import replace
from physics import swing_up

def step(state, tables, action):
    while state.theta > 3:
        state.theta -= 0.5 * math.atan2(state.theta, 1 + action)
    state.score += state.theta
    return False

game = replace(swing_up, step=step, max_steps=5)
"""


def untrained(game, **architecture):
    definition = tasks.load(game, None)
    task = definition.task(Architecture(**architecture))
    return definition, task, task.space.sample(np.random.default_rng(0))


@pytest.mark.parametrize("game", [physics.swing_up, physics.two_poles], ids=lambda game: game.name)
def test_plain_physics_is_vector_code_that_follows_python(game):
    definition, task, candidate = untrained(game)
    arena, context = definition.arena, definition.context
    in_lanes = task.evaluate(candidate[None], np.arange(4), context, Workers(1)).values[0]
    assert vectorization_of(lane_kernel(arena.game)) == (False, [], [], False)

    alone = [arena.trajectory(task.policy(candidate), seed, context) for seed in range(4)]
    assert in_lanes.tolist() == [episode.score for episode in alone]

    states, actions = alone[0].states, alone[0].decision_log.actions
    stepped = states[:-1].copy()
    for state, action in zip(stepped, actions, strict=True):
        game.step(as_python(state), (), action)
    for name in (*game.fields, "score"):
        np.testing.assert_allclose(stepped[name], states[1:][name], rtol=1e-4, atol=1e-4)


@pytest.mark.usefixtures("no_charts")
def test_check_names_the_call_and_the_loop(command):
    Path("game.py").write_text(SLOW_GAME)
    speed = command.json("check game.py:game")["speed"]
    assert (speed["kernel"], speed["weights"]) == ("lanes", 6 * 16 + 17 * 2)
    assert 0 < speed["steps_per_second"] < math.inf
    call, loop = speed["obstacles"]
    assert "atan2" in call
    assert "line 7: `while state.theta > 3:`" in loop
    assert f"- {loop}" in command("check game.py:game").out


@pytest.mark.parametrize(
    ("changes", "hidden", "seeds", "words"),
    [
        ({"forbid": lambda state, tables, legal: None}, (16,), 4, "turn or forbid"),
        ({"fields": {"board": (np.int32, 300)}}, (16,), 4, "1,212 bytes"),
        ({"observations": dict.fromkeys(map(str, range(1025)), Scale())}, (16,), 4, "1,025 obs"),
        ({}, (64, 64), 2, "4,674 weights, and lanes take up to 3,000"),
        ({}, (200, 200), 3, "up to 30,000"),
    ],
)
def test_each_obstacle_to_lanes_is_named(changes, hidden, seeds, words):
    parts = untrained(physics.swing_up, hidden=hidden)[1].parts
    (obstacle,) = obstacles_to_lanes(replace(physics.swing_up, **changes), parts, seeds)
    assert words in obstacle
