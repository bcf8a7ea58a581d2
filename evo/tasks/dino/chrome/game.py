"""What a player of Chrome's Dino sees. `driver.js` reads the same from the real page."""

from numpy import float32 as f32

from evo.game import Game, Scale, State, Tables, compiled, write
from evo.support.arrays import Floats32
from evo.tasks.dino.chrome import rules
from evo.tasks.dino.chrome.rules import DINO_HEIGHT, DINO_WIDTH, DINO_X, GROUND_Y, height_of

HORIZON = f32(30)  # frames
OBSERVATIONS = {
    "speed": Scale(11, 3),
    "altitude": Scale(30, 40),
    "velocity": Scale(0, 8),
    "contact": Scale(12, 6),
    "clear": Scale(18, 8),
    "top": Scale(55, 20),
    "underside": Scale(5, 15),
    "next_contact": Scale(30, 10),
}
MEANINGS = {
    "speed": "Pixels that the obstacles move in a frame",
    "altitude": "Pixels from the ground to the dino's feet",
    "velocity": "Its upward speed in pixels a frame",
    "contact": "Frames until the nearest obstacle meets its nose, up to 30",
    "clear": "Frames until that obstacle has passed its tail, up to 30",
    "top": "Pixels from the ground to that obstacle's top; 0 for none",
    "underside": "Pixels from the ground to its lower edge",
    "next_contact": "As contact, for the obstacle behind it",
}


@compiled
def observe(state: State, tables: Tables, out: Floats32) -> None:
    speed = f32(state.speed) / f32(1000)
    contact = clear = next_contact = HORIZON
    top = underside = f32(0)
    for slot in range(rules.SLOTS - 1, -1, -1):
        right = state.x[slot] + state.width[slot]
        if (state.kind[slot] > 0) & (right > DINO_X):
            next_contact = contact
            contact = min(f32(state.x[slot] - DINO_X - DINO_WIDTH) / speed, HORIZON)
            clear = min(f32(right - DINO_X) / speed, HORIZON)
            top = f32(GROUND_Y + DINO_HEIGHT - state.top[slot])
            underside = top - f32(height_of(state.kind[slot]))
    write(out, 0, (speed, f32(GROUND_Y - state.y), f32(-state.velocity) / f32(10_000)))
    write(out, 3, (contact, clear, top, underside, next_contact))


GAME = Game(
    name="dino-chrome",
    fields=rules.FIELDS,
    observations=OBSERVATIONS,
    meanings=MEANINGS,
    actions=rules.ACTIONS,
    metrics=("survived",),
    max_steps=rules.MOST_FRAMES,
    reset=rules.reset,
    observe=observe,
    step=rules.step,
)
