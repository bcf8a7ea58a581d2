"""A genetic algorithm on DEAP's operators."""

from collections.abc import Mapping
from random import Random
from typing import Any, ClassVar, NamedTuple

import numpy as np
from deap.tools import crossover, mutation, selection
from pydantic import Field

from evo.optimizers.base import MAX_POPULATION, STEP_RANGE, Optimizer, Tuning, best_first
from evo.optimizers.spaces import Discrete, Reals, Space
from evo.support.arrays import Floats
from evo.support.randomness import drawing_from

BLEND = 0.5  # the alpha of BLX-alpha (Eshelman and Schaffer, 1993)
STEP_DECADES = 3
GENES_A_MUTATION = 10


class GeneticTuning(Tuning):
    population: int = Field(64, ge=2, le=MAX_POPULATION)
    elite: float = Field(0.1, ge=0, lt=1)
    """The share that survives unchanged, to be scored again."""
    tournament: int = Field(4, ge=1, le=1000)
    crossover: float = Field(0.9, ge=0, le=1)
    mutation: float = Field(0.5, ge=0, le=1)


class _Entrant(NamedTuple):
    fitness: int
    genes: Floats


class _Operators:
    """DEAP's, on a generator of their own: any thread may draw from the global one."""

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.selection, self.crossover, self.mutation = (
            drawing_from(self.random, module) for module in (selection, crossover, mutation)
        )


class Genetic(Optimizer[GeneticTuning]):
    tuning_type = GeneticTuning
    handles_discrete = True
    search_space: ClassVar[Mapping[str, Any]] = {
        "step": STEP_RANGE,
        "mutation": {"low": 0.2, "high": 0.8, "points": 2},
        "tournament": [2, 6],
    }
    saved = (*Optimizer.saved, "population", "survivors")

    def __init__(
        self, space: Space, start: Floats, tuning: GeneticTuning, rng: np.random.Generator
    ) -> None:
        super().__init__(space, start, tuning, rng)
        others = [
            space.sample(rng) if isinstance(space, Discrete) else rng.normal(start, tuning.step)
            for _ in range(tuning.population - 1)
        ]
        self.population = np.vstack([start, *others])
        self.survivors = 0

    def ask(self, progress: float) -> Floats:
        return self.population

    def tell(self, fitness: Floats) -> dict[str, float]:
        ranking = best_first(fitness, self.rng)
        # A survivor that does well again is less likely to be merely lucky than a newcomer.
        leader = next(index for index in ranking if index < (self.survivors or len(ranking)))
        self.best, ranked = self.population[leader], self.population[ranking]
        self.survivors = min(int(np.ceil(self.tuning.elite * len(ranked))), len(ranked) - 1)
        operators = _Operators(int(self.rng.integers(2**63)))
        children = self._breed(ranked, len(ranked) - self.survivors, operators)
        if isinstance(self.space, Reals):
            children = list(self.space.with_jumps(np.array(children), self.rng))
        self.population = np.vstack([ranked[: self.survivors], children])
        return {"energy": fitness[leader]}

    def _breed(self, ranked: Floats, count: int, operators: _Operators) -> list[Floats]:
        random, tuning = operators.random, self.tuning
        entrants = [_Entrant(-rank, genes) for rank, genes in enumerate(ranked)]
        parents = operators.selection.selTournament(entrants, count + count % 2, tuning.tournament)
        # Lists, because DEAP's operators swap entries in ways that corrupt NumPy views.
        children = [parent.genes.tolist() for parent in parents]
        crossed = [random.random() < tuning.crossover for _ in children[::2]]
        for first, second, cross in zip(children[::2], children[1::2], crossed, strict=True):
            if cross and isinstance(self.space, Discrete):
                operators.crossover.cxUniform(first, second, 0.5)
            elif cross:
                operators.crossover.cxBlend(first, second, BLEND)
        # A child of one parent always mutates: a copy would waste its games.
        return [
            self._finish(
                genes, not crossed[index // 2] or random.random() < tuning.mutation, operators
            )
            for index, genes in enumerate(children[:count])
        ]

    def _finish(self, genes: list[float], mutate: bool, operators: _Operators) -> Floats:
        if isinstance(self.space, Discrete):
            child = self.space.repair(np.array(genes), self.rng)
            return self.space.neighbour(child, self.rng) if mutate else child
        if mutate:
            random, gaussian = operators.random, operators.mutation.mutGaussian
            # Steps of every size at once: large ones leave a valley, small ones refine.
            step = self.tuning.step * 10 ** (-STEP_DECADES * random.random() ** 2)
            places = random.sample(range(len(genes)), 1 + len(genes) // GENES_A_MUTATION)
            (moved,) = gaussian([genes[place] for place in places], 0, step, 1.0)
            for place, gene in zip(places, moved, strict=True):
                genes[place] = gene
        return np.array(genes)
