"""CMA-ES from the `cmaes` library, restarted with a doubled population whenever it has converged.

Restarts follow Auger and Hansen, "A Restart CMA Evolution Strategy With Increasing Population
Size" (2005). The library has no public way to sample a batch or to save itself as data, and its
update is slow for large batches, so this adapter reads its fields and stands in for some of what it
calls. For that reason pyproject.toml holds its version fixed.
"""

from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from cmaes import CMA, SepCMA
from pydantic import Field

from evo.optimizers.base import MAX_POPULATION, STEP_RANGE, Optimizer, PlainData, Tuning
from evo.optimizers.spaces import Reals, Space
from evo.support.arrays import Floats
from evo.support.randomness import with_globals

MOST_DIMENSIONS_FOR_FULL = 200
MOST_UPDATE_VALUES = 30_000_000  # of population x size x size, the work of a full update
CHEAP_UPDATE_VALUES = 20_000  # Up to here the shortcuts save too little.
AXES_PATIENCE = 2  # over size x learning rate: the epochs between eigendecompositions
FRESH_AXES_DIMENSIONS = 100
MOST_DOUBLINGS = 5
WORST_COST = 1e300

_EVOLVING = ("_mean", "_sigma", "_C", "_B", "_D", "_p_sigma", "_pc", "_g", "_funhist_values")


class CmaTuning(Tuning):
    population: int = Field(64, ge=4, le=MAX_POPULATION)
    diagonal: bool | None = None
    """Learn no correlations. By default, for large problems only."""


class _Solutions:
    """The (candidate, cost) pairs that the library's `tell` takes, with less work for each."""

    def __init__(self, candidates: Floats, costs: Floats) -> None:
        self.candidates, self.costs = candidates, costs
        self.ranked: list[tuple[Floats, float]] = []

    def __len__(self) -> int:
        return len(self.costs)

    def __iter__(self) -> Iterator[tuple[Floats, float]]:
        # Before it sorts, the library only checks the range, which it can do for all at once.
        return iter(self.ranked or [(self.candidates, 0.0)])

    def __getitem__(self, rank: int) -> tuple[Floats, float]:
        return self.ranked[rank]

    def sort(self, key: Callable[[tuple[Floats, float]], float]) -> None:
        self.ranked = sorted(zip(self.candidates, self.costs.tolist(), strict=True), key=key)


class _OuterProducts:
    """Those of each row with itself, of which the library wants only a weighted sum."""

    __array_ufunc__ = None  # so that NumPy leaves `weights * self` to this class

    def __init__(self, subscripts: str, rows: Floats, same_rows: Floats) -> None:
        self.rows = rows

    def __rmul__(self, weights: Floats) -> Floats:
        """Already summed, as a stack of one matrix."""
        return ((self.rows.T * weights.ravel()) @ self.rows)[None]


_tell_without_tensor = with_globals(
    CMA.tell, np=SimpleNamespace(**vars(np) | {"einsum": _OuterProducts})
)


class Cma(Optimizer[CmaTuning]):
    tuning_type = CmaTuning
    search_space: ClassVar[Mapping[str, Any]] = {
        "step": STEP_RANGE,
        "population": {"low": 16, "high": 128, "log": True},
    }
    saved = (*Optimizer.saved, "start", "restarts", "record", "energies")

    def __init__(
        self, space: Space, start: Floats, tuning: CmaTuning, rng: np.random.Generator
    ) -> None:
        super().__init__(space, start, tuning, rng)
        self.start, self.restarts, self.record = start, 0, -np.inf
        self._start_at(start)

    def ask(self, progress: float) -> Floats:
        strategy = self.strategy
        offsets = self.rng.standard_normal((strategy.population_size, self.space.size))
        if isinstance(strategy, SepCMA):
            offsets *= strategy._eigen_decomposition()
        else:
            axes, lengths = strategy._eigen_decomposition()
            offsets = offsets * lengths @ axes.T
        offsets *= strategy._sigma
        self.population: Floats = np.add(offsets, strategy._mean, out=offsets)
        assert isinstance(self.space, Reals)
        self.proposed = self.space.with_jumps(self.population, self.rng)
        return self.proposed

    def tell(self, fitness: Floats) -> dict[str, float]:
        costs = np.clip(-fitness, -WORST_COST, WORST_COST)
        self._update(_Solutions(self.population, costs))
        self._follow_jump(fitness)
        energy = np.sort(fitness)[len(fitness) // 2]
        if self.fitness_is_relative:
            self.best = self.strategy._mean.copy()
            if self.strategy.should_stop():
                self._start_at(self.best)
            return {"energy": energy}
        if fitness.max() >= self.record:  # A new start has to catch up with the earlier ones.
            self.best = self.strategy._mean.copy()
        if self.strategy.should_stop() or self._stagnates(energy):
            self.restarts, self.record = self.restarts + 1, max(self.record, energy)
            self._start_at(self.start)  # It may be a trained policy, and worth going back to.
        return {"energy": energy}

    def state(self) -> PlainData:
        fields = vars(self.strategy)
        return super().state() | {"cma": {key: fields[key] for key in _EVOLVING if key in fields}}

    def restore(self, state: Mapping[str, Any]) -> None:
        self.restarts = state["restarts"]
        self._start_at(state["best"])
        super().restore(state)
        vars(self.strategy).update(state["cma"])

    def _update(self, solutions: _Solutions) -> None:
        strategy = self.strategy
        if isinstance(strategy, SepCMA) or len(solutions) * strategy.dim**2 <= CHEAP_UPDATE_VALUES:
            strategy.tell(solutions)
            return
        decomposition = strategy._eigen_decomposition()
        _tell_without_tensor(strategy, solutions)
        # The matrix changes slowly in many dimensions, so its axes serve for several epochs.
        epochs = int(AXES_PATIENCE / ((strategy._c1 + strategy._cmu) * strategy.dim))
        if strategy.generation % max(epochs, 1) and strategy.dim > FRESH_AXES_DIMENSIONS:
            strategy._B, strategy._D = decomposition

    def _follow_jump(self, fitness: Floats) -> None:
        """The mean follows a jump that wins. The steps learn from the samples without jumps."""
        leader = fitness.argmax()
        has_jumped = self.proposed[leader] != self.population[leader]
        self.strategy._mean[has_jumped] = self.proposed[leader, has_jumped]

    def _stagnates(self, energy: float) -> bool:
        """Noise hides convergence from the library, so two stretches of epochs are compared."""
        patience = 30 + int(20 * self.space.size**1.5 / self.strategy.population_size)
        self.energies: Floats = np.append(self.energies[1 - 2 * patience :], energy)
        earlier, later = np.sort(self.energies[:patience]), np.sort(self.energies[patience:])
        return len(later) == patience and bool(later[patience // 2] <= earlier[patience // 2])

    def _start_at(self, mean: Floats) -> None:
        size, population = self.space.size, self.tuning.population
        for _ in range(min(self.restarts, MOST_DOUBLINGS)):
            population *= 2 if 2 * population * size**2 <= MOST_UPDATE_VALUES else 1
        diagonal = self.tuning.diagonal
        if diagonal is None:
            diagonal = size > MOST_DIMENSIONS_FOR_FULL or population * size**2 > MOST_UPDATE_VALUES
        kind = SepCMA if diagonal and size > 1 else CMA
        self.strategy: CMA | SepCMA = kind(
            mean.copy(), self.tuning.step, seed=0, population_size=population
        )
        assert isinstance(self.space, Reals)
        # For large populations the library's diagonal rate passes 1, and variances turn negative.
        self.strategy._cmu = min(self.strategy._cmu, 1 - self.strategy._c1)
        self.strategy._tolxup = self.space.widest_step
        self.energies = np.empty(0)
