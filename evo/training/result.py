"""What `result.json` holds."""

import math
from typing import Any, Literal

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


class Entrant(Record):
    """One search in a heat."""

    choices: dict[str, Any]
    score: float | None = None
    """When it was last compared with the others."""
    left_at: float = 0.0
    """The share of the heat that was then over."""


class Heat(Record):
    is_fresh: bool
    """Whether its searches start from random weights, and not from the champion."""
    since: float
    until: float
    """Shares of the budget."""
    games: float
    """How many it was expected to afford."""
    before: float | None = None
    after: float | None = None
    """The champion's validation scores."""
    sparring: tuple[str, ...] = ()
    """The players that joined the opponents, since nearly all games against those ended alike."""
    entrants: tuple[Entrant, ...]


class RaceResult(Record):
    heats: tuple[Heat, ...]
    winner: dict[str, Any]
    """The settings of the search that the champion descends from; none with `--init`."""
    untrained: float
    """The mean score of random weights."""
    ended_early: bool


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
    race: RaceResult | None = None
    remark: str
    parameters: dict[str, JsonValue] = Field(default_factory=dict)
    """The best values of a function's named parameters."""
    meanings: dict[str, str] = Field(default_factory=dict)
    """Of the observations of a user's game, which an export cannot ask."""
