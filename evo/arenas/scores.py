"""What an arena is told about a batch of episodes, and what it gives back."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo.policies.parts import Script
from evo.policies.policy import Policy
from evo.support.arrays import Floats
from evo.support.records import Record

CUT = "cut_short"
"""The metric of an episode that evo ended, where the game set no limit of its own."""


class Context(Record):
    """All that a score depends on beside candidate and seed. It changes only between epochs."""

    opponents: tuple[Policy, ...] = ()
    noise: float = 0.0
    """The temperature of a softmax over the candidate's outputs; at 0 the highest wins."""
    opening: int = 0
    """An episode begins with up to that many random moves, which vary a game without luck."""
    deadline: float | None = None
    """The `time.time()` from which on a function is no longer called."""

    @property
    def opponent_names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(opponent_name, self.opponents)))


def opponent_name(player: Policy) -> str:
    first, *others = player.parts.values()
    if isinstance(first, Script) and all(other == first for other in others):
        return first.name
    return "a saved player"


def against_text(names: Sequence[str]) -> str:
    return f" against {' and '.join(names)}" if names else ""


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
