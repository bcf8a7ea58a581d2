"""How an annealer proposes its neighbours, and which of them challenges the incumbent."""

import math
from abc import ABC, abstractmethod

import numpy as np

from evo.optimizers.base import Stateful, best_first
from evo.optimizers.spaces import Discrete, Reals
from evo.support.arrays import Floats

# Above this many dimensions a full covariance learns too slowly to repay its cubic cost.
MOST_DIMENSIONS_FOR_COVARIANCE = 400
TARGET_ACCEPTANCE = 0.2
STEP_GAIN = 0.2
WIDEST_STEP = 4  # times the first
COLDEST = 1e-12  # of the hottest; a step of 0 could never grow again
JUMP_SHARE = 0.5
JUMP_DECADES = (-1.5, -0.8)  # below the widest step
SHAPE_HASTE = 4  # times the rate of CMA-ES, which is set for precision rather than speed


class Moves(Stateful, ABC):
    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self.count, self.rng = count, rng

    @abstractmethod
    def propose(self, incumbent: Floats, temperature: float) -> Floats:
        """The incumbent and then its rivals, as rows."""

    def challenger(self, fitness: Floats) -> int:
        return int(fitness.argmax())

    def learn(self, fitness: Floats, chances: Floats, incumbent: Floats, accepted: bool) -> None:
        """After the test. `chances` are those of each proposal against the present incumbent."""


def _headed_by(incumbent: Floats, rivals: int) -> Floats:
    """With blank rows to fill in place, which spares a large population several copies."""
    candidates = np.empty((1 + rivals, len(incumbent)))
    candidates[0] = incumbent
    return candidates


class UniformMoves(Moves):
    """The paper's: every weight moves by up to T² / (T + 10), and the best neighbour challenges."""

    def propose(self, incumbent: Floats, temperature: float) -> Floats:
        reach = temperature**2 / (temperature + 10)
        moves = self.rng.uniform(-reach, reach, (self.count, len(incumbent)))
        candidates = _headed_by(incumbent, self.count)
        np.add(incumbent, moves, out=candidates[1:])
        return candidates


class DiscreteMoves(Moves):
    """The space's own neighbours. The best of them challenges."""

    def __init__(self, count: int, rng: np.random.Generator, space: Discrete) -> None:
        super().__init__(count, rng)
        self.space = space

    def propose(self, incumbent: Floats, temperature: float) -> Floats:
        return np.vstack([incumbent, self.space.neighbours(incumbent, self.count, self.rng)])


class AdaptiveMoves(Moves):
    """A Gaussian cloud whose center challenges the incumbent.

    The next center is a blend of the better half of the cloud, which averages out the luck of
    single games. The cloud's shape follows that half (the rank-one and rank-mu updates of Hansen,
    "The CMA Evolution Strategy: A Tutorial", 2016). Its width holds the share of neighbours that
    would pass the Metropolis test at a target. Where noise or a plateau lets any width pass, a
    ceiling takes over that falls with the root of the temperature, as a thermal cloud's does.
    """

    saved = ("center", "step", "covariance", "path", "hottest")

    def __init__(self, count: int, rng: np.random.Generator, start: Floats, step: float) -> None:
        super().__init__(count, rng)
        size = len(start)
        self.center, self.step, self.widest = start, step, WIDEST_STEP * step
        self.hottest = 0.0
        self.full = size <= MOST_DIMENSIONS_FOR_COVARIANCE
        self.covariance = np.eye(size) if self.full else np.ones(size)
        self.path = np.zeros(size)
        parents = max(count // 2, 1)
        weights = math.log(parents + 0.5) - np.log(np.arange(1, parents + 1))
        self.weights = weights / weights.sum()
        self.mu_eff = 1 / float(np.square(self.weights).sum())
        entries = (size + 2) ** 2 if self.full else 10 * (size + 2)
        self.c_path = 4 / (size + 4)
        self.c_one = min(2 / (entries + self.mu_eff), 0.1)
        rank_mu = 2 * (self.mu_eff - 2 + 1 / self.mu_eff) / (entries + self.mu_eff)
        self.c_mu = min(SHAPE_HASTE * rank_mu, 0.2)
        self.rates = np.append(self.c_one, self.c_mu * self.weights)
        self.proposals = 1 + count

    def propose(self, incumbent: Floats, temperature: float) -> Floats:
        candidates = _headed_by(incumbent, self.proposals)
        self._fill(candidates[1:], incumbent, temperature)
        return candidates

    def _fill(self, out: Floats, incumbent: Floats, temperature: float) -> None:
        self.hottest = max(self.hottest, temperature)
        cooled = temperature / self.hottest if self.hottest else 1.0
        self.step = min(self.step, self.widest * math.sqrt(max(cooled, COLDEST)))
        self.offsets = self.rng.standard_normal((self.count, len(incumbent)))
        if self.full:
            self.offsets = self.offsets @ np.linalg.cholesky(self.covariance).T
        else:
            self.offsets *= np.sqrt(self.covariance)
        out[0] = self.center
        np.multiply(self.offsets, self.step, out=out[1:])
        out[1:] += self.center

    def challenger(self, fitness: Floats) -> int:
        return 0

    def learn(self, fitness: Floats, chances: Floats, incumbent: Floats, accepted: bool) -> None:
        parents = self.offsets[best_first(fitness[1:], self.rng)[: len(self.weights)]]
        shift = self.weights @ parents
        self.center = self.center + self.step * shift
        if not accepted:
            self.center = (self.center + incumbent) / 2
        self._reshape(parents, shift)
        self.step *= math.exp(STEP_GAIN * (chances[1:].sum() / self.count - TARGET_ACCEPTANCE))

    def _reshape(self, parents: Floats, shift: Floats) -> None:
        pull = math.sqrt(self.c_path * (2 - self.c_path) * self.mu_eff)
        self.path = (1 - self.c_path) * self.path + pull * shift
        samples = np.concatenate([self.path[None], parents])
        # The step alone sets the width. The ridge keeps the matrix positive definite.
        if self.full:
            covariance = (samples.T * self.rates) @ samples
            variances = covariance.reshape(-1)[:: len(shift) + 1]
        else:
            covariance = variances = self.rates @ np.square(samples, out=samples)
        covariance += (1 - self.c_one - self.c_mu) * self.covariance
        variances += 1e-12
        covariance *= len(shift) / variances.sum()
        self.covariance = covariance


class MixedMoves(AdaptiveMoves):
    """The cloud, which follows curved valleys, and jumps of one entry, which cross ridges.

    The best of the center and the jumps challenges. One jump's score has to be trustworthy, so this
    suits functions better than games.
    """

    def __init__(
        self, count: int, rng: np.random.Generator, start: Floats, step: float, space: Reals
    ) -> None:
        self.jumps, self.space = int(JUMP_SHARE * count), space
        super().__init__(count - self.jumps, rng, start, step)
        self.proposals += self.jumps
        self.rivals = np.r_[0, 1 + self.count : self.proposals]

    def _fill(self, out: Floats, incumbent: Floats, temperature: float) -> None:
        jumps = out[1 + self.count :]
        jumps[:] = incumbent
        entries = self.rng.integers(len(incumbent), size=self.jumps)
        widths = self.widest * 10 ** self.rng.uniform(*JUMP_DECADES, self.jumps)
        jumps[np.arange(self.jumps), entries] += widths * self.rng.standard_normal(self.jumps)
        jumps[:] = self.space.with_jumps(jumps, self.rng)
        super()._fill(out[: 1 + self.count], incumbent, temperature)

    def challenger(self, fitness: Floats) -> int:
        return int(self.rivals[fitness[self.rivals].argmax()])

    def learn(self, fitness: Floats, chances: Floats, incumbent: Floats, accepted: bool) -> None:
        cloud = slice(1 + self.count)
        super().learn(fitness[cloud], chances[cloud], incumbent, accepted)
        if accepted and self.challenger(fitness):
            self.center = incumbent
