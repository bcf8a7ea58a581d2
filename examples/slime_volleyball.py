"""Slime Volleyball: two slimes, a net and a ball that must not land on your side.

evo evolve --task examples/slime_volleyball.py:duel --method cmaes --hidden 8 --episodes 4 \\
    --steps 2500000000 --tune validation_episodes=300 --out duel
evo evaluate duel --task examples/slime_volleyball.py:game --opponent builtin

That is self-play, and takes minutes. Training against `builtin` from random weights often never
wins a point to learn from, so start it with `--init duel`.

`game` has the original's opponent as the script `builtin`, and `duel` has no script. A point is
worth 1 to the winner and -1 to the loser, and a game lasts until one has lost five.

The rules follow David Ha's slimevolleygym step for step, so a policy from here plays there. The
opponent's weights are his: https://github.com/hardmaru/slimevolleygym, Apache License 2.0.

The net is at x = 0. Each slime measures its own x from the net towards its back wall, so both move
by the same rules and see the same picture. The ball's x is that of seat 0, on the right.
"""

import math
from dataclasses import replace

import numpy as np

import evo

SIDES = (1.0, -1.0)  # of each seat
WALL, GROUND = 24.0, 1.5  # The original also has a ceiling, which no ball can reach.
NET_HEIGHT, NET_RADIUS, SLIME_RADIUS, BALL_RADIUS = 3.5, 0.5, 1.5, 0.5
RUN_SPEED, JUMP_SPEED, BALL_SPEED, GRAVITY = 17.5, 13.5, 22.5, -9.8 * 2 * 1.5
TICK, NUDGE = 1 / 30, 0.1
GAP = NUDGE * TICK  # between the ball and a wall that it has just hit
LIVES, SERVE_DELAY = 5, 30


@evo.compiled
def serve(state):
    state.ball_x, state.ball_y = 0, 12
    state.ball_vx = -20 + 40 * np.float64(evo.uniform(state))
    state.ball_vy = 10 + 15 * np.float64(evo.uniform(state))
    state.delay = SERVE_DELAY


@evo.compiled
def move_slime(state, seat, buttons):
    forward, backward, jump = int(buttons[0]), int(buttons[1]), int(buttons[2])
    vx, vy = RUN_SPEED * (backward - forward), state.vy[seat] + GRAVITY * TICK
    if state.y[seat] <= GROUND + GAP:
        vy = JUMP_SPEED * jump
    x, y = state.x[seat] + vx * TICK, state.y[seat] + vy * TICK
    if y <= GROUND:
        y, vy = GROUND, 0.0
    if x <= NET_RADIUS + SLIME_RADIUS:
        x, vx = NET_RADIUS + SLIME_RADIUS, 0.0
    if x >= WALL - SLIME_RADIUS:
        x, vx = WALL - SLIME_RADIUS, 0.0
    state.x[seat], state.y[seat], state.vx[seat], state.vy[seat] = x, y, vx, vy


@evo.compiled
def move_ball(state):
    vx, vy = state.ball_vx, state.ball_vy + GRAVITY * TICK
    if vx * vx + vy * vy > BALL_SPEED * BALL_SPEED:
        speed = math.sqrt(vx * vx + vy * vy)
        vx, vy = vx / speed * BALL_SPEED, vy / speed * BALL_SPEED
    state.ball_vx, state.ball_vy = vx, vy
    state.ball_x += vx * TICK
    state.ball_y += vy * TICK


@evo.compiled
def touches(state, x, y, radius):
    dx, dy, reach = state.ball_x - x, state.ball_y - y, BALL_RADIUS + radius
    return dx * dx + dy * dy < reach * reach


@evo.compiled
def bounce_off_circle(state, x, y, vx, vy, radius):
    if not touches(state, x, y, radius):
        return
    dx, dy = state.ball_x - x, state.ball_y - y
    distance = math.sqrt(dx * dx + dy * dy)
    out_x, out_y = dx / distance, dy / distance
    while touches(state, x, y, radius):
        state.ball_x += out_x * NUDGE
        state.ball_y += out_y * NUDGE
    relative_x, relative_y = state.ball_vx - vx, state.ball_vy - vy
    rebound = 2 * (relative_x * out_x + relative_y * out_y)
    state.ball_vx = relative_x - out_x * rebound + vx
    state.ball_vy = relative_y - out_y * rebound + vy


@evo.compiled
def bounce_off_walls(state, previous_x):
    if abs(state.ball_x) >= WALL - BALL_RADIUS:
        state.ball_x = math.copysign(WALL - BALL_RADIUS - GAP, state.ball_x)
        state.ball_vx = -state.ball_vx
    side, net = math.copysign(1.0, previous_x), NET_RADIUS + BALL_RADIUS
    low = GROUND + BALL_RADIUS < state.ball_y <= NET_HEIGHT
    if low and side * state.ball_x <= net < side * previous_x:
        state.ball_x = side * (net + GAP)
        state.ball_vx = -state.ball_vx


@evo.compiled
def look(state):
    """Note down what each seat sees: itself, the ball and the other, in tens of units."""
    for seat in range(2):
        seen, side, other = state.seen[seat], SIDES[seat], 1 - seat
        seen[0], seen[1] = state.x[seat] / 10, state.y[seat] / 10
        seen[2], seen[3] = state.vx[seat] / 10, state.vy[seat] / 10
        seen[4], seen[5] = side * state.ball_x / 10, state.ball_y / 10
        seen[6], seen[7] = side * state.ball_vx / 10, state.ball_vy / 10
        seen[8], seen[9] = state.x[other] / 10, state.y[other] / 10
        seen[10], seen[11] = state.vx[other] / 10, state.vy[other] / 10


def reset(state, tables):
    for seat in range(2):
        state.x[seat], state.y[seat], state.lives[seat] = WALL / 2, GROUND, LIVES
    serve(state)
    look(state)


def observe(state, tables, out):
    for index in range(12):
        out[index] = state.seen[state.seat, index]


def step(state, tables, actions):
    for seat in range(2):
        move_slime(state, seat, actions[seat])

    previous_x = state.ball_x
    if state.delay > 0:
        state.delay -= 1
    else:
        move_ball(state)
    for seat in (1, 0):
        x, vx = SIDES[seat] * state.x[seat], SIDES[seat] * state.vx[seat]
        bounce_off_circle(state, x, state.y[seat], vx, state.vy[seat], SLIME_RADIUS)
    bounce_off_circle(state, 0.0, NET_HEIGHT, 0.0, 0.0, NET_RADIUS)
    bounce_off_walls(state, previous_x)

    if state.ball_y > GROUND + BALL_RADIUS:
        look(state)
        return False
    # As in the original, the step that scores a point leaves the observations as they were.
    loser = 0 if state.ball_x > 0 else 1
    state.score[loser] -= 1
    state.score[1 - loser] += 1
    state.lives[loser] -= 1
    serve(state)
    return state.lives[loser] == 0


def builtin(state, tables, index, action):
    """Seven tanh units that see the slime, the ball and themselves. Three press the buttons."""
    weights, biases = tables
    seen, units = state.seen[state.seat], state.units[state.seat]
    for unit in range(7):
        total = biases[unit]
        for source in range(8):
            total += weights[unit, source] * seen[source]
        for source in range(7):
            total += weights[unit, 8 + source] * units[source]
        state.totals[unit] = total
    for unit in range(7):
        units[unit] = math.tanh(state.totals[unit])
    for button in range(3):
        action[button] = units[button] > 0.75


def draw(state):
    shapes = []
    for seat, color in enumerate(("goldenrod", "royalblue")):
        side = SIDES[seat]
        shapes.append(evo.Circle(side * state.x[seat], state.y[seat], SLIME_RADIUS, color=color))
        shapes.append(evo.Text(side * WALL / 2, 20, f"Lives: {state.lives[seat]}", color=color))
    return [
        *shapes,
        evo.Rectangle(-NET_RADIUS, 0, 2 * NET_RADIUS, NET_HEIGHT, color="sienna"),
        evo.Circle(0, NET_HEIGHT, NET_RADIUS, color="sienna"),
        evo.Rectangle(-WALL, 0, 2 * WALL, GROUND, color="darkseagreen"),
        evo.Circle(state.ball_x, state.ball_y, BALL_RADIUS, color="orangered"),
    ]


# fmt: off
WEIGHTS = np.array([
    [  7.5719,   4.4285,   2.2716,  -0.3598,  -7.8189,  -2.5422,  -3.2034,   0.3935,
       1.2202,  -0.4900,  -0.0316,   0.5221,   0.7026,   0.4179,  -2.1689],
    [  1.6460, -13.3639,   1.5151,   1.1175,  -5.3561,   5.0442,   0.8451,   0.3987,
      -2.9501,  -3.7811,  -5.8994,   6.4167,   2.5014,   7.3380,  -2.9887],
    [  2.4586,  13.4191,   2.7395,  -3.9708,   1.6548,  -2.7554,  -1.5345,  -6.4708,
       9.2426,  -0.7392,   0.4452,   1.8828,  -2.6277, -10.8510,  -3.2353],
    [ -4.4653,  -3.1153,  -1.3707,   7.3180,  16.0902,   1.4686,   7.0391,   1.7765,
      -1.1550,   2.6697,  -8.8877,   1.1958,  -3.2839,  -5.4425,   1.6809],
    [  7.6812,  -2.4732,   1.7380,   0.3781,   0.8718,   2.5886,   1.6911,   1.2953,
      -9.0052,  -4.6038,  -6.7447,  -2.5528,   0.4391,  -4.9278,  -3.6695],
    [ -4.8673,  -1.6035,   1.5011,  -5.6124,   4.9747,   1.8998,   3.0359,   6.2983,
      -4.8568,  -2.1888,  -4.1143,  -3.9874,  -0.0459,   4.7134,   2.8952],
    [ -9.3627,  -4.6850,   0.3601,  -1.3699,   9.7294,  11.5596,   0.1918,   3.0783,
       0.0329,  -0.1362,  -0.1188,  -0.7579,   0.3278,  -0.9770,  -0.9377],
])
# fmt: on
BIASES = np.array([2.2935, -2.0353, -1.7786, 5.4567, -3.6368, 3.4996, -0.0685])

SLIME = {
    "x": evo.Scale(1.2, 0.6),
    "y": evo.Scale(0.25, 0.15),
    "vx": evo.Scale(0, 1.5),
    "vy": evo.Scale(0, 0.8),
}
BALL = {
    "ball_x": evo.Scale(0, 1.2),
    "ball_y": evo.Scale(0.9, 0.4),
    "ball_vx": evo.Scale(0, 1.3),
    "ball_vy": evo.Scale(0, 1.3),
}

duel = evo.Game(
    name="slime-volleyball",
    fields={
        **dict.fromkeys(SLIME, (np.float64, 2)),
        **dict.fromkeys(BALL, np.float64),
        "lives": (np.int32, 2),
        "delay": np.int32,
        "seen": (np.float64, (2, 12)),
    },
    observations=SLIME | BALL | {f"other_{name}": scale for name, scale in SLIME.items()},
    actions=dict.fromkeys(("forward", "backward", "jump"), evo.Button()),
    seats=2,
    simultaneous=True,
    max_steps=3000,
    reset=reset,
    observe=observe,
    step=step,
    draw=draw,
)
game = replace(
    duel,
    fields={**duel.fields, "units": (np.float64, (2, 7)), "totals": (np.float64, 7)},
    tables=(WEIGHTS, BIASES),
    scripts=("builtin",),
    script=builtin,
)
