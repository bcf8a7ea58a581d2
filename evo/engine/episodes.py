"""The one loop over an episode's steps, and the choice of an action within it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.compiling.simd import LANES
from evo.engine.checks.guards import RuleError
from evo.engine.controls import fitter, scripter, stepper
from evo.game import Game, State, Tables, below, compiled, uniform
from evo.policies.compiled.forward import best_action, rate_actions, squash
from evo.policies.compiled.layout import SCRIPT, Layout, PartRecord, memory_needed, units_needed
from evo.support.arrays import Flags, Floats32, aligned

DICE = np.dtype([("seed", np.uint32), ("draws", np.uint32)])
PAUSE = -1
"""In place of an action, it stops the loop."""
EPISODE, AGE, ACTION, LOGGED = range(4)
"""The entries of a trail."""


class Scratch(NamedTuple):
    """What the players of one episode work with."""

    seen: Floats32
    legal: Flags
    units: Floats32
    controls: Floats32
    """The last action, where it is an array."""
    memories: Floats32  # [seat, decision, unit]
    dice: NDArray[np.void]
    """One record, for the players' random numbers. The game has its own."""


def scratch_for(game: Game, layout: Layout) -> Scratch:
    return Scratch(
        aligned(len(game.observations)),
        aligned(len(game.actions)).view(np.bool_)[: len(game.actions)],
        aligned(units_needed(layout) + LANES),
        aligned(game.control_count),
        aligned((game.seats, len(game.decisions), memory_needed(layout))),
        aligned(2).view(DICE),
    )


def episode_loop(game: Game, decide: Callable[..., int]) -> Callable[..., tuple[int, bool]]:
    """The function that plays on from a step, and returns the next step and whether it is over.

    `decide(state, tables, age, players)` gives each action, or writes it to `controls`.
    `players` is whatever it needs.
    """
    step, max_steps = stepper(game), game.max_steps

    @compiled
    def play_on(
        state: State, tables: Tables, age: int, players: Any, controls: Floats32
    ) -> tuple[int, bool]:
        over = False
        while not over and age < max_steps:
            action = decide(state, tables, age, players)
            if action == PAUSE:
                break
            over, age = step(state, tables, action, controls), age + 1
        return age, over

    return play_on


@compiled
def start_episode(words: Floats32, state: State, seed: int) -> None:
    words[:] = 0
    state.seed = seed


@compiled
def seat_players(scratch: Scratch, seed: int) -> None:
    scratch.seen[:] = 0
    scratch.memories[:] = 0
    scratch.dice[0].seed, scratch.dice[0].draws = ~seed, 0


@compiled
def _blur(outputs: Floats32, temperature: float, dice: State) -> None:
    """With Gumbel noise, the highest output is a draw from their softmax."""
    for index in range(len(outputs)):
        outputs[index] -= temperature * np.log(-np.log(uniform(dice) + 1e-9))


@lru_cache(maxsize=32)
def random_chooser(game: Game) -> Callable[..., int]:
    """The compiled function that gives a legal action at random, each as likely as another."""
    forbid, fit, count, offered = game.forbid, fitter(game), game.control_count, game.offered

    def pick(state: State, tables: Tables, decision: int, scratch: Scratch) -> int:
        legal, options = scratch.legal, 0
        legal[:] = True
        forbid(state, tables, legal)
        for action in range(len(legal)):
            legal[action] &= offered[decision, action]
            options += legal[action]
        skipped, action = int(below(scratch.dice[0], options)), -1
        while skipped >= 0 and action < len(legal) - 1:
            action += 1
            skipped -= legal[action]
        return action

    def steer(state: State, tables: Tables, decision: int, scratch: Scratch) -> int:
        for index in range(count):
            scratch.controls[index] = 2 * uniform(scratch.dice[0]) - 1
        fit(scratch.controls)
        return 0

    return compiled(steer if count else pick)


@lru_cache(maxsize=32)
def chooser(game: Game) -> Callable[..., int]:
    """The compiled function that gives a part's action for the seat to move.

    The script after the game's last one plays at random.
    """
    observe, forbid, checked, scripts = game.observe, game.forbid, game.checked, len(game.scripts)
    script, at_random, fit = scripter(game), random_chooser(game), fitter(game)
    count = game.control_count

    @compiled
    def choose(
        state: State,
        tables: Tables,
        seat: int,
        decision: int,
        layout: Layout,
        part: PartRecord,
        parameters: Floats32,
        scratch: Scratch,
        noise: float,
        is_watched: bool,
    ) -> int:
        seen, legal, units, controls, memories, dice = scratch
        if is_watched or part.kind != SCRIPT:
            observe(state, tables, seen)
        if part.kind == SCRIPT:
            if part.script == scripts:
                return at_random(state, tables, decision, scratch)
            action = script(state, tables, part.script, controls)
            if checked:
                legal[:] = True
                forbid(state, tables, legal)
                if not legal[action]:
                    raise RuleError("script", "gave an action that forbid rules out")
            return action
        legal[:] = True
        forbid(state, tables, legal)
        rate_actions(part, layout, parameters, seen, units, legal, memories[seat, decision])
        if noise:
            _blur(units[: part.actions], noise, dice[0])
        if not count:
            return best_action(part, layout, units, legal)
        if noise:  # The difference of two draws leans to neither side.
            _blur(units[:count], -noise, dice[0])
        squash(units, count)
        for index in range(count):
            controls[index] = units[index]
        fit(controls)
        return 0

    return choose
