"""A run's settings, as `config.json` holds them."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, field_validator, model_validator

from evo.errors import look_up
from evo.optimizers import METHODS, OWN_METHOD
from evo.policies.policy import Policy, TaskId
from evo.problems.families import Architecture
from evo.support.fingerprint import fingerprint
from evo.support.records import Record
from evo.support.seeds import MAX_SEED
from evo.training.objectives import OBJECTIVES

MAX_EPISODES = 10_000_000
"""In one evaluation or one epoch."""
CALLABLE = "python:"
"""Stands before the fingerprint of a user's function, which a run folder cannot hold."""

SELF = "self"
"""As an opponent, it asks for self-play."""
BASELINE = "baseline"
"""Stands for a method: hill climbing on a decision tree."""
ANY_METHOD = "evolve"
"""Stands for a method where a race chooses it."""

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}


class Budget(Record):
    """Training ends at the first limit that it reaches."""

    epochs: PositiveInt | None = None
    steps: PositiveInt | None = None
    time: PositiveFloat | None = None

    @field_validator("time", mode="before")
    @classmethod
    def _in_seconds(cls, time: object) -> object:
        if not isinstance(time, str):
            return time
        if not (match := re.fullmatch(r"(-?\d*\.?\d+) *([smh]?)", time.strip().lower())):
            raise ValueError("write it as 90s, 10m or 2h")
        return float(match[1]) * _SECONDS[match[2]]

    @property
    def limits(self) -> dict[str, float]:
        return self.model_dump(exclude_none=True)


class Stage(Record):
    """A stretch of training with one architecture."""

    until: float = Field(1.0, gt=0, le=1)
    """The share of the budget at which it ends."""
    architecture: Architecture
    tuning: dict[str, JsonValue]
    episodes: int = Field(8, ge=1, le=MAX_EPISODES)
    """A candidate's games in each epoch."""
    chains: int = Field(1, ge=1, le=1024)
    """Independent searches. The worse half is dropped, again and again, until one is left."""
    sparring: tuple[Policy, ...] = ()
    """A warm-up's own opponents."""
    patience: PositiveInt | None = None
    """Epochs without a better validation score after which to start anew. It doubles each time."""
    validation_episodes: int = Field(256, ge=1, le=MAX_EPISODES)
    noisy_population: PositiveInt | None = None
    """The population for a function that turns out to be noisy."""


class Recipe(Record):
    """All that sets one search apart, but its random start."""

    method: str
    architecture: Architecture
    tuning: dict[str, JsonValue]
    episodes: int

    @property
    def choices(self) -> dict[str, Any]:
        """As training settings."""
        shape = self.architecture
        own: dict[str, Any] = {"depth": shape.depth}
        if shape.family == "network":
            own = {
                "hidden": list(shape.hidden),
                "activation": shape.activation if shape.hidden else None,
            }
            own |= {"scaled": None if shape.scaled else False, "step": self.tuning.get("step")}
            own |= {"gain": None if shape.gain == 1 else shape.gain}
        own |= {"population": self.tuning.get("population"), "episodes": self.episodes}
        return {"method": self.method} | {name: v for name, v in own.items() if v is not None}


class Settings(Record):
    """All that decides a run's result. `config.json` holds it."""

    task: TaskId
    method: str
    seed: int = Field(0, ge=0, le=MAX_SEED)
    objective: str = "mean"
    target: float | None = None
    certainty: float = Field(0.0, ge=0)
    """By how many standard errors the champion has to clear the target."""
    test_episodes: int = Field(1000, ge=1, le=MAX_EPISODES)
    budget: Budget
    stages: tuple[Stage, ...] = Field(min_length=1)
    init: Policy | None = None
    opponents: tuple[Policy, ...] = ()
    """In place of the task's own. In self-play they serve validation and the test only."""
    self_play: bool = False
    noise: float = Field(0.0, ge=0, le=1000)
    """The softmax temperature of the first choices. It falls to 0 over half of the budget."""
    raced: tuple[str, ...] = ()
    """The settings that a race is to choose, in place of those of the one stage."""
    methods: tuple[str, ...] = ()
    """The optimizers that it may enter."""
    usual_steps: int = 0
    """The task's default budget. It sizes a race whose own is in epochs or time."""
    may_end_early: bool = False
    command: str = ""
    """The command line that asks for these settings."""

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        for method in self.methods or (self.method,):
            if not method.startswith(OWN_METHOD):
                look_up("method", optimizer_of(method), METHODS)
        look_up("objective", self.objective, OBJECTIVES)
        if not self.budget.limits:
            raise ValueError("there is no budget; give epochs, steps or time")
        return self


def optimizer_of(method: str) -> str:
    return "climb" if method == BASELINE else method


def callables_in(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if callable(value)}


def storable(value: Any) -> Any:
    return CALLABLE + fingerprint(value) if callable(value) else value
