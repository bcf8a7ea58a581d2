"""Dino by what is on the screen: positions, sizes and speeds."""

from dataclasses import replace

from numpy import float32 as f32

from evo.game import Scale, State, Tables, compiled, write
from evo.support.arrays import Floats32
from evo.tasks.dino.game import GAME
from evo.tasks.dino.observations import MEANINGS
from evo.tasks.dino.rules import DINO_X, GROUND, RUNNING_Y, SCREEN_WIDTH, SLOTS

_OBSERVATIONS = {
    "gap": (Scale(400, 300), "Pixels from the dino's tail to the nearest obstacle's near edge"),
    "width": (Scale(55, 25), "That obstacle's width in pixels. It counts until it is passed."),
    "top": (
        Scale(55, 25),
        "Pixels from the ground to its top. Without one, gap, width and top are 1010, 0, 0.",
    ),
    "next_gap": (Scale(800, 300), "As gap, from the dino's tail to the obstacle behind that one"),
    "next_width": (Scale(30, 30), "As width, for that obstacle"),
    "next_top": (Scale(30, 30), "As top, for that obstacle"),
    "speed": (Scale(30, 15), MEANINGS["speed"]),
    "head": (Scale(30, 40), "Pixels that the dino's head is higher than in a run; -25 ducking"),
    "rise": (Scale(0, 10), "Its upward speed in pixels a frame; 0 on the ground"),
}


@compiled
def observe(state: State, tables: Tables, out: Floats32) -> None:
    nearest = following = (SCREEN_WIDTH - DINO_X, f32(0), f32(0))
    for slot in range(SLOTS):
        if state.x[slot] + state.width[slot] > DINO_X:
            following = nearest
            nearest = (state.x[slot] - DINO_X, state.width[slot], GROUND - state.top[slot])
    rise = state.velocity / f32(10) if state.airborne else f32(0)
    write(out, 0, nearest + following + (state.speed, RUNNING_Y - state.y, rise))


PLAIN_GAME = replace(
    GAME,
    observations={name: scale for name, (scale, _) in _OBSERVATIONS.items()},
    meanings={name: meaning for name, (_, meaning) in _OBSERVATIONS.items()},
    observe=observe,
)
