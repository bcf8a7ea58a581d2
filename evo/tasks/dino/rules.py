"""The rules of the Dino game of Layber, Bonella and Varejão (2024), frame for frame.

Units are pixels and frames; y grows downward. Every quantity is a small whole number, which
float32 holds exactly, and one type for all of them keeps the vector code narrow.
"""

import numpy as np
from numpy import float32 as f32
from numpy.typing import DTypeLike

from evo.game import State, Tables, below, compiled

DOWN, UP, NONE = range(3)
ACTIONS = ("down", "up", "none")

DINO_X, GROUND, SCREEN_WIDTH = f32(90), f32(383), f32(1100)
RUNNING_Y, DUCKING_Y, LANDING_Y = f32(330), f32(355), f32(340)
TALL_BOX, LOW_BOX = (f32(64), f32(69)), (f32(88), f32(42))
# In tenths of a pixel, which gives the same y as the original's float64 in every reachable state.
LAUNCH, GRAVITY, DIVING_GRAVITY, FIRST_JUMP_GRAVITY = f32(170), f32(11), f32(44), f32(170)
FRAME_SCORE, SCORE_PER_SPEED, START_SPEED = f32(0.25), f32(100), f32(10)
# A score of 50,000. With the whole course known in advance, the best of 300 was 30,606.
MOST_FRAMES = 200_000
LAST_MARK = 670
GONE = f32(-1000)

SLOTS = 3  # Left edges are at least 431 apart, so no more fit on the screen.
CHANCES = 54
# Chances in 54, width, height, y. The other 20 chances spawn nothing.
OBSTACLES = (
    (6, 23, 52, 345),  # small cacti
    (6, 49, 52, 345),
    (6, 76, 52, 345),
    (4, 37, 77, 325),  # large cacti
    (4, 79, 77, 325),
    (4, 79, 73, 325),
    (1, 62, 52, 345),  # birds
    (2, 62, 52, 300),
    (1, 62, 52, 260),
)

FIELDS: dict[str, DTypeLike] = {
    "speed": f32,
    "mark": f32,
    "y": f32,
    "velocity": f32,
    "gravity": f32,
    "airborne": np.int32,
    "ducking": np.int32,
    "low": np.int32,
    # Obstacles, newest first. One that has left the screen waits there to be pushed out.
    "x": (f32, (SLOTS,)),
    "width": (f32, (SLOTS,)),
    "top": (f32, (SLOTS,)),
    "bottom": (f32, (SLOTS,)),
}


@compiled
def reset(state: State, tables: Tables) -> None:
    state.speed = START_SPEED
    state.y = RUNNING_Y
    state.gravity = FIRST_JUMP_GRAVITY  # With no launch velocity: the first jump never rises.
    state.x[:] = GONE


@compiled
def step(state: State, tables: Tables, action: int) -> bool:
    if state.x[0] < state.mark:
        _try_to_spawn(state)
    return advance(state, action)


@compiled
def _try_to_spawn(state: State) -> None:
    state.mark = below(state, LAST_MARK + 1)
    roll = below(state, CHANCES)
    width = height = y = f32(0)
    first_roll = 0
    for kind in range(len(OBSTACLES)):
        chances, kind_width, kind_height, kind_y = OBSTACLES[kind]
        if roll >= first_roll:
            width, height, y = f32(kind_width), f32(kind_height), f32(kind_y)
        first_roll += chances
    if roll < first_roll:
        spawn(state, width, height, y)


@compiled
def spawn(state: State, width: f32, height: f32, y: f32) -> None:
    for slot in range(SLOTS - 1, 0, -1):
        state.x[slot], state.width[slot] = state.x[slot - 1], state.width[slot - 1]
        state.top[slot], state.bottom[slot] = state.top[slot - 1], state.bottom[slot - 1]
    state.x[0], state.width[0], state.top[0], state.bottom[0] = SCREEN_WIDTH, width, y, y + height


@compiled
def advance(state: State, action: int) -> bool:
    """All of a frame but the spawning, which does not depend on the dino."""
    _move_dino(state)
    if action == DOWN:
        state.ducking = True
    elif not state.airborne:
        state.ducking = False
        state.airborne = action == UP
    for slot in range(SLOTS):
        state.x[slot] -= state.speed
    state.score += FRAME_SCORE
    if state.score == (state.speed - START_SPEED + f32(1)) * SCORE_PER_SPEED:
        state.speed += f32(1)
    return _collides(state)


@compiled
def _move_dino(state: State) -> None:
    if not state.airborne:
        state.low = state.ducking
        state.y = DUCKING_Y if state.ducking else RUNNING_Y
        return
    if state.ducking:
        state.gravity = DIVING_GRAVITY
    state.y += np.floor((f32(5) - state.velocity) / f32(10))  # to the nearest pixel, halves up
    state.velocity -= state.gravity
    if state.y > LANDING_Y:
        state.airborne = False
        state.y, state.velocity, state.gravity = RUNNING_Y, LAUNCH, GRAVITY


@compiled
def box(state: State) -> tuple[f32, f32]:
    """The dino's width and height."""
    return LOW_BOX if state.low else TALL_BOX


@compiled
def _collides(state: State) -> bool:
    width, height = box(state)
    hit = False
    for slot in range(SLOTS):
        beside = (state.x[slot] < DINO_X + width) & (state.x[slot] + state.width[slot] > DINO_X)
        level = (state.top[slot] < state.y + height) & (state.bottom[slot] > state.y)
        hit |= beside & level
    return hit
