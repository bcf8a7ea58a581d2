"""One frame a round, with the watched side first."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evo.authoring import Frames, Passage, Trajectory, renderer_for, seated_result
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

    orders = [order.replace("_", " ") for order in ORDERS]
    tracks = {name: armies[name] for name in _ARMY}
    tracks |= {name: armies[name][..., : world.MOST_UNITS] for name in _UNIT}
    tracks |= {name: armies[name][:, 0] for name in ("visible", "explored")}
    tracks |= {"owners": sided(states["owners"]), "known_owners": sided(armies["owners"][:, 0])}
    props = {name: states[name][0].tolist() for name in ("forest", "factory_x", "factory_y")} | {
        "units": list(world.UNITS),
        "healths": world.HEALTH.tolist(),
        "base_health": world.BASE_HEALTH,
        "orders": orders,
        "rival": trajectory.rivals[1 - trajectory.seat],
    }
    story = [
        Passage(
            f"Round {number}",
            list(_events(states[number - 1], states[number], trajectory.seat)) if number else [],
            [_standing(armies[number, 0], states["owners"][number] == trajectory.seat)],
        )
        for number in range(len(states))
    ]
    return Frames(steps, tracks, props, story, seated_result(trajectory))


def _events(before: Any, after: Any, seat: int) -> Iterator[str]:
    yield f"Its order was: {ORDERS[after['armies'][seat]['order']].replace('_', ' ')}"
    for verb in ("destroyed", "lost"):
        if worth := after[verb][seat] - before[verb][seat]:
            yield f"It {verb} units worth {worth:g} points"
    had, has = (own["owners"] == seat for own in (before, after))
    yield from ["It took a factory"] * (has & ~had).sum()
    yield from ["It lost a factory"] * (had & ~has).sum()
    for side, name in ((seat, "Its headquarters"), (1 - seat, "The enemy's headquarters")):
        old, new = (own["armies"][side]["base_health"] for own in (before, after))
        if new < old:
            yield f"{name} {'was hit' if new else 'fell'}"


def _standing(army: Any, factories: NDArray[np.bool_]) -> str:
    return (
        f"Headquarters {army['base_health'] / world.BASE_HEALTH:.0%}, units {army['count']}, "
        f"factories {factories.sum()}, points {army['points']}"
    )


RENDERER = renderer_for(Path(__file__).with_name("scene.js"), _frames)
