"""What all optimizers share. They propose and update; they never evaluate, print or write."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from evo.optimizers.spaces import Space
from evo.support.arrays import Floats
from evo.support.records import Record

type PlainData = dict[str, Any]
"""Numbers, text and arrays, in nested dictionaries and lists."""

MAX_POPULATION = 100_000
STEP_RANGE = {"low": 0.05, "high": 0.5, "log": True, "points": 2}


class Tuning(Record):
    """The settings that every optimizer has."""

    population: int = Field(64, ge=1, le=MAX_POPULATION)
    step: float = Field(0.5, gt=0, le=1e6)
    """The deviation of the first moves."""


class Stateful:
    """An object whose evolving values, named in `saved`, can be checkpointed."""

    saved: ClassVar[tuple[str, ...]] = ()

    def state(self) -> PlainData:
        values = {name: getattr(self, name) for name in self.saved}
        return {name: _state_of(value) for name, value in values.items()}

    def restore(self, state: Mapping[str, Any]) -> None:
        for name in self.saved:
            present = getattr(self, name)
            if isinstance(present, Stateful):
                present.restore(state[name])
            elif isinstance(present, np.random.Generator):
                present.bit_generator.state = state[name]
            else:
                setattr(self, name, state[name])


def _state_of(value: object) -> object:
    if isinstance(value, Stateful):
        return value.state()
    return value.bit_generator.state if isinstance(value, np.random.Generator) else value


class Optimizer[T: Tuning](Stateful, ABC):
    """Maximizes a fitness through alternating calls of `ask` and `tell`."""

    tuning_type: ClassVar[type[Tuning]] = Tuning
    fitness_is_relative = False
    """In self-play the opponents improve too, so one epoch's fitness says nothing of another's."""
    search_space: ClassVar[Mapping[str, Any]] = {"step": STEP_RANGE, "population": [16, 128]}
    """What `evo search` varies by default, in the terms of a `--space` file."""
    handles_discrete: ClassVar[bool] = False
    saved: ClassVar[tuple[str, ...]] = ("rng", "best")

    def __init__(self, space: Space, start: Floats, tuning: T, rng: np.random.Generator) -> None:
        self.space, self.tuning, self.rng = space, tuning, rng
        self.best = start
        """The candidate that it would bet on now."""

    @abstractmethod
    def ask(self, progress: float) -> Floats:
        """Candidates as rows. `progress` is the share of the budget that is spent."""

    @abstractmethod
    def tell(self, fitness: Floats) -> dict[str, float]:
        """Take one fitness a candidate, all from the same seeds, and return figures to log.

        A failed candidate has -inf; NaN and +inf never arrive. The figure `energy` is required.
        """


def best_first(fitness: Floats, rng: np.random.Generator) -> np.ndarray[Any, np.dtype[np.intp]]:
    """Indices by falling fitness. Ties fall at random, so that plateaus favour no row."""
    return np.lexsort((rng.random(len(fitness)), -fitness))
