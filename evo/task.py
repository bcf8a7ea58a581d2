"""The task interface: what every optimizer is run against."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo.arrays import Floats, Ints
from evo.policies.policy import Policy
from evo.records import Record
from evo.spaces import Space
from evo.workers import Workers

CUT = "cut_short"
"""The metric of an episode that evo ended, where the game set no limit of its own."""


class Context(Record):
    """All that a score depends on beside candidate and seed. It changes only between epochs."""

    opponents: tuple[Policy, ...] = ()
    noise: float = 0.0
    """The temperature of a softmax over the candidate's outputs; at 0 the highest wins."""
    deadline: float | None = None
    """The `time.time()` from which on a function is no longer called."""


class Scores(NamedTuple):
    values: Floats  # [candidate, seed]; higher is better
    steps: int
    metrics: dict[str, Floats]  # each [candidate, seed]
    start_up: float = 0.0
    """Seconds that went on starting workers."""
    caveats: frozenset[str] = frozenset()
    """What a reader of these scores has to be told."""

    @property
    def wins(self) -> Floats:
        """In a game without the metric `win_rate`, a positive score is a win."""
        return self.metrics.get("win_rate", (self.values > 0).astype(np.float64))

    @property
    def win_rate(self) -> float:
        return float(self.wins.mean())


def joined(grid: Sequence[Sequence[Scores]]) -> Scores:
    """One batch from its pieces, which lie by candidates and then by seeds."""
    pieces = [piece for row in grid for piece in row]
    metrics = {
        name: np.block([[piece.metrics[name] for piece in row] for row in grid])
        for name in pieces[0].metrics
    }
    return Scores(
        np.block([[piece.values for piece in row] for row in grid]),
        sum(piece.steps for piece in pieces),
        metrics,
        caveats=frozenset(caveat for piece in pieces for caveat in piece.caveats),
    )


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
