"""A genetic algorithm on DEAP's operators.

They loop over an individual's entries and draw from `random`. Here the one entry is a matrix with
a row for each child, and a draw is an array, so that one call breeds them all.
"""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from deap.tools import cxBlend, mutGaussian, selRandom
from pydantic import Field

from evo.optimizers.base import MAX_POPULATION, STEP_RANGE, Optimizer, Tuning, best_first
from evo.optimizers.spaces import Discrete, Reals, Space
from evo.support.arrays import Floats, Ints
from evo.support.randomness import ArrayDraws, with_globals

BLEND = 0.5  # the alpha of BLX-alpha (Eshelman and Schaffer, 1993)
STEP_DECADES = 3
GENES_A_MUTATION = 10
GENES_A_BLOCK = 8000  # so that the temporary arrays of a blend stay in the cache


class GeneticTuning(Tuning):
    population: int = Field(64, ge=2, le=MAX_POPULATION)
    elite: float = Field(0.1, ge=0, lt=1)
    """The share that survives unchanged, to be scored again."""
    tournament: int = Field(4, ge=1, le=1000)
    crossover: float = Field(0.9, ge=0, le=1)
    mutation: float = Field(0.5, ge=0, le=1)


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
        others = tuning.population - 1
        if isinstance(space, Discrete):
            self.population = np.vstack([start, space.samples(others, rng)])
        else:
            self.population = np.vstack(
                [start, rng.normal(start, tuning.step, (others, len(start)))]
            )
        self.survivors = 0

    def ask(self, progress: float) -> Floats:
        return self.population

    def tell(self, fitness: Floats) -> dict[str, float]:
        ranking = best_first(fitness, self.rng)
        # A survivor that does well again is less likely to be merely lucky than a newcomer.
        leader = ranking[(ranking < (self.survivors or len(ranking))).argmax()]
        self.best = self.population[leader]
        self.survivors = min(math.ceil(self.tuning.elite * len(ranking)), len(ranking) - 1)
        children = self._breed(ranking, len(ranking) - self.survivors)
        self.population = np.concatenate([self.population[ranking[: self.survivors]], children])
        return {"energy": fitness[leader]}

    def _breed(self, ranking: Ints, count: int) -> Floats:
        space, rng = self.space, self.rng
        children = self.population[ranking[self._winning_ranks(count)]]
        # The parents come in no order, so the first pairs are as good as any to cross.
        pairs = rng.binomial((count + 1) // 2, self.tuning.crossover)
        self._cross(children[:pairs], children[pairs : 2 * pairs])
        children = children[:count]
        mutating = rng.random(count) < self.tuning.mutation
        mutating[2 * pairs :] = True  # A copy of one parent would waste its games.
        if isinstance(space, Reals):
            self._nudge(children, mutating.nonzero()[0])
            return space.with_jumps(children, rng)
        children = np.array([space.repair(child, rng) for child in children])
        children[mutating] = space.neighbour_of_each(children[mutating], rng)
        return children

    def _winning_ranks(self, children: int) -> Ints:
        """Of a tournament for each parent, in whole pairs."""
        draws = ArrayDraws(self.rng, (children + children % 2,))
        entrants = with_globals(selRandom, random=draws)
        ranks: Ints = np.minimum.reduce(
            entrants(np.arange(len(self.population)), self.tuning.tournament)
        )
        return ranks

    def _cross(self, first: Floats, second: Floats) -> None:
        """Each row with its partner, in place."""
        if isinstance(self.space, Discrete):
            # DEAP's uniform crossover branches on each draw, which an array does not allow.
            swap = self.rng.random(first.shape) < 0.5
            first[:], second[:] = np.where(swap, second, first), np.where(swap, first, second)
            return
        rows = 1 + GENES_A_BLOCK // self.space.size
        for start in range(0, len(first), rows):
            one, other = first[start : start + rows], second[start : start + rows]
            blend = with_globals(cxBlend, random=ArrayDraws(self.rng, one.shape))
            (one[:],), (other[:],) = blend([one], [other], BLEND)

    def _nudge(self, children: Floats, rows: Ints) -> None:
        """Move some genes of these rows, in place."""
        rng, size = self.rng, self.space.size
        genes = 1 + size // GENES_A_MUTATION
        places = rng.random((len(rows), size)).argpartition(genes - 1)[:, :genes]
        # Steps of every size at once: large ones leave a valley, small ones refine.
        steps = self.tuning.step * 10 ** (-STEP_DECADES * rng.random((len(rows), 1)) ** 2)
        gaussian = with_globals(mutGaussian, random=ArrayDraws(rng))
        chosen = rows[:, None], places
        ((children[chosen],),) = gaussian([children[chosen]], 0, steps.repeat(genes, axis=1), 1.0)
