"""Ranges and buttons: from a player's outputs to the array that a game's `step` gets."""

from collections.abc import Callable

import numpy as np

from evo.engine.checks.guards import RuleError, is_nothing
from evo.game import Game, State, Tables, compiled
from evo.policies.interface import controls_for
from evo.support.arrays import Flags, Floats32


def _limits(game: Game) -> tuple[Floats32, Floats32, Flags]:
    controls = controls_for(game.actions)
    ranges, buttons = (controls.ranges, controls.buttons) if controls else ([(0, 0)], ())
    lows, highs = np.array(ranges, np.float32).T.copy()
    return lows, highs, np.isin(range(len(lows)), buttons)


def fitter(game: Game) -> Callable[[Floats32], None]:
    """The compiled function that stretches values from [-1, 1] over the ranges, in place."""
    (lows, highs, is_button), count = _limits(game), game.control_count
    halves = highs / 2 - lows / 2

    @compiled
    def fit(controls: Floats32) -> None:
        for index in range(count):
            low, high, value = lows[index], highs[index], controls[index]
            if is_button[index]:
                controls[index] = high if value > 0 else low
            else:
                stretched = low + halves[index] * (value + np.float32(1))
                controls[index] = stretched if stretched < high else high

    return fit


def scripter(game: Game) -> Callable[..., int]:
    """The compiled `(state, tables, index, controls)` that lets a script choose."""
    script, (lows, highs, is_button) = game.script, _limits(game)

    def pick(state: State, tables: Tables, index: int, controls: Floats32) -> int:
        action: int = script(state, tables, index)
        return action

    def steer(state: State, tables: Tables, index: int, controls: Floats32) -> int:
        controls[:] = 0
        is_nothing(script(state, tables, index, controls), controls)
        for at, value in enumerate(controls):
            if np.isnan(value):
                raise RuleError("script", "gave an action that is NaN")
            controls[at] = value > 0 if is_button[at] else min(max(value, lows[at]), highs[at])
        return 0

    return compiled(steer if game.control_count and game.scripts else pick)


def stepper(game: Game) -> Callable[..., bool]:
    """The compiled `(state, tables, action, controls)` that gives `step` the one that it takes."""
    step = game.step

    def with_action(state: State, tables: Tables, action: int, controls: Floats32) -> bool:
        return step(state, tables, action)

    def with_controls(state: State, tables: Tables, action: int, controls: Floats32) -> bool:
        return step(state, tables, controls)

    return compiled(with_controls if game.control_count else with_action)
