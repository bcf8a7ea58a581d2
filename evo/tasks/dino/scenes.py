"""The game as the boxes that `scene.js` draws, measured up from the ground."""

from pathlib import Path

import numpy as np

from evo.authoring import Frames, Trajectory, renderer_for
from evo.tasks.dino import rules

SCRIPT = Path(__file__).with_name("scene.js")
BIRD_WIDTH = 62


def result_of(has_crashed: object) -> str:
    return "crashes" if has_crashed else "survives to the end"


def _frames(trajectory: Trajectory) -> Frames:
    states = trajectory.states
    low, speed = states["low"][:, None] > 0, states["speed"]
    size = np.where(low, rules.LOW_BOX, rules.TALL_BOX)
    floor = rules.RUNNING_Y + rules.TALL_BOX[1]
    height = states["bottom"] - states["top"]
    boxes = (states["x"], floor - states["bottom"], states["width"], height)
    tracks = {
        "score": states["score"],
        "speed": speed,
        "travelled": np.cumsum(speed, dtype=np.float64),
        "ducking": states["low"],
        "altitude": np.maximum(floor - states["y"] - size[:, 1], 0),
        "obstacles": np.stack([*boxes, states["width"] == BIRD_WIDTH], axis=-1),
    }
    props = {
        "width": float(rules.SCREEN_WIDTH),
        "x": float(rules.DINO_X),
        "boxes": np.array([rules.TALL_BOX, rules.LOW_BOX]).tolist(),
        "crashed": len(states) <= rules.MOST_FRAMES,
    }
    return Frames(np.arange(len(states)), tracks, props, result=result_of(props["crashed"]))


RENDERER = renderer_for(SCRIPT, _frames)
