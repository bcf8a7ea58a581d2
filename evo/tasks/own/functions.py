"""Fitness functions as tasks."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from evo.errors import InputError
from evo.function_task import Function, FunctionArena, FunctionTask
from evo.listing import Listing
from evo.policies.policy import TaskId
from evo.records import Record

_BREED = {"step": 0.3, "elite": 0.05, "tournament": 6}
_QUENCH = {"heat": 1e-4, "fall": 1e4, "moves": "mixed"}


class _FunctionOptions(Record):
    size: int | None = None
    bounds: tuple[float, float] | list[tuple[float, float]] | None = None
    choices: list[int] | None = None
    start: list[float] | None = None


def function_listing(task: Callable[..., Any], identity: TaskId) -> Listing:
    space = _FunctionOptions.checked(identity.options, "option").model_dump(exclude_none=True)
    function = replace(task, **space) if isinstance(task, Function) else Function(task, **space)
    return _function(FunctionArena(function, identity))


def _function(arena: FunctionArena) -> Listing:
    function, size = arena.function, arena.parts["x"].size
    smallest = 4 + int(3 * math.log(size))  # Hansen's population for CMA-ES
    discrete, repeats = function.choices is not None, 100 if arena.noisy else 1
    defaults = {
        "steps": min(max(2000 * size, 10_000), 200_000),
        "family": "point",
        "episodes": 1,
        "validation_episodes": min(repeats, 20),
        "test_episodes": repeats,
        "population": 50,
        "genetic": {} if discrete else {"population": 5 * smallest // 2, **_BREED},
        "cmaes": {"population": smallest},
        "anneal": {"population": 4} if discrete else {"population": smallest, **_QUENCH},
        "es": {"population": 2 * smallest, "shrink": 1e4},
    }
    start = None
    if function.start is not None:
        start = arena.policy(arena.parts, np.ravel(function.start).tolist())
        if not FunctionTask(arena).contains(start.vector):
            raise InputError("The start lies outside the bounds or choices.")
    method = "genetic" if discrete else "cmaes"
    return Listing(
        arena=arena,
        defaults=defaults,
        method=method,
        noisy=arena.noisy,
        families={"point": FunctionTask},
        start=start,
    )
