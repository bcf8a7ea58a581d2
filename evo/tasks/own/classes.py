"""The classes of plain games and of Gymnasium environments as tasks."""

import inspect
from collections.abc import Mapping
from functools import partial
from typing import Any

from evo.errors import InputError
from evo.listing import Listing
from evo.policies.policy import TaskId
from evo.python_game import DEFAULT_MAX_STEPS, PlainEnvironment, PythonArena, plain_interface
from evo.randomness import borrowed_globals

PYTHON_GAME = {
    "steps": 2_000_000,
    "hidden": (8,),
    "population": 32,
    "episodes": 3,
    "validation_episodes": 50,
    "test_episodes": 100,
}


def class_listing(kind: type, identity: TaskId, options: Mapping[str, Any]) -> Listing:
    try:
        inspect.signature(kind).bind(**options)
    except TypeError as error:
        raise InputError(f"{kind.__name__} {error}. Its arguments come from --set.") from None
    make = partial(kind, **options)
    with borrowed_globals():
        game = make()
    if hasattr(game, "observation_space"):
        from evo.tasks.own.gym import environment_listing

        return environment_listing(make, game, identity)
    max_steps = getattr(game, "max_steps", DEFAULT_MAX_STEPS)
    arena = PythonArena(partial(PlainEnvironment, make), plain_interface(game), identity, max_steps)
    return Listing(arena=arena, defaults=PYTHON_GAME)
