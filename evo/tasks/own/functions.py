"""Fitness functions as tasks."""

import json
import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from evo.arenas.domains import read_start
from evo.arenas.functions import Function, FunctionArena
from evo.arenas.named_domain import Named, read_space
from evo.errors import InputError
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.problems.functions import FunctionTask
from evo.support.records import Record

_BREED = {"step": 0.3, "elite": 0.05, "tournament": 6}
_QUENCH = {"heat": 1e-4, "fall": 1e4, "moves": "mixed"}
_NARROW = {"step": 0.25}
"""With wider steps, a large population in a mixed space spreads over the mirrors and gets lost."""


class _FunctionOptions(Record):
    """`Function` checks them, as it does for a decorator."""

    size: int | None = None
    bounds: Any = None
    choices: Any = None
    start: Any = None
    space: Any = None


def with_space_read(options: Mapping[str, Any]) -> Mapping[str, Any]:
    """A run keeps the space itself, so that it needs no file later."""
    if options.get("space") is None:
        return options
    entries = read_space(options["space"])
    for name, entry in entries.items():
        if not isinstance(entry, Mapping) and not _survives_saving(entry):
            raise InputError(
                f"A run cannot save the choices of {name!r} as they are. Use numbers, text and "
                "lists, or put the space in a decorator: @evo.function(space=...)"
            )
    return {**options, "space": entries}


def _survives_saving(value: object) -> bool:
    try:
        return bool(json.loads(json.dumps(value)) == value)
    except TypeError, ValueError:
        return False


def function_definition(task: Callable[..., Any], identity: TaskId) -> TaskDefinition:
    domain = _FunctionOptions.checked(identity.options, "option").model_dump(exclude_none=True)
    function = replace(task, **domain) if isinstance(task, Function) else Function(task, **domain)
    return _function(FunctionArena(function, identity))


def _function(arena: FunctionArena) -> TaskDefinition:
    function, size = arena.function, arena.domain.space.size
    smallest = 4 + int(3 * math.log(size))  # Hansen's population for CMA-ES
    discrete = function.choices is not None
    defaults = {
        "steps": min(max(2000 * size, 10_000), 200_000),
        "family": "point",
        "episodes": 1,
        "validation_episodes": 20,
        "test_episodes": 100,
        "population": 50,
        "genetic": {} if discrete else {"population": 5 * smallest // 2, **_BREED},
        "cmaes": {"population": smallest, **({} if function.space is None else _NARROW)},
        "anneal": {"population": 4} if discrete else {"population": smallest, **_QUENCH},
        "es": {"population": 2 * smallest, "shrink": 1e4},
    }
    start = None
    if function.start is not None and isinstance(arena.domain, Named):
        x = arena.domain.located(function.start, "The start")
        start = arena.policy(arena.parts, x.tolist())
    elif function.start is not None:
        start = arena.policy(arena.parts, read_start(function.start).tolist())
        if not arena.domain.contains(start.vector):
            raise InputError("The start lies outside the bounds or choices.")
    method = "genetic" if discrete else "cmaes"
    return TaskDefinition(
        arena=arena,
        defaults=defaults,
        method=method,
        noisy=arena.takes_seed,
        families={"point": FunctionTask},
        start=start,
    )
