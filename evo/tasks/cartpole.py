"""Balance a pole on a cart, by the rules of Gymnasium's CartPole-v1."""

from pathlib import Path

import numpy as np
from numpy import float32 as f32

from evo.authoring import CompiledArena, Frames, TaskDefinition, Trajectory, renderer_for
from evo.game import Game, Scale, State, Tables, compiled, uniform, write
from evo.support.arrays import Floats32
from evo.support.records import Record

GRAVITY, PUSH, SECONDS_PER_STEP = f32(9.8), f32(10), f32(0.02)
POLE_MASS, TOTAL_MASS, HALF_POLE = f32(0.1), f32(1.1), f32(0.5)
TRACK_LIMIT, ANGLE_LIMIT = f32(2.4), f32(0.20943951)  # 12 degrees
ONE = f32(1)


@compiled
def _near_zero(state: State) -> f32:
    return uniform(state) * f32(0.1) - f32(0.05)


@compiled
def reset(state: State, tables: Tables) -> None:
    state.position, state.velocity = _near_zero(state), _near_zero(state)
    state.angle, state.spin = _near_zero(state), _near_zero(state)


@compiled
def observe(state: State, tables: Tables, out: Floats32) -> None:
    write(out, 0, (state.position, state.velocity, state.angle, state.spin))


@compiled
def step(state: State, tables: Tables, action: int) -> bool:
    # Taylor series vectorize, and are exact to float32 within the angle limit.
    square = state.angle * state.angle
    sine = state.angle * (ONE - square * (f32(1 / 6) - square * f32(1 / 120)))
    cosine = ONE - square * (f32(1 / 2) - square * (f32(1 / 24) - square * f32(1 / 720)))
    lever = POLE_MASS * HALF_POLE / TOTAL_MASS
    thrust = (PUSH if action else -PUSH) / TOTAL_MASS + lever * state.spin * state.spin * sine
    inertia = HALF_POLE * f32(4 / 3) - lever * cosine * cosine
    spin_change = (GRAVITY * sine - cosine * thrust) / inertia
    state.position += SECONDS_PER_STEP * state.velocity
    state.velocity += SECONDS_PER_STEP * (thrust - lever * spin_change * cosine)
    state.angle += SECONDS_PER_STEP * state.spin
    state.spin += SECONDS_PER_STEP * spin_change
    state.score += ONE
    return bool((abs(state.position) > TRACK_LIMIT) | (abs(state.angle) > ANGLE_LIMIT))


GAME = Game(
    name="cartpole",
    fields={"position": f32, "velocity": f32, "angle": f32, "spin": f32},
    observations={
        "position": Scale(0, 1),
        "velocity": Scale(0, 1),
        "angle": Scale(0, 0.1),
        "spin": Scale(0, 1),
    },
    meanings={
        "position": "Metres that the cart is right of the middle",
        "velocity": "Metres a second, to the right",
        "angle": "Radians that the pole leans to the right",
        "spin": "Radians a second, to the right",
    },
    actions=("left", "right"),
    max_steps=500,
    reset=reset,
    observe=observe,
    step=step,
)


class Options(Record):
    pass


def _frames(trajectory: Trajectory) -> Frames:
    tracks = {name: trajectory.states[name] for name in ("position", "angle", "score")}
    return Frames(np.arange(len(trajectory.states)), tracks, {})


def define(name: str, options: Options) -> TaskDefinition:
    defaults = {"steps": 200_000_000, "target": GAME.max_steps}
    renderer = renderer_for(Path(__file__).with_name("cartpole.js"), _frames)
    return TaskDefinition(arena=CompiledArena(GAME), defaults=defaults, renderer=renderer)
