"""Random search: the yardstick that every other optimizer has to beat."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np

from evo.optimizers.base import Optimizer, Tuning
from evo.support.arrays import Floats


class RandomSearch(Optimizer[Tuning]):
    """Independent draws from the space, beside the best so far, which is scored again."""

    tuning_type = Tuning
    handles_discrete = True
    search_space: ClassVar[Mapping[str, Any]] = {"population": [16, 128]}

    def ask(self, progress: float) -> Floats:
        draws = self.space.samples(self.tuning.population, self.rng)
        self.population = np.vstack([self.best, draws])
        return self.population

    def tell(self, fitness: Floats) -> dict[str, float]:
        self.best = self.population[fitness.argmax()]
        return {"energy": fitness.max()}
