"""How an online learner is tuned."""

from typing import Literal

from pydantic import Field

from evo.support.records import Record
from evo.support.seeds import MAX_SEED

MAX_GAMES = 10_000_000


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
