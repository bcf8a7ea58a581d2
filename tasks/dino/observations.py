"""What a Dino player sees: the original game's values, the paper's three, and the full set."""

import numpy as np
from numpy import float32 as f32

from evo.arrays import Singles
from evo.game import Scale, State, Tables, compiled, write
from evo.tasks.dino.rules import DINO_X, DIVING_GRAVITY, GROUND, LANDING_Y, SLOTS, box

_FLAG = Scale(0.5, 0.5)
_ORIGINAL = {
    "distance": Scale(0, 500),
    "height": Scale(0, 50),
    "next_distance": Scale(0, 500),
    "next_height": Scale(0, 50),
}
_PAPER = {"paper_distance": Scale(0, 250), "paper_height": Scale(0, 100), "speed": Scale(0, 25)}
_DINO = {
    "altitude": Scale(40, 40),
    "velocity": Scale(0, 10),
    "airborne": _FLAG,
    "diving": _FLAG,
    "low": _FLAG,
    "landing": Scale(10, 10),
    "dive_landing": Scale(5, 5),
}
_OBSTACLE = {
    "contact": Scale(10, 5),
    "clear": Scale(12, 5),
    "width": Scale(55, 25),
    "height": Scale(45, 15),
    "overhead": _FLAG,
}
_AHEAD = {
    f"{rank}_{name}": scale for rank in ("first", "second") for name, scale in _OBSTACLE.items()
}
OBSERVATIONS = _ORIGINAL | _PAPER | _DINO | _AHEAD

ORIGINAL = (*_ORIGINAL, "speed")
PAPER = tuple(_PAPER)
FULL = (*_PAPER, *_DINO, *_AHEAD)

_PAPER_AT = len(_ORIGINAL)
_DINO_AT = _PAPER_AT + len(_PAPER)
_AHEAD_AT = _DINO_AT + len(_DINO)
_PER_OBSTACLE = len(_OBSTACLE)

_OVERHEAD_HEIGHT = f32(83)  # A ducking dino passes under a bird this high.
_HORIZON = f32(24)  # frames
_NOTHING = (f32(1e6), f32(0), GROUND)


@compiled
def observe(state: State, tables: Tables, out: Singles) -> None:
    distance, height, next_distance, next_height = _original(state)
    write(out, 0, (distance, height, next_distance, next_height))
    if distance <= 0:
        distance, height = next_distance, next_height
    must_jump = f32(100) if height < _OVERHEAD_HEIGHT else f32(0)
    write(out, _PAPER_AT, (distance - state.speed, must_jump, state.speed))

    dino_width, dino_height = box(state)
    altitude = f32(397) - state.y - dino_height
    velocity = state.velocity * f32(0.1) if state.airborne else f32(0)
    diving = f32(state.gravity == DIVING_GRAVITY)
    posture = (f32(state.airborne), diving, f32(state.low))
    landings = (_frames_to_land(state, state.gravity), _frames_to_land(state, DIVING_GRAVITY))
    write(out, _DINO_AT, (altitude, velocity) + posture + landings)

    first = second = _NOTHING
    for slot in range(SLOTS):
        if state.x[slot] + state.width[slot] - state.speed > DINO_X:
            first, second = (state.x[slot], state.width[slot], state.top[slot]), first
    write(out, _AHEAD_AT, _describe(first, DINO_X + dino_width, state.speed))
    write(out, _AHEAD_AT + _PER_OBSTACLE, _describe(second, DINO_X + dino_width, state.speed))


@compiled
def _original(state: State) -> tuple[f32, f32, f32, f32]:
    """The oldest obstacle on the screen, and the next one only if there are exactly two."""
    oldest, following = (f32(1500), f32(0)), (f32(2000), f32(0))
    for slot in range(SLOTS):
        if state.x[slot] >= -state.width[slot]:
            following = oldest if slot == 1 else (f32(2000), f32(0))
            oldest = (state.x[slot], GROUND - state.top[slot])
    return oldest + following


@compiled
def _frames_to_land(state: State, gravity: f32) -> f32:
    rise = state.velocity + gravity * f32(0.5)
    drop = max(LANDING_Y - state.y, f32(0)) * f32(10)
    frames = (rise + np.sqrt(rise * rise + f32(2) * gravity * drop)) / gravity
    return f32(frames) if state.airborne else f32(0)


@compiled
def _describe(obstacle: tuple[f32, f32, f32], nose: f32, speed: f32) -> tuple[f32, ...]:
    x, width, top = obstacle
    contact = min(np.floor((x - nose) / speed), _HORIZON)
    clear = min(np.ceil((x + width - DINO_X) / speed), _HORIZON)
    overhead = GROUND - top >= _OVERHEAD_HEIGHT
    return contact, clear, width, f32(0) if overhead else GROUND - top, f32(overhead)
