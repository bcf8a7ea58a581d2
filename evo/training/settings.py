"""A run's settings, and how they are put together from defaults, a preset and the user's."""

import re
from collections.abc import Mapping
from typing import Any, Self

from pydantic import Field, JsonValue, PositiveFloat, PositiveInt, field_validator, model_validator

from evo.errors import InputError, look_up, unknown
from evo.fingerprint import fingerprint
from evo.listing import Listing
from evo.optimizers import METHODS, optimizer_type
from evo.policies.parts import Network, Tree
from evo.policies.policy import Policy, TaskId
from evo.policy_tasks import Architecture
from evo.records import Record
from evo.training.objectives import OBJECTIVES
from evo.training.seeds import MAX_SEED

MAX_EPISODES = 10_000_000
"""In one evaluation or one epoch."""
CALLABLE = "python:"
"""Stands before the fingerprint of a user's function, which a run folder cannot hold."""

SELF = "self"
"""As an opponent, it asks for self-play."""
BASELINE = "baseline"
"""Stands for a method: hill climbing on a decision tree."""

_TREE_DEFAULTS = {"family": "tree", "population": 32, "episodes": 8, "chains": 8}
_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600}
_STEP_FROM_TRAINED = 0.1
_EPISODES_FOR_SPREAD = 4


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
    patience: PositiveInt | None = None
    """Epochs without a better validation score after which to start anew. It doubles each time."""
    validation_episodes: int = Field(256, ge=1, le=MAX_EPISODES)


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
    command: str = ""
    """The command line that asks for these settings."""

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        look_up("method", optimizer_of(self.method), METHODS)
        look_up("objective", self.objective, OBJECTIVES)
        if not self.budget.limits:
            raise ValueError("there is no budget; give epochs, steps or time")
        return self


_RUN_KEYS = ("seed", "objective", "target", "certainty", "test_episodes", "noise")
_STAGE_KEYS = ("until", "episodes", "chains", "patience", "validation_episodes")


def configure(
    listing: Listing,
    method: str | None,
    given: Mapping[str, Any],
    preset: str | None = None,
    init: Policy | None = None,
) -> Settings:
    """Lay the `given` settings over a task's defaults or a preset. All are flat, as flags are.

    Among defaults, `warm_up` holds what differs in a first stage, and a method's name what differs
    for that method.
    """
    method = method or listing.method
    given = {name: value for name, value in given.items() if value is not None}
    defaults = look_up("preset", preset, listing.presets) if preset else listing.defaults
    values = _for_method(defaults, method)
    warm_up = _for_method(values.pop("warm_up", {}), method)
    if method == BASELINE:
        shared = _only(values, *_RUN_KEYS, *Budget.model_fields, "validation_episodes")
        values, warm_up = shared | _TREE_DEFAULTS | defaults.get(BASELINE, {}), {}
    if given.keys() & Budget.model_fields:
        values = _without(values, *Budget.model_fields)
    if given.get("schedule", values.get("schedule")) != values.get("schedule"):
        values = _without(values, "rate", "alpha", "plateau")
    if given.get("objective", "mean") != "mean":
        values["episodes"] = max(values.get("episodes", 0), _EPISODES_FOR_SPREAD)
    if "target" in given:
        values = _without(values, "certainty")
    if init:
        values |= {"step": _STEP_FROM_TRAINED, "chains": 1} | _architecture_of(init, values)
    opponents = given.pop("opponent", ())
    opponents = [opponents] if isinstance(opponents, str | Policy) else list(opponents)
    if (opponents or "noise" in given) and listing.arena.seats == 1:
        raise InputError(f"{listing.arena.id.name} has one seat, and takes no opponent or noise.")
    # An empty name frees a decision that the task fixes by default.
    fixed = values.get("fixed", {}) | given.pop("fixed", {})
    values |= given | {"fixed": {key: _player(p, listing) for key, p in fixed.items() if p}}

    stages, budget = [_stage(method, values)], Budget.checked(_only(values, *Budget.model_fields))
    if warm_up and not init:
        if budget.steps:  # A small budget gives it a larger share, since all else builds on it.
            warm_up["until"] = min(warm_up["until"] * defaults["steps"] / budget.steps, 0.5)
        # It has to fit inside the final network.
        widths = zip(warm_up["hidden"], stages[0].architecture.hidden, strict=False)
        stages.insert(0, _stage(method, values | warm_up | {"hidden": tuple(map(min, widths))}))
    run: dict[str, Any] = {
        "task": listing.arena.id,
        "method": method,
        "budget": budget,
        "stages": stages,
    }
    run["self_play"] = SELF in opponents
    run["opponents"] = [_player(player, listing) for player in opponents if player != SELF]
    run["init"] = init or listing.start
    return Settings.checked(run | _only(values, *_RUN_KEYS))


def _player(player: Policy | str, listing: Listing) -> Policy:
    return player if isinstance(player, Policy) else look_up("player", player, listing.players)


def _stage(method: str, values: Mapping[str, Any]) -> Stage:
    tuning_type = optimizer_type(optimizer_of(method)).tuning_type
    known = (*_RUN_KEYS, *_STAGE_KEYS, *Budget.model_fields, *Architecture.model_fields)
    for name in _without(values, *known, *tuning_type.model_fields):
        raise unknown(f"{method} setting", name, (*tuning_type.model_fields, *known))
    tuning = tuning_type.checked(_only(values, *tuning_type.model_fields))
    architecture = Architecture.checked(_only(values, *Architecture.model_fields))
    stage = Stage.checked(
        {"architecture": architecture, "tuning": {name: storable(value) for name, value in tuning}}
        | _only(values, *_STAGE_KEYS)
    )
    if stage.chains * tuning.population * stage.episodes > MAX_EPISODES:
        raise InputError(
            f"An epoch would play over {MAX_EPISODES:,} games. "
            "Lower the population, the episodes or the chains."
        )
    return stage


def optimizer_of(method: str) -> str:
    return "climb" if method == BASELINE else method


def callables_in(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if callable(value)}


def storable(value: Any) -> Any:
    return CALLABLE + fingerprint(value) if callable(value) else value


def _architecture_of(policy: Policy, defaults: Mapping[str, Any]) -> dict[str, Any]:
    network = next(iter(policy.parts.values()))
    if isinstance(network, Tree):
        return {"depth": max(network.depth, 1)}
    if not isinstance(network, Network):
        return {}
    # Only a bias can make up for a different threshold.
    bias = network.bias or (network.threshold or 0) != (defaults.get("threshold") or 0)
    return {"hidden": network.hidden, "activation": network.activation, "bias": bias}


def _for_method(values: Mapping[str, Any], method: str) -> dict[str, Any]:
    return _without(values, *METHODS, BASELINE) | dict(values.get(method, {}))


def _only(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}


def _without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
