"""What a run keeps count of."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from evo.policies.policy import Policy


@dataclass
class Tally:
    epochs: int = 0
    steps: int = 0
    time: float = 0.0
    failed: int = 0
    """Candidates that scored NaN or infinity."""
    stage: int = 0
    seeds_used: int = 0
    validated_at: int = 0
    validation_cost: int = 0
    restarts: int = 0
    record: float = -math.inf
    """The best validation score since the last start."""
    record_epoch: int = 0
    judges: int = 0
    """The past selves that the champion's validation score was earned against."""
    # For functions only:
    noise_found: bool = False
    rechecked_at: int = 0
    extended_at: int = 0
    concluded: bool = False


class Epoch(NamedTuple):
    """What an epoch did: a row of `history.csv`, and what callbacks receive."""

    epoch: int
    stage: int
    steps: int
    seconds: float
    progress: float
    chains: int
    energy: float
    """The fitness of the leading chain's current point on this epoch's seeds."""
    temperature: float | None
    best: float
    """The champion's fitness on the validation seeds."""


class Champion(NamedTuple):
    fitness: float
    error: float
    """The standard error of its mean score."""
    policy: Policy
    episodes: int = 0
    """How many of the validation seeds gave that fitness."""
