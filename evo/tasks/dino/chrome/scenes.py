"""Chrome's game as the boxes that the Dino scene draws."""

import numpy as np

from evo.authoring import Frames, Trajectory, renderer_for
from evo.tasks.dino.chrome import rules
from evo.tasks.dino.scenes import SCRIPT, result_of

_HEIGHTS = np.array([0, *map(rules.height_of, (rules.SMALL, rules.LARGE, rules.BIRD))])


def _frames(trajectory: Trajectory) -> Frames:
    states, kinds = trajectory.states, trajectory.states["kind"]
    underside = rules.GROUND_Y + rules.DINO_HEIGHT - states["top"] - _HEIGHTS[kinds]
    boxes = np.stack(
        [states["x"], underside, states["width"], _HEIGHTS[kinds], kinds == rules.BIRD], -1
    )
    tracks = {
        "score": states["score"],
        "speed": states["speed"] // 100 / 10,
        "travelled": states["pixels"],
        "ducking": states["ducking"],
        "altitude": rules.GROUND_Y - states["y"],
        "obstacles": boxes * (kinds > 0)[..., None],
    }
    props = {
        "width": rules.SCREEN_WIDTH,
        "x": rules.DINO_X,
        "boxes": [(rules.DINO_WIDTH, rules.DINO_HEIGHT), (59, 29)],
        "crashed": not states["survived"][-1],
    }
    return Frames(np.arange(len(states)), tracks, props, result=result_of(props["crashed"]))


RENDERER = renderer_for(SCRIPT, _frames)
