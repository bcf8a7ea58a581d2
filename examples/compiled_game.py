"""A compiled game: flap through the gaps in a row of walls.

evo evolve --task examples/compiled_game.py:flappy --target 50
"""

from numpy import float32 as f32

import evo

GRAVITY, FLAP, HALF_GAP, WALL_SPACING = f32(0.002), f32(0.022), f32(0.12), f32(40)


@evo.compiled
def next_wall(state):
    state.distance = WALL_SPACING
    state.gap = f32(0.25) + f32(0.5) * evo.uniform(state)


def reset(state, tables):
    state.height = 0.5
    next_wall(state)


def observe(state, tables, out):
    out[0], out[1], out[2] = state.gap - state.height, state.speed, state.distance


def step(state, tables, action):
    state.speed = FLAP if action == 1 else state.speed - GRAVITY
    state.height += state.speed
    state.distance -= f32(1)
    if state.distance == 0:
        if abs(state.height - state.gap) > HALF_GAP:
            return True
        state.score += f32(1)
        next_wall(state)
    return state.height < 0 or state.height > 1


flappy = evo.Game(
    name="flappy",
    fields={"height": f32, "speed": f32, "distance": f32, "gap": f32},
    observations={
        "to_gap": evo.Scale(0, 0.2),
        "speed": evo.Scale(0, 0.02),
        "distance": evo.Scale(20, 10),
    },
    actions=("fall", "flap"),
    max_steps=2000,
    reset=reset,
    observe=observe,
    step=step,
)
