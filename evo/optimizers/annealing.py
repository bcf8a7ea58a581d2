"""Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) for noisy scores."""

import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator

from evo.errors import InputError, look_up
from evo.optimizers.base import STEP_RANGE, Optimizer, Tuning
from evo.optimizers.moves import AdaptiveMoves, DiscreteMoves, MixedMoves, Moves, UniformMoves
from evo.optimizers.spaces import Discrete, Space
from evo.schedules import NOMINAL_STEPS, SCHEDULES
from evo.support.arrays import Floats

PENALTY_RATIO = 1e6


class AnnealingTuning(Tuning):
    schedule: str | Callable[[int], float] = "exponential"
    """A name, or a function from the epoch to the temperature."""
    t0: float | None = Field(None, ge=0, le=1e100)
    fall: float = Field(30.0, gt=1)
    """The factor by which a schedule cools over the budget, unless its parameters are given."""
    rate: float | None = Field(None, ge=0)
    alpha: float | None = Field(None, gt=0, le=1)
    plateau: PositiveInt | None = None
    moves: Literal["adaptive", "mixed", "uniform"] = "adaptive"
    heat: float = Field(0.3, gt=0, le=1e6)
    """The automatic T0, as a share of the deviation of the first neighbours' scores."""

    @property
    def given(self) -> dict[str, float]:
        values = {"rate": self.rate, "alpha": self.alpha, "plateau": self.plateau}
        return {name: value for name, value in values.items() if value is not None}

    @model_validator(mode="after")
    def _parameters_belong_to_schedule(self) -> Self:
        if isinstance(self.schedule, str):
            own = look_up("schedule", self.schedule, SCHEDULES).fit(self.fall)
            for name in self.given.keys() - own:
                raise ValueError(f"the {self.schedule} schedule has no {name}; leave it out")
        return self


def acceptance(fitness: Floats, energy: float, temperature: float) -> Floats:
    """The Metropolis probability of each move from `energy`: min(1, exp(gain / T))."""
    worse = fitness < energy
    if temperature == 0:
        return np.where(worse, 0.0, 1.0)
    # Only losses are exponentiated, so nothing overflows, and two failures count as level.
    with np.errstate(over="ignore", invalid="ignore"):
        return np.where(worse, np.exp(np.minimum(fitness - energy, 0) / temperature), 1.0)


def _spread(fitness: Floats) -> float:
    """The deviation, without the failures and the penalties that dwarf all real differences."""
    levels = np.unique(fitness[np.abs(fitness) < 1e150])
    if len(levels) < 2:
        return 0.0
    lowest = levels[-1] - PENALTY_RATIO * (levels[-1] - levels[-2])
    return float(fitness[(fitness >= max(lowest, levels[0])) & (fitness <= levels[-1])].std())


class Annealer(Optimizer[AnnealingTuning]):
    """Each epoch, the incumbent is scored afresh beside its neighbours, and one challenges it."""

    tuning_type: ClassVar[type[Tuning]] = AnnealingTuning
    handles_discrete = True
    search_space: ClassVar[Mapping[str, Any]] = {
        "schedule": ["exponential", "geometric", "hyperbolic", "boltzmann"],
        "step": STEP_RANGE,
    }
    saved = (*Optimizer.saved, "moves", "t0", "epoch")

    def __init__(
        self, space: Space, start: Floats, tuning: AnnealingTuning, rng: np.random.Generator
    ) -> None:
        super().__init__(space, start, tuning, rng)
        self.t0, self.epoch = tuning.t0, 0
        self.moves: Moves
        if isinstance(space, Discrete):
            self.moves = DiscreteMoves(tuning.population, rng, space)
        elif tuning.moves == "uniform":
            self.moves = UniformMoves(tuning.population, rng)
        elif tuning.moves == "mixed":
            self.moves = MixedMoves(tuning.population, rng, start, tuning.step, space)
        else:
            self.moves = AdaptiveMoves(tuning.population, rng, start, tuning.step)

    def ask(self, progress: float) -> Floats:
        self.progress = progress
        self.candidates = self.moves.propose(self.best, self._temperature())
        return self.candidates

    def tell(self, fitness: Floats) -> dict[str, float]:
        energy, rivals = fitness[0], fitness[1:]
        if self.t0 is None and (spread := _spread(fitness)):
            self.t0 = self.tuning.heat * spread
        temperature = self._temperature()
        challenger = self.moves.challenger(rivals)
        accepted = self.rng.random() < acceptance(rivals, energy, temperature)[challenger]
        if accepted:
            self.best, energy = self.candidates[1 + challenger].copy(), rivals[challenger]
        self.moves.learn(rivals, acceptance(rivals, energy, temperature), self.best, accepted)
        self.epoch += 1
        return {"energy": energy, "temperature": temperature}

    def _temperature(self) -> float:
        tuning = self.tuning
        if callable(tuning.schedule):
            temperature = float(tuning.schedule(self.epoch))
            if not 0 <= temperature < math.inf:
                raise InputError(
                    f"The schedule gave {temperature} at step {self.epoch}; "
                    "a temperature must be finite and not negative."
                )
            return temperature
        step = self.epoch if tuning.given else self.progress * NOMINAL_STEPS
        cooling = SCHEDULES[tuning.schedule].schedule(tuning.fall, **tuning.given)
        return (self.t0 or 0.0) * cooling(step)


class HillClimber(Annealer):
    """Takes the challenger only if it is at least as good."""

    tuning_type: ClassVar[type[Tuning]] = Tuning
    search_space: ClassVar[Mapping[str, Any]] = Optimizer.search_space

    def __init__(
        self, space: Space, start: Floats, tuning: Tuning, rng: np.random.Generator
    ) -> None:
        super().__init__(space, start, AnnealingTuning(**dict(tuning), t0=0), rng)

    def tell(self, fitness: Floats) -> dict[str, float]:
        return {"energy": super().tell(fitness)["energy"]}
