"""What `result.json` holds."""

import math
from typing import Literal

from pydantic import Field, JsonValue

from evo.support.records import Record


def in_json(score: float) -> float | Literal["Infinity"]:
    """Strict JSON has no such number. Python's `float` and JavaScript's `Number` read the text."""
    return "Infinity" if score == math.inf else score


class Showing(Record):
    """How the champion did against one kind of opponent."""

    score: float
    error: float
    """The standard error of that mean."""
    win_rate: float


class Result(Record):
    """A finished run's figures."""

    epochs: int
    steps: int
    seconds: float
    failed: int
    scores: tuple[float | Literal["Infinity"] | None, ...]
    """The champion's on the test seeds; None for a failure. Only a function's are infinite."""
    distinct: int | None = None
    """After how many of them the same episodes come again."""
    metrics: dict[str, float]
    rivals: dict[str, tuple[float, ...]]
    """The built-in players' on the same seeds."""
    elo: dict[str, float]
    """After self-play: the snapshots in order, the champion and the built-in players."""
    opponents: tuple[str, ...] = ()
    """Whom the scores were earned against."""
    against: dict[str, Showing] = Field(default_factory=dict)
    """In self-play and in a user's game with seats: each named player, and the past selves."""
    opening: int = 0
    """The most random moves in a varied opening, as in the games against past selves."""
    remark: str
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    """The best values of a function's named parameters."""
