"""What a game offers to online learners, and how they are tuned."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pydantic import Field

from evo.records import Record
from evo.training.seeds import MAX_SEED

MAX_GAMES = 10_000_000


class Layer(NamedTuple):
    """The learner of one kind of decision."""

    states: Mapping[str, int]
    """Observations that are whole numbers from 0, and how many values each has."""
    actions: tuple[str, ...]
    rewards: Mapping[str, float]
    """The worth of a rise by 1 in the game's score or in one of its metrics."""


@dataclass(frozen=True)
class Lesson:
    layers: Mapping[str, Layer]
    """By decision. The first is the top layer. Decisions without one must never come up."""
    profiles: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    """Observations that are beliefs. The strongest one's rewards replace the top layer's."""


class Learner(Record):
    method: Literal["q", "sarsa"] = "q"
    layers: str = "multi"
    profiler: bool = True
    games: int = Field(500, ge=1, le=MAX_GAMES)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    rate: float = Field(0.05, gt=0, le=1)
    discount: float = Field(0.98, ge=0, le=1)
    trace: float = Field(0.7, ge=0, le=1)
    """The λ of TD(λ)."""
    exploration: float = Field(0.2, ge=0, le=1)
    """The first chance of a random action. It falls evenly to 0 over the games."""
