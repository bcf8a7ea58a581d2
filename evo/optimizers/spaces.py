"""Search spaces. A candidate is a vector of floats in both kinds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from evo.support.arrays import Floats

type Jump = Callable[[Floats, np.random.Generator], Floats]
JUMPING_SHARE = 0.25


@dataclass(frozen=True)
class Reals:
    """Real vectors, scaled so that a move of 1 is a large one. `sample` draws a random start."""

    size: int
    sample: Callable[[np.random.Generator], Floats]
    widest_step: float = 1e4
    """A search whose steps grow beyond this has lost its way."""
    jump: Jump | None = None
    """Where entries stand for whole numbers or choices: a candidate with one of those changed."""

    def samples(self, count: int, rng: np.random.Generator) -> Floats:
        return np.array([self.sample(rng) for _ in range(count)])

    def with_jumps(self, candidates: Floats, rng: np.random.Generator) -> Floats:
        """Some rows jump, since steps too small to change a whole number would leave it stuck."""
        if not (self.jump and len(candidates)):
            return candidates
        moved = candidates.copy()
        for row in np.flatnonzero(rng.random(len(candidates)) < JUMPING_SHARE):
            moved[row] = self.jump(candidates[row], rng)
        return moved


class Discrete:
    """Vectors whose entry i is a whole number below `counts[i]`.

    A space with constraints or more structure overrides the methods.
    """

    def __init__(self, counts: Sequence[int]) -> None:
        self.counts, self.size = np.array(counts), len(counts)

    def sample(self, rng: np.random.Generator) -> Floats:
        return self.repair(rng.integers(self.counts).astype(np.float64), rng)

    def samples(self, count: int, rng: np.random.Generator) -> Floats:
        return np.array([self.sample(rng) for _ in range(count)])

    def neighbour(self, candidate: Floats, rng: np.random.Generator) -> Floats:
        """Another value for one entry or, less often, for a few."""
        moved = candidate.copy()
        for place in rng.integers(self.size, size=rng.geometric(0.6)):
            count = self.counts[place]
            moved[place] = (moved[place] + rng.integers(1, max(count, 2))) % count
        return self.repair(moved, rng)

    def neighbours(self, candidate: Floats, count: int, rng: np.random.Generator) -> Floats:
        """About `count` of them as rows. Of equally good ones, the first is taken."""
        return np.array([self.neighbour(candidate, rng) for _ in range(count)])

    def neighbour_of_each(self, candidates: Floats, rng: np.random.Generator) -> Floats:
        return np.reshape([self.neighbour(row, rng) for row in candidates], candidates.shape)

    def repair(self, candidate: Floats, rng: np.random.Generator) -> Floats:
        """A valid candidate near this one, which mixes entries of valid ones."""
        return candidate


type Space = Reals | Discrete
