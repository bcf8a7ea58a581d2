"""Put a run's settings together from the task's defaults, a preset and the user's own."""

from collections.abc import Mapping
from typing import Any, cast

from evo.arenas.functions import FunctionArena
from evo.errors import InputError, look_up, unknown
from evo.optimizers import METHODS
from evo.policies.parts import Network, Tree
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.problems.families import Architecture
from evo.training.settings import (
    BASELINE,
    MAX_EPISODES,
    SELF,
    Budget,
    Settings,
    Stage,
    optimizer_of,
    storable,
)

_EPISODES_FOR_SPREAD = 4
_STEP_FROM_TRAINED = 0.1
_NOISY_GROWTH, _LARGEST_NOISY_POPULATION = 8, 100
_TREE_DEFAULTS = {"family": "tree", "population": 32, "episodes": 8, "chains": 8}
_RUN_KEYS = ("seed", "objective", "target", "certainty", "test_episodes", "noise")
_STAGE_KEYS = ("until", "episodes", "chains", "sparring", "patience", "validation_episodes")
_FEWEST_NOISY_EPOCHS = 40


def configure(
    definition: TaskDefinition,
    method: str | None,
    given: Mapping[str, Any],
    preset: str | None = None,
    init: Policy | None = None,
) -> Settings:
    """Lay the `given` settings over a task's defaults or a preset. All are flat, as flags are.

    Among defaults, `warm_up` holds what differs in a first stage, and a method's name what differs
    for that method.
    """
    method = method or definition.method
    given = {name: value for name, value in given.items() if value is not None}
    defaults = look_up("preset", preset, definition.presets) if preset else definition.defaults
    values = _starting_values(defaults, method, given, init)
    usual = values.pop("opponent", ())
    opponents = given.pop("opponent", ()) or usual
    opponents = [opponents] if isinstance(opponents, str | Policy) else list(opponents)
    if (opponents or "noise" in given) and definition.arena.seats == 1:
        raise InputError(
            f"{definition.arena.id.name} has one seat, and takes no opponent or noise."
        )
    # An empty name frees a decision that the task fixes by default.
    fixed = values.get("fixed", {}) | given.pop("fixed", {})
    values |= given | {"fixed": {key: definition.player(p) for key, p in fixed.items() if p}}

    stages, budget = (
        [_stage(definition, method, values)],
        Budget.checked(_only(values, *Budget.model_fields)),
    )
    if isinstance(definition.arena, FunctionArena) and "population" not in given:
        stages[0] = _ready_for_noise(stages[0], budget)
    warm_up = _for_method(_for_method(defaults, method).get("warm_up", {}), method)
    if warm_up and method != BASELINE and not init:
        if budget.steps:  # It keeps its own steps as far as it can, since all else builds on it.
            warm_up["until"] = min(warm_up["until"] * defaults["steps"] / budget.steps, 0.5)
        # It has to fit inside the final network.
        widths = zip(warm_up["hidden"], stages[0].architecture.hidden, strict=False)
        stages.insert(
            0, _stage(definition, method, values | warm_up | {"hidden": tuple(map(min, widths))})
        )
    return Settings.checked(
        {
            "task": definition.arena.id,
            "method": method,
            "budget": budget,
            "stages": stages,
            "init": init or definition.start,
            "opponents": [definition.player(player) for player in opponents if player != SELF],
            "self_play": SELF in opponents,
            **_only(values, *_RUN_KEYS),
        }
    )


def _starting_values(
    defaults: Mapping[str, Any], method: str, given: Mapping[str, Any], init: Policy | None
) -> dict[str, Any]:
    """The defaults, less those that would be at odds with what is given."""
    values = _without(_for_method(defaults, method), "warm_up")
    if method == BASELINE:
        shared = _only(values, *_RUN_KEYS, *Budget.model_fields, "validation_episodes")
        values = shared | _TREE_DEFAULTS | defaults.get(BASELINE, {})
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
    return values


def _stage(definition: TaskDefinition, method: str, values: Mapping[str, Any]) -> Stage:
    tuning_type = definition.optimizer(optimizer_of(method)).tuning_type
    family_settings = definition.family_settings
    known = (*_RUN_KEYS, *_STAGE_KEYS, *Budget.model_fields, *Architecture.model_fields)
    known += tuple(family_settings.model_fields)
    for name in _without(values, *known, *tuning_type.model_fields):
        raise unknown(f"{method} setting", name, (*tuning_type.model_fields, *known))
    tuning = tuning_type.checked(_only(values, *tuning_type.model_fields))
    own = family_settings.checked(_only(values, *family_settings.model_fields))
    architecture = Architecture.checked(
        _only(values, *Architecture.model_fields) | own.model_dump(exclude_defaults=True)
    )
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


def _ready_for_noise(stage: Stage, budget: Budget) -> Stage:
    """A large population averages noise out, if the budget leaves it enough epochs."""
    usual = cast(int, stage.tuning["population"])
    large = min(_NOISY_GROWTH * usual, _LARGEST_NOISY_POPULATION)
    affordable = (budget.steps or 0) // (_FEWEST_NOISY_EPOCHS * stage.episodes * stage.chains)
    return stage.replace(noisy_population=max(usual, min(large, affordable)))


def _architecture_of(policy: Policy, defaults: Mapping[str, Any]) -> dict[str, Any]:
    network = next(iter(policy.parts.values()))
    if isinstance(network, Tree):
        return {"depth": max(network.depth, 1)}
    if not isinstance(network, Network):
        return {}
    # Only a bias can make up for a different threshold.
    bias = network.bias or (network.threshold or 0) != (defaults.get("threshold") or 0)
    return {"bias": bias, **network.model_dump(include={"hidden", "activation", "memory"})}


def _for_method(values: Mapping[str, Any], method: str) -> dict[str, Any]:
    return _without(values, *METHODS, BASELINE) | dict(values.get(method, {}))


def _only(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}


def _without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
