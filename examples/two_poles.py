"""Two poles on one cart: keep both up for 100,000 actions, which is over half an hour.

evo evolve --task examples/two_poles.py:with_velocities --target 100000
evo evolve --task examples/two_poles.py:without_velocities --memory 4 --target 100000

The rules are those of Gomez, Schmidhuber and Miikkulainen (JMLR 9, 2008). The score is the number
of actions survived. The start is fixed, so one episode tells all about a policy.

Positions are scaled by their limits, 2.4 m and 36 degrees, which puts them in [-1, 1]. Velocities
have no limits. They are divided by 2 m/s and 2 rad/s, and not clipped.
"""

import math
from functools import partial

import numpy as np

import evo

CART_MASS, CART_FRICTION, POLE_FRICTION, GRAVITY = 1.0, 0.0005, 0.000002, -9.8
LONG, SHORT = (0.1, 0.5), (0.01, 0.05)  # a pole's mass and half its length
MOST_FORCE, LEAST_FORCE = 10.0, 10 / 256
TRACK, MOST_ANGLE, TICK = 2.4, math.radians(36), 0.01


@evo.compiled
def on_cart(pole, angle, spin):
    """The force that a pole exerts on the cart, and the mass that it adds."""
    mass, length = pole
    sin, cos = math.sin(angle), math.cos(angle)
    lean = POLE_FRICTION * spin / (mass * length) + GRAVITY * sin
    return mass * (length * spin * spin * sin + 0.75 * cos * lean), mass * (1 - 0.75 * cos * cos)


@evo.compiled
def spin_rate(pole, angle, spin, acceleration):
    mass, length = pole
    lean = POLE_FRICTION * spin / (mass * length) + GRAVITY * math.sin(angle)
    return -0.75 / length * (acceleration * math.cos(angle) + lean)


@evo.compiled
def rates(motion, force):
    """How fast each of the six values changes."""
    _, long, short, speed, long_spin, short_spin = motion
    long_force, long_mass = on_cart(LONG, long, long_spin)
    short_force, short_mass = on_cart(SHORT, short, short_spin)
    push = force - CART_FRICTION * np.sign(speed) + long_force + short_force
    acceleration = push / (CART_MASS + long_mass + short_mass)
    long_rate = spin_rate(LONG, long, long_spin, acceleration)
    short_rate = spin_rate(SHORT, short, short_spin, acceleration)
    return speed, long_spin, short_spin, acceleration, long_rate, short_rate


@evo.compiled
def ahead(motion, rate, time):
    """A tuple, since the rules may make no new arrays."""
    return (
        motion[0] + time * rate[0],
        motion[1] + time * rate[1],
        motion[2] + time * rate[2],
        motion[3] + time * rate[3],
        motion[4] + time * rate[4],
        motion[5] + time * rate[5],
    )


@evo.compiled
def runge_kutta(motion, force):
    first = rates(motion, force)
    second = rates(ahead(motion, first, TICK / 2), force)
    third = rates(ahead(motion, second, TICK / 2), force)
    fourth = rates(ahead(motion, third, TICK), force)
    motion = ahead(ahead(motion, first, TICK / 6), second, TICK / 3)
    return ahead(ahead(motion, third, TICK / 3), fourth, TICK / 6)


def reset(state, tables):
    state.long = math.radians(4)


def observe_positions(state, tables, out):
    out[0], out[1], out[2] = state.x, state.long, state.short


def observe_all(state, tables, out):
    out[0], out[1], out[2] = state.x, state.long, state.short
    out[3], out[4], out[5] = state.speed, state.long_spin, state.short_spin


def step(state, tables, action):
    wanted = np.float64(action[0])
    force = max(wanted, LEAST_FORCE) if wanted >= 0 else min(wanted, -LEAST_FORCE)
    motion = state.x, state.long, state.short, state.speed, state.long_spin, state.short_spin
    for _ in range(2):
        motion = runge_kutta(motion, force)
    state.x, state.long, state.short, state.speed, state.long_spin, state.short_spin = motion

    failed = abs(state.x) > TRACK or max(abs(state.long), abs(state.short)) > MOST_ANGLE
    state.score += not failed
    return failed


def draw(state):
    shapes = [
        evo.Line(-TRACK, -0.16, TRACK, -0.16, color="gray"),
        evo.Rectangle(state.x - 0.25, -0.16, 0.5, 0.16, color="steelblue"),
    ]
    for (_, half), angle, offset in ((LONG, state.long, -0.1), (SHORT, state.short, 0.1)):
        x = state.x + offset
        tip = x + 2 * half * math.sin(angle), 2 * half * math.cos(angle)
        shapes.append(evo.Line(x, 0, *tip, color="chocolate", width=0.03))
    return shapes


POSITIONS = {
    "x": evo.Scale(0, TRACK),
    "long": evo.Scale(0, MOST_ANGLE),
    "short": evo.Scale(0, MOST_ANGLE),
}
VELOCITIES = dict.fromkeys(("speed", "long_spin", "short_spin"), evo.Scale(0, 2))

two_poles = partial(
    evo.Game,
    fields=dict.fromkeys(POSITIONS | VELOCITIES, np.float64),
    actions={"force": evo.Range(-MOST_FORCE, MOST_FORCE)},
    max_steps=100_000,
    reset=reset,
    step=step,
    draw=draw,
)
with_velocities = two_poles(
    name="two-poles", observations=POSITIONS | VELOCITIES, observe=observe_all
)
without_velocities = two_poles(
    name="two-poles-without-velocities", observations=POSITIONS, observe=observe_positions
)
