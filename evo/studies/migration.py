"""The settings of searches and studies that were begun in format 1, when each game had its own.

Such a job saved only what its user gave. Its remaining runs have to be trained like the finished
ones, or they would not compare.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from evo.arenas.compiled import CompiledArena
from evo.arenas.python_games import PythonArena
from evo.problems.definition import TaskDefinition
from evo.training.configuring import configure
from evo.training.settings import BASELINE, Settings

_UP_OR_DOWN = {"activation": "relu", "actions": ("down", "up"), "threshold": 0.0}
_TREE = {"population": 32, "episodes": 8, "chains": 8}
_PYTHON = {"steps": 2_000_000, "hidden": (8,), "population": 32, "episodes": 3}
_COMPILED = {"steps": 500_000_000}
_BUILT_IN: dict[str, dict[str, Any]] = {
    "cartpole": {"episodes": 4},
    "dino": _UP_OR_DOWN
    | {"hidden": (6,), "chains": 4, "population": 190, "episodes": 1, "step": 0.1}
    | {"anneal": {"fall": 10}, "cmaes": {"population": 64, "episodes": 4}}
    | {"genetic": {"population": 96, "episodes": 2}}
    | {BASELINE: {"depth": 6, "chains": 32, "population": 31, "validation_episodes": 64}},
    "dino-chrome": _UP_OR_DOWN
    | {"hidden": (4,), "chains": 8, "population": 31, "episodes": 4, "step": 0.3},
    "battler": {"hidden": (6,), "episodes": 6, "step": 0.3, "anneal": {"step": 0.08, "fall": 5}}
    | {BASELINE: {"chains": 4, "episodes": 48, "population": 16}},
    "combat": {"hidden": (6,), "episodes": 32, "step": 0.3}
    | {"anneal": {"population": 16, "episodes": 64, "step": 0.15}}
    | {BASELINE: {"population": 16, "episodes": 128, "chains": 2}},
    "tanks": {"hidden": (), "anneal": {"population": 16, "episodes": 16, "step": 0.3}}
    | {BASELINE: {"depth": 4, "population": 16, "chains": 4}},
}
_DINO_WARM_UP: dict[str, Any] = {
    "until": 0.1,
    "inputs": ("paper_distance", "paper_height", "speed"),
    "hidden": (2,),
    "chains": 64,
}
_DINO_WARM_UP |= {"population": 30, "episodes": 2, "step": 0.5, "validation_episodes": 16}
_DINO_ES_WARM_UP = {"step": 1.0, "learning_rate": 3.0, "momentum": 0.3}


def configure_as_begun(
    definition: TaskDefinition, method: str, given: Mapping[str, Any], preset: str | None
) -> Settings:
    name, usual = definition.arena.id.name, definition.defaults
    if preset or not isinstance(definition.arena, CompiledArena | PythonArena):
        return configure(definition, method, given, preset)
    own = _BUILT_IN.get(name, _PYTHON if isinstance(definition.arena, PythonArena) else _COMPILED)
    own = {key: value for key, value in own.items() if key != "steps" or "target" not in usual}
    trees = _TREE | usual.get(BASELINE, {}) | own.get(BASELINE, {})
    definition = replace(definition, presets={"begun": {**usual, **own, BASELINE: trees}})
    settings = configure(definition, method, given, "begun")
    first: dict[str, Any]
    if name == "dino" and method != BASELINE:
        first = _DINO_WARM_UP | (_DINO_ES_WARM_UP if method == "es" else {})
    elif name == "battler" and method == "anneal":
        rivals = tuple(definition.players[player] for player in ("smart", "greedy"))
        first = {"until": 0.2, "hidden": (6,), "chains": 4, "sparring": rivals}
    else:
        return settings
    if steps := settings.budget.steps:
        first["until"] = min(first["until"] * usual["steps"] / steps, 0.5)
    widths = zip(first["hidden"], settings.stages[0].architecture.hidden, strict=False)
    first["hidden"] = tuple(map(min, widths))
    warm_up = configure(definition, method, {**given, **first}, "begun")
    return settings.replace(stages=(*warm_up.stages, *settings.stages))
