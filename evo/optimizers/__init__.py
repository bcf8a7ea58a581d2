"""The optimizers, by the names of `--method`."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np

from evo.errors import InputError, look_up
from evo.optimizers.base import Optimizer
from evo.optimizers.spaces import Discrete, Space
from evo.support.arrays import Floats

# By name, because their libraries take up to a second to import.
METHODS = {
    "anneal": "annealing.Annealer",
    "climb": "annealing.HillClimber",
    "genetic": "genetic.Genetic",
    "cmaes": "cma.Cma",
    "es": "es.EvolutionStrategy",
    "random": "random_search.RandomSearch",
}
OWN_METHOD = "python:"
"""Stands before the name of a user's class."""

type Method = str | type[Optimizer[Any]]


def optimizer_type(method: str) -> type[Optimizer[Any]]:
    module, name = look_up("method", method, METHODS).split(".")
    kind: type[Optimizer[Any]] = getattr(import_module(f"{__name__}.{module}"), name)
    return kind


def create(
    kind: type[Optimizer[Any]],
    space: Space,
    start: Floats,
    tuning: Mapping[str, Any],
    rng: np.random.Generator,
) -> Optimizer[Any]:
    method = next(
        (name for name, path in METHODS.items() if path.endswith(kind.__name__)), kind.__name__
    )
    if isinstance(space, Discrete) and not kind.handles_discrete:
        raise InputError(
            f"{method} needs real numbers. On this task use anneal, climb, genetic or random."
        )
    return kind(space, start, kind.tuning_type.checked(tuning, f"{method} setting"), rng)
