"""The task interface: what every optimizer is run against."""

from abc import ABC, abstractmethod

import numpy as np

from evo.arenas.scores import Context, Scores
from evo.optimizers.spaces import Space
from evo.parallel.workers import Workers
from evo.policies.policy import Policy
from evo.support.arrays import Floats, Ints


class Task(ABC):
    """A search space with a score.

    A score depends on the candidate, the seed and the context alone: never on the batch, the lane
    or the worker. Paired tests, exact resume and independence of `--jobs` follow from that.
    """

    space: Space

    @abstractmethod
    def evaluate(
        self, candidates: Floats, seeds: Ints, context: Context, workers: Workers
    ) -> Scores:
        """Score each row of `candidates` on each seed."""

    @abstractmethod
    def policy(self, candidate: Floats) -> Policy:
        """The candidate in the form that is saved."""

    @abstractmethod
    def adopt(self, policy: Policy, rng: np.random.Generator) -> Floats:
        """A candidate that behaves like `policy`, to start from."""

    def prepare(self, context: Context) -> None:  # noqa: B027
        """Compile or load whatever the first evaluation would have to wait for."""
