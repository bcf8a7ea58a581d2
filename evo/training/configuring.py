"""Put a run's settings together from the task's defaults, a preset and the user's own."""

from collections.abc import Iterator, Mapping
from typing import Any, cast

from evo.arenas.compiled import CompiledArena
from evo.arenas.functions import FunctionArena
from evo.arenas.python_games import PythonArena
from evo.errors import InputError, look_up, unknown
from evo.optimizers import METHODS
from evo.policies.parts import Network, Tree
from evo.policies.policy import Policy
from evo.problems.definition import TaskDefinition
from evo.problems.families import Architecture
from evo.training.settings import (
    ANY_METHOD,
    BASELINE,
    MAX_EPISODES,
    SELF,
    Budget,
    Settings,
    Stage,
    optimizer_of,
    storable,
)

RACING_METHODS = ("cmaes", "es", "genetic", "anneal")
_EPISODES_FOR_SPREAD = 4
_USUAL_STEPS = 100_000_000
_STEP_FROM_TRAINED = 0.1
_NOISY_GROWTH, _LARGEST_NOISY_POPULATION = 8, 100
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

    Among defaults, a method's name holds what differs for that method. In a game without a preset,
    a race chooses whatever is left open.
    """
    if definition.objection:
        raise InputError(definition.objection)
    given = {name: value for name, value in given.items() if value is not None}
    defaults = look_up("preset", preset, definition.presets) if preset else definition.defaults
    method = method or definition.method or defaults.get("method")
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

    budget = Budget.checked(_only(values, *Budget.model_fields))
    raced = () if preset else tuple(_open_choices(definition, values, given))
    methods = (method,) if method else _methods_for(definition, values)
    if not raced or values.get("chains") == 1:
        methods = methods[:1]
    if init and not raced and "chains" not in given:
        values["chains"] = 1
    stage = _stage(definition, methods[0], values)
    if raced:
        stage = stage.replace(tuning=_only(stage.tuning, *values))
    if isinstance(definition.arena, FunctionArena) and "population" not in given:
        stage = _ready_for_noise(stage, budget)
    race = {
        "raced": raced,
        "methods": methods,
        "usual_steps": defaults.get("steps", _USUAL_STEPS),
        "may_end_early": not given.keys() & Budget.model_fields,
    }
    return Settings.checked(
        {
            "task": definition.arena.id,
            "method": methods[0] if len(methods) == 1 else ANY_METHOD,
            "budget": budget,
            "stages": [stage],
            "init": init or definition.start,
            "opponents": [definition.player(player) for player in opponents if player != SELF],
            "self_play": SELF in opponents,
            **_only(values, *_RUN_KEYS),
            **(race if raced else {}),
        }
    )


def _open_choices(
    definition: TaskDefinition, values: Mapping[str, Any], given: Mapping[str, Any]
) -> Iterator[str]:
    own = {"network": ("hidden", "activation", "step"), "tree": ("depth",)}
    family, arena = values.get("family", "network"), definition.arena
    if family not in own or not isinstance(arena, CompiledArena | PythonArena):
        return
    if values.keys() & {"patience", "sparring"}:  # They take the place of what a race does.
        return
    is_alone = values.get("chains") == 1
    choices = {*own[family] * (not is_alone), "population", "episodes", "chains"} - values.keys()
    if values.get("hidden") in ((), []):
        choices.discard("activation")
    if not choices:
        return
    yield from sorted(choices | {"validation_episodes"} - given.keys())
    if is_alone:
        return
    if family == "network" and not {"gain", "step"} & values.keys():
        yield "gain"
    # A compiled game declares its scales.
    if family == "network" and isinstance(arena, PythonArena) and "scaled" not in values:
        yield "scaled"


def _methods_for(definition: TaskDefinition, values: Mapping[str, Any]) -> tuple[str, ...]:
    """Those that take the settings, so that a schedule asks for annealing."""
    offered = ("anneal", "genetic") if values.get("family") == "tree" else RACING_METHODS
    tunings = {method: definition.optimizer(method).tuning_type for method in offered}
    named = {name for kind in tunings.values() for name in kind.model_fields} & values.keys()

    def fits(method: str) -> bool:
        try:
            return bool(tunings[method].checked(_only(values, *named)))
        except InputError:
            return False

    by_names = sorted(offered, key=lambda method: -len(named & tunings[method].model_fields.keys()))
    return tuple(filter(fits, offered)) or (by_names[0],)


def _starting_values(
    defaults: Mapping[str, Any], method: str | None, given: Mapping[str, Any], init: Policy | None
) -> dict[str, Any]:
    """The defaults, less those that would be at odds with what is given."""
    values = _without(defaults, *METHODS, BASELINE, "method")
    if method == BASELINE:
        shared = _only(values, *_RUN_KEYS, *Budget.model_fields, "validation_episodes", "fixed")
        values = shared | {"family": "tree"}
    values |= defaults.get(method or "", {})
    if given.keys() & Budget.model_fields:
        values = _without(values, *Budget.model_fields)
    if given.get("schedule", values.get("schedule")) != values.get("schedule"):
        values = _without(values, "rate", "alpha", "plateau")
    if given.get("objective", "mean") != "mean":
        values["episodes"] = max(values.get("episodes", 0), _EPISODES_FOR_SPREAD)
    if "target" in given:
        values = _without(values, "certainty")
    if init:
        values |= {"step": _STEP_FROM_TRAINED} | _architecture_of(init, values)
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


def _only(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in names}


def _without(values: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name not in names}
