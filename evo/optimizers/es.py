"""The evolution strategy of Salimans et al., "Evolution Strategies as a Scalable Alternative to
Reinforcement Learning" (2017): a gradient estimated from antithetic pairs and ranks."""

from collections.abc import Mapping
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from evo.optimizers.base import MAX_POPULATION, STEP_RANGE, Optimizer, Tuning
from evo.optimizers.spaces import Space
from evo.support.arrays import Floats

NOISE = 2**17
"""The numbers of an epoch from which on they come from a table."""


@cache
def _noise_table(blocks: int) -> Floats:
    """As in the paper, a move is a random stretch of one table: a copy costs less than a draw."""
    return np.random.default_rng(0).standard_normal(blocks * NOISE)


class EsTuning(Tuning):
    population: int = Field(64, ge=2, le=MAX_POPULATION)
    learning_rate: float = Field(1.0, gt=0, le=1e6)
    """In units of the step, so that one value suits any scale."""
    momentum: float = Field(0.5, ge=0, lt=1)
    shrink: float = Field(5.0, ge=1)
    """The factor by which the step falls over the budget."""


class EvolutionStrategy(Optimizer[EsTuning]):
    tuning_type = EsTuning
    search_space: ClassVar[Mapping[str, Any]] = {
        "step": STEP_RANGE,
        "learning_rate": {"low": 0.3, "high": 3.0, "log": True, "points": 2},
        "momentum": {"low": 0.0, "high": 0.9, "points": 2},
    }
    saved = (*Optimizer.saved, "velocity")

    def __init__(
        self, space: Space, start: Floats, tuning: EsTuning, rng: np.random.Generator
    ) -> None:
        super().__init__(space, start, tuning, rng)
        self.velocity = np.zeros(space.size)

    def ask(self, progress: float) -> Floats:
        self.step, pairs = (
            self.tuning.step / self.tuning.shrink**progress,
            self.tuning.population // 2,
        )
        self.normals = self._normals(pairs)
        forward, backward = candidates = np.empty((2, pairs, self.space.size))
        np.multiply(self.normals, self.step, out=forward)
        np.subtract(self.best, forward, out=backward)
        forward += self.best
        return candidates.reshape(2 * pairs, -1)

    def _normals(self, rows: int) -> Floats:
        size = self.space.size
        if rows * size < NOISE:
            return self.rng.standard_normal((rows, size))
        stretches = sliding_window_view(_noise_table(size // NOISE + 2), size)
        drawn: Floats = stretches[self.rng.integers(len(stretches), size=rows)]
        return drawn

    def tell(self, fitness: Floats) -> dict[str, float]:
        ordered, ranks = fitness[order := fitness.argsort()], np.empty(len(fitness))
        # Ties share their mean rank, so that a plateau pulls nowhere.
        ranks[order] = ordered.searchsorted(ordered) + ordered.searchsorted(ordered, "right")
        forward, backward = np.split(ranks / len(fitness), 2)
        gradient = (forward - backward) @ self.normals * (self.step / len(forward))
        momentum = self.tuning.momentum
        self.velocity = momentum * self.velocity + (1 - momentum) * gradient
        self.best = self.best + self.tuning.learning_rate * self.velocity
        return {"energy": ordered[len(ordered) // 2]}
