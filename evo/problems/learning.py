"""What a game offers to online learners."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Layer(NamedTuple):
    """The learner of one kind of decision."""

    states: Mapping[str, int]
    """Observations that are whole numbers from 0, and how many values each has."""
    actions: tuple[str, ...]
    rewards: Mapping[str, float]
    """The worth of a rise by 1 in the game's score or in one of its metrics."""


@dataclass(frozen=True)
class LearnerSpec:
    layers: Mapping[str, Layer]
    """By decision. The first is the top layer. Decisions without one must never come up."""
    profiles: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Observations that are beliefs. The strongest one's rewards replace the top layer's."""
