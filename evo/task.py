"""The task interface: what every optimizer is run against."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from evo.arrays import Floats, Ints
from evo.policies.policy import Policy
from evo.records import Record
from evo.spaces import Space
from evo.workers import Workers


class Context(Record):
    """All that a score depends on beside candidate and seed. It changes only between epochs."""

    opponents: tuple[Policy, ...] = ()
    noise: float = 0.0
    """The temperature of a softmax over the candidate's outputs; at 0 the highest wins."""


class Scores(NamedTuple):
    values: Floats  # [candidate, seed]; higher is better
    steps: int
    metrics: dict[str, Floats]  # each [candidate, seed]
    start_up: float = 0.0
    """Seconds that went on starting workers."""

    @property
    def wins(self) -> Floats:
        """In a game without the metric `win_rate`, a positive score is a win."""
        return self.metrics.get("win_rate", (self.values > 0).astype(np.float64))

    @property
    def win_rate(self) -> float:
        return float(self.wins.mean())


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
