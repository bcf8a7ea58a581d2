"""One frame a round, with the watched side first."""

from pathlib import Path

import numpy as np

from evo.authoring import Frames, Trajectory, duel_result, renderer_for
from evo.tasks.tanks import world
from evo.tasks.tanks.orders import ORDERS

_ARMY = ("count", "points", "base_x", "base_y", "base_health", "order", "knows_base")
_UNIT = (
    "x",
    "y",
    "kind",
    "health",
    "is_seen",
    "is_firing",
    "target_x",
    "target_y",
    "goal_x",
    "goal_y",
)


def _frames(trajectory: Trajectory) -> Frames:
    steps = np.unique(trajectory.states["rounds"], return_index=True)[1]
    states = trajectory.states[steps]
    armies = states["armies"][:, [trajectory.seat, 1 - trajectory.seat]]

    def sided(owners: np.ndarray) -> np.ndarray:
        return np.where(owners < 0, owners, owners ^ trajectory.seat)

    tracks = {name: armies[name] for name in _ARMY}
    tracks |= {name: armies[name][..., : world.MOST_UNITS] for name in _UNIT}
    tracks |= {name: armies[name][:, 0] for name in ("visible", "explored")}
    tracks |= {"owners": sided(states["owners"]), "known_owners": sided(armies["owners"][:, 0])}
    props = {name: states[name][0].tolist() for name in ("forest", "factory_x", "factory_y")} | {
        "units": list(world.UNITS),
        "healths": world.HEALTH.tolist(),
        "base_health": world.BASE_HEALTH,
        "orders": ORDERS,
        "result": duel_result(trajectory),
    }
    return Frames(steps, tracks, props)


RENDERER = renderer_for(Path(__file__).with_name("scene.js"), _frames)
