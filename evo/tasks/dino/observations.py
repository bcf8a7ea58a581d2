"""What a Dino player sees: the original game's values, the paper's three, and the full set."""

import numpy as np
from numpy import float32 as f32

from evo.game import Scale, State, Tables, compiled, write
from evo.support.arrays import Floats32
from evo.tasks.dino.rules import DINO_X, DIVING_GRAVITY, GROUND, LANDING_Y, SLOTS, box

_ORIGINAL = {
    "distance": Scale(0, 500),
    "height": Scale(0, 50),
    "next_distance": Scale(0, 500),
    "next_height": Scale(0, 50),
}
_PAPER = {"paper_distance": Scale(0, 250), "paper_height": Scale(0, 100), "speed": Scale(0, 25)}
_DINO = {"altitude": Scale(40, 40), "velocity": Scale(0, 10), "diving": Scale(0.5, 0.5)}
_FIRST = {
    "contact": Scale(10, 5),
    "clear": Scale(12, 5),
    "first_width": Scale(55, 25),
    "first_height": Scale(45, 15),
}
# The next two groups are zero outside the situations that they describe, so that their weights
# can be tried out without disturbing the rest of the play.
_SECOND = {"crowding": Scale(0, 2), "second_width": Scale(0, 100), "second_height": Scale(0, 40)}
_DIVE = {"dive_frames": Scale(0, 5), "dive_early": Scale(0, 2), "dive_late": Scale(0, 2)}
OBSERVATIONS = _ORIGINAL | _PAPER | _DINO | _FIRST | _SECOND | _DIVE
MEANINGS = {
    "distance": "The oldest obstacle's left edge, in pixels from the screen's; 1,500 for none",
    "height": "Pixels from the ground to that obstacle's top; 0 for none",
    "next_distance": "As distance, for the other obstacle if there are exactly two; else 2,000",
    "next_height": "As height, for that obstacle",
    "paper_distance": "distance, or next_distance once that is 0 or less, minus speed",
    "paper_height": "100 if that obstacle's height is under 83, so that it must be jumped; else 0",
    "speed": "Pixels that the obstacles move in a frame",
    "altitude": "Pixels by which the dino's feet are above y = 397; -2 when it runs",
    "velocity": "Its upward speed in pixels a frame; 0 on the ground",
    "diving": "1 while it falls faster for having ducked in the air",
    "contact": "Computed: whole frames until the first obstacle ahead meets its nose, up to 24",
    "clear": "Computed: frames until that obstacle has passed its tail, up to 24",
    "first_width": "That obstacle's width in pixels",
    "first_height": "Its height in pixels; 0 for a bird to duck under",
    "crowding": "Computed: 12 less the frames between it and the second obstacle, at least 0",
    "second_width": "The second obstacle's width in pixels while crowding is above 0; else 0",
    "second_height": "Its height as in first_height while crowding is above 0; else 0",
    "dive_frames": "Computed: frames to the ground if it dived now; 0 unless it can",
    "dive_early": "Computed: frames, 0 to 4, that a dive now lacks to land 2 after clear",
    "dive_late": "Computed: frames, 0 to 4, that it lacks to land 4 before the second obstacle",
}

ORIGINAL = (*_ORIGINAL, "speed")
PAPER = tuple(_PAPER)
FULL = (*_PAPER, *_DINO, *_FIRST, *_SECOND, *_DIVE)

_PAPER_AT = len(_ORIGINAL)
_DINO_AT = _PAPER_AT + len(_PAPER)
_FIRST_AT = _DINO_AT + len(_DINO)
_SECOND_AT = _FIRST_AT + len(_FIRST)
_DIVE_AT = _SECOND_AT + len(_SECOND)

_OVERHEAD_HEIGHT = f32(83)  # A ducking dino passes under a bird this high.
_STANDING_FEET = f32(397)
_HORIZON, _NEAR, _TAKE_OFF, _MARGIN = f32(24), f32(12), f32(4), f32(2)  # frames
_ZERO = f32(0)

type Obstacle = tuple[f32, f32, f32]  # x, width, height
_NOTHING = (f32(1e6), _ZERO, _ZERO)


@compiled
def observe(state: State, tables: Tables, out: Floats32) -> None:
    distance, height, next_distance, next_height = _original(state)
    write(out, 0, (distance, height, next_distance, next_height))
    if distance <= 0:
        distance, height = next_distance, next_height
    must_jump = f32(100) if height < _OVERHEAD_HEIGHT else _ZERO
    write(out, _PAPER_AT, (distance - state.speed, must_jump, state.speed))

    dino_width, dino_height = box(state)
    altitude = _STANDING_FEET - state.y - dino_height
    velocity = state.velocity / f32(10) if state.airborne else _ZERO
    diving = state.gravity == DIVING_GRAVITY
    write(out, _DINO_AT, (altitude, velocity, f32(diving)))

    (x, width, height), (second_x, second_width, second_height) = _ahead(state)
    nose, frames_a_pixel = DINO_X + dino_width, f32(1) / state.speed
    contact = min(np.floor((x - nose) / state.speed), _HORIZON)
    clear = min(np.ceil((x + width - DINO_X) / state.speed), _HORIZON)
    write(out, _FIRST_AT, (contact, clear, width, height))

    gap = (second_x - x - width) * frames_a_pixel if second_height else _NEAR
    near = f32(gap < _NEAR)
    write(out, _SECOND_AT, (near * (_NEAR - gap), near * second_width, near * second_height))

    dive = early = late = _ZERO
    if state.airborne and not diving:
        dive = _frames_to_dive(state)
        early = _shortfall(clear + _MARGIN - dive) if height else _ZERO
        second_contact = (second_x - nose) * frames_a_pixel
        late = _shortfall(dive + _TAKE_OFF - second_contact) if second_height else _ZERO
    write(out, _DIVE_AT, (dive, early, late))


@compiled
def _frames_to_dive(state: State) -> f32:
    """The time to the ground if the dino dived now, from the parabola of its fall."""
    rise = state.velocity + DIVING_GRAVITY / f32(2)
    drop = max(LANDING_Y - state.y, _ZERO) * f32(10)
    return f32((rise + np.sqrt(rise * rise + f32(2) * DIVING_GRAVITY * drop)) / DIVING_GRAVITY)


@compiled
def _shortfall(frames: f32) -> f32:
    return min(max(frames, _ZERO), _TAKE_OFF)


@compiled
def _ahead(state: State) -> tuple[Obstacle, Obstacle]:
    """The two nearest obstacles that can still be hit. A bird to duck under has height 0."""
    first = second = _NOTHING
    for slot in range(SLOTS):
        if state.x[slot] + state.width[slot] - state.speed > DINO_X:
            height = GROUND - state.top[slot]
            to_jump = height if height < _OVERHEAD_HEIGHT else _ZERO
            first, second = (state.x[slot], state.width[slot], to_jump), first
    return first, second


@compiled
def _original(state: State) -> tuple[f32, f32, f32, f32]:
    """The oldest obstacle on the screen, and the next one only if there are exactly two."""
    oldest, following = (f32(1500), _ZERO), (f32(2000), _ZERO)
    for slot in range(SLOTS):
        if state.x[slot] >= -state.width[slot]:
            following = oldest if slot == 1 else (f32(2000), _ZERO)
            oldest = (state.x[slot], GROUND - state.top[slot])
    return oldest + following
