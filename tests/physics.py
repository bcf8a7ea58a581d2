"""Two classic tasks, written without a thought for vector code."""

import math

import numpy as np

import evo

CART, POLE, LENGTH, FRICTION, GRAVITY, DT = 0.5, 0.5, 0.6, 0.1, 9.82, 0.01


def hang(state, tables):
    state.x = 0.4 * (evo.uniform(state) - 0.5)
    state.theta = math.pi + 0.4 * (evo.uniform(state) - 0.5)


def see_pole(state, tables, out):
    out[0], out[1], out[4] = state.x, state.x_dot, state.theta_dot
    out[2], out[3] = math.cos(state.theta), math.sin(state.theta)


def swing(state, tables, action):
    force, total = 10.0 if action == 1 else -10.0, CART + POLE
    s, c = math.sin(state.theta), math.cos(state.theta)
    whirl, push = POLE * LENGTH * state.theta_dot**2 * s, force - FRICTION * state.x_dot
    x_acc = (-2 * whirl + 3 * POLE * GRAVITY * s * c + 4 * push) / (4 * total - 3 * POLE * c**2)
    theta_acc = (-3 * whirl * c + 6 * total * GRAVITY * s + 6 * push * c) / (
        4 * LENGTH * total - 3 * POLE * LENGTH * c**2
    )
    state.x += state.x_dot * DT
    state.theta += state.theta_dot * DT
    state.x_dot += x_acc * DT
    state.theta_dot += theta_acc * DT
    state.score += (math.cos(state.theta) + 1) / 2 * math.cos(math.pi * state.x / 4.8)
    return abs(state.x) > 2.4


swing_up = evo.Game(
    name="swing_up",
    fields=dict.fromkeys(("x", "x_dot", "theta", "theta_dot"), np.float32),
    observations=dict.fromkeys(("x", "x_dot", "cos", "sin", "theta_dot"), evo.Scale()),
    actions=("left", "right"),
    max_steps=1000,
    reset=hang,
    observe=see_pole,
    step=swing,
)

MASSES, HALF_LENGTHS = (0.1, 0.01), (0.5, 0.05)


@evo.compiled
def slopes(y, force, out):
    pull, inertia = force - 0.0005 * np.sign(y[1]), 1.0
    for pole in range(2):
        mass, half = MASSES[pole], HALF_LENGTHS[pole]
        angle, spin = y[2 + 2 * pole], y[3 + 2 * pole]
        drag = 2e-6 * spin / (mass * half) - 9.8 * np.sin(angle)
        pull += mass * half * spin**2 * np.sin(angle) + 0.75 * mass * np.cos(angle) * drag
        inertia += mass * (1 - 0.75 * np.cos(angle) ** 2)
    out[0], out[1] = y[1], pull / inertia
    for pole in range(2):
        mass, half = MASSES[pole], HALF_LENGTHS[pole]
        angle, spin = y[2 + 2 * pole], y[3 + 2 * pole]
        drag = 2e-6 * spin / (mass * half) - 9.8 * np.sin(angle)
        out[2 + 2 * pole] = spin
        out[3 + 2 * pole] = -0.75 / half * (out[1] * np.cos(angle) + drag)


@evo.compiled
def runge_kutta(state, force):
    slopes(state.y, force, state.k[0])
    for stage in range(1, 4):
        for i in range(6):
            state.trial[i] = state.y[i] + (DT if stage == 3 else DT / 2) * state.k[stage - 1, i]
        slopes(state.trial, force, state.k[stage])
    for i in range(len(state.y)):
        k = state.k
        state.y[i] += DT / 6 * (k[0, i] + 2 * k[1, i] + 2 * k[2, i] + k[3, i])


def lean(state, tables):
    state.y[2] = math.radians(4)


def see_poles(state, tables, out):
    for i in range(state.y.shape[0]):
        out[i] = state.y[i]


def balance(state, tables, action):
    for _ in range(2):
        runge_kutta(state, 10.0 if action else -10.0)
    state.score += 1
    return abs(state.y[0]) > 2.4 or max(abs(state.y[2]), abs(state.y[4])) > math.radians(36)


two_poles = evo.Game(
    name="two_poles",
    fields={"y": (np.float32, 6), "trial": (np.float32, 6), "k": (np.float32, (4, 6))},
    observations={f"y{index}": evo.Scale() for index in range(6)},
    actions=("left", "right"),
    max_steps=1000,
    reset=lean,
    observe=see_poles,
    step=balance,
)
