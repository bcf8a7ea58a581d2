"""Cart-pole swing-up: swing a hanging pole upright and hold it there, over the track's middle.

evo evolve --task examples/swing_up.py:easy
evo evolve --task examples/swing_up.py:hard

The rules are those of Google's EvoJAX. A step pays at most 1, and an episode has 1,000 of them.
Every number is a float32, so that twice as many episodes fit in the processor's vectors.
"""

import math
from dataclasses import replace

from numpy import float32 as f32

import evo

MASS, POLE_MASS, LENGTH = f32(1), f32(0.5), f32(0.6)  # MASS is that of cart and pole together
GRAVITY, FRICTION, MOTOR = f32(9.82), f32(0.1), f32(10)
TRACK, TICK, PI = f32(2.4), f32(0.01), f32(math.pi)


@evo.compiled
def normal(state, deviation):
    """By Box and Muller's method."""
    radius = math.sqrt(f32(-2) * math.log(f32(1) - evo.uniform(state)))
    return f32(deviation) * radius * math.cos(f32(2) * PI * evo.uniform(state))


@evo.compiled
def within(state, limit):
    return f32(limit) * (f32(2) * evo.uniform(state) - f32(1))


@evo.compiled
def set_angle(state, angle):
    """Zero is upright. The policy, the score and the next step all need its sine and cosine."""
    state.angle, state.sin, state.cos = angle, math.sin(angle), math.cos(angle)


def start_hanging(state, tables):
    state.x, state.speed = normal(state, 0.2), normal(state, 0.2)
    set_angle(state, PI + normal(state, 0.2))
    state.spin = normal(state, 0.2)


def start_anywhere(state, tables):
    state.x, state.speed = within(state, TRACK), within(state, 10)
    set_angle(state, PI + within(state, PI / 2))
    state.spin = within(state, 10)


def observe(state, tables, out):
    out[0], out[1] = state.x, state.speed
    out[2], out[3], out[4] = state.cos, state.sin, state.spin


def step(state, tables, action):
    sin, cos = state.sin, state.cos
    push = MOTOR * action[0] - FRICTION * state.speed
    whirl = POLE_MASS * LENGTH * state.spin * state.spin * sin
    inertia = f32(4) * MASS - f32(3) * POLE_MASS * cos * cos
    on_cart = f32(4) * push - f32(2) * whirl + f32(3) * POLE_MASS * GRAVITY * sin * cos
    on_pole = f32(6) * (push * cos + MASS * GRAVITY * sin) - f32(3) * whirl * cos

    state.x += TICK * state.speed
    set_angle(state, state.angle + TICK * state.spin)
    state.speed += TICK * on_cart / inertia
    state.spin += TICK * on_pole / (LENGTH * inertia)

    upright = f32(0.5) * (state.cos + f32(1))
    centered = math.cos(f32(0.5) * PI / TRACK * state.x)
    state.score += upright * centered
    return abs(state.x) > TRACK


def draw(state):
    tip = state.x + LENGTH * state.sin, LENGTH * state.cos
    return [
        evo.Line(-TRACK, 0, TRACK, 0, color="gray"),
        evo.Rectangle(state.x - 0.2, -0.08, 0.4, 0.16, color="steelblue"),
        evo.Line(state.x, 0, *tip, color="chocolate", width=0.05),
    ]


easy = evo.Game(
    name="swing-up-easy",
    fields=dict.fromkeys(("x", "speed", "angle", "spin", "sin", "cos"), f32),
    observations={
        "x": evo.Scale(0, 1),
        "speed": evo.Scale(0, 3),
        "cos": evo.Scale(0, 1),
        "sin": evo.Scale(0, 1),
        "spin": evo.Scale(0, 5),
    },
    actions={"force": evo.Range(-1, 1)},
    max_steps=1000,
    reset=start_hanging,
    observe=observe,
    step=step,
    draw=draw,
)
hard = replace(easy, name="swing-up-hard", reset=start_anywhere)
