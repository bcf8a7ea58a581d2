"""The budgets for users' games. They count work and not time, so that a seed gives one result."""

from typing import Any

from evo.arenas.kernel_choice import MOST_STATE_BYTES_IN_LANES
from evo.game import Game

LIMIT_OPTION = "max_episode_steps"

PYTHON_GAME = {"steps": 2_000_000, "validation_episodes": 50, "test_episodes": 100}
_WITHOUT_LUCK = {"epochs": 5000, "validation_episodes": 1, "test_episodes": 10}
_WORK_IN_LANES, _WORK_ONE_BY_ONE = 300_000_000_000, 10_000_000_000
_MOST_STEPS_IN_LANES, _MOST_STEPS_ONE_BY_ONE = 8_000_000_000, 200_000_000
_FEWEST_STEPS = 2_000_000


def defaults_for(game: Game) -> dict[str, Any]:
    """A step is taken to cost as much as the numbers that it touches."""
    size = game.state_dtype.itemsize
    numbers = len(game.observations) + len(game.actions) + size // 8
    if game.fits_lanes and size <= MOST_STATE_BYTES_IN_LANES:
        steps = min(_WORK_IN_LANES // numbers, _MOST_STEPS_IN_LANES)
    else:
        steps = min(_WORK_ONE_BY_ONE // numbers, _MOST_STEPS_ONE_BY_ONE)
    budget = {"steps": int(float(f"{max(steps, _FEWEST_STEPS):.1g}"))}
    if game.seats > 1:
        return budget | {"validation_episodes": 2000}
    return budget if game.has_luck else budget | _WITHOUT_LUCK
