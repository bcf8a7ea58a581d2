"""The one loop over an episode's steps, and the choice of an action within it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from evo.engine.checks.guards import RuleError
from evo.game import Game, State, Tables, compiled, uniform
from evo.policies.compiled.forward import best_action, rate_actions
from evo.policies.compiled.layout import SCRIPT, Layout, PartRecord
from evo.support.arrays import Flags, Floats32

DICE = np.dtype([("seed", np.uint32), ("draws", np.uint32)])
PAUSE = -1
"""In place of an action, it stops the loop."""
EPISODE, AGE, ACTION, LOGGED = range(4)
"""The entries of a trail."""


def episode_loop(game: Game, decide: Callable[..., int]) -> Callable[..., tuple[int, bool]]:
    """The function that plays on from a step, and returns the next step and whether it is over.

    `decide(state, tables, age, players)` gives each action. `players` is whatever it needs.
    """
    step, max_steps = game.step, game.max_steps

    @compiled
    def play_on(state: State, tables: Tables, age: int, players: Any) -> tuple[int, bool]:
        over = False
        while not over and age < max_steps:
            action = decide(state, tables, age, players)
            if action == PAUSE:
                break
            over, age = step(state, tables, action), age + 1
        return age, over

    return play_on


@compiled
def start_episode(memory: Floats32, state: State, seed: int) -> None:
    memory[:] = 0
    state.seed = seed


@compiled
def _blur(outputs: Floats32, temperature: float, dice: State) -> None:
    """With Gumbel noise, the highest output is a draw from their softmax."""
    for index in range(len(outputs)):
        outputs[index] -= temperature * np.log(-np.log(uniform(dice) + 1e-9))


@lru_cache(maxsize=32)
def chooser(game: Game) -> Callable[..., int]:
    """The compiled function that gives a part's action for the seat to move."""
    observe, forbid, script, checked = game.observe, game.forbid, game.script, game.checked

    @compiled
    def choose(
        state: State,
        tables: Tables,
        layout: Layout,
        part: PartRecord,
        parameters: Floats32,
        seen: Floats32,
        legal: Flags,
        units: Floats32,
        noise: float,
        dice: State,
        is_watched: bool,
    ) -> int:
        if is_watched or part.kind != SCRIPT:
            observe(state, tables, seen)
        if part.kind == SCRIPT:
            action = script(state, tables, part.script)
            if checked:
                legal[:] = True
                forbid(state, tables, legal)
                if not legal[action]:
                    raise RuleError("script", "gave an action that forbid rules out")
            return action
        legal[:] = True
        forbid(state, tables, legal)
        rate_actions(part, layout, parameters, seen, units, legal)
        if noise:
            _blur(units[: part.actions], noise, dice)
        return best_action(part, layout, units, legal)

    return choose
