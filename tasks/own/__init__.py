"""Users' own tasks: functions, plain games, compiled games and Gymnasium environments."""

import inspect
import json
import math
import runpy
import sys
from collections.abc import Callable, Mapping
from dataclasses import fields, replace
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from evo.engine.rollout import CompiledArena
from evo.errors import InputError, look_up
from evo.fingerprint import fingerprint
from evo.function_task import Function, FunctionArena, FunctionTask
from evo.game import Game
from evo.listing import Listing
from evo.policies.policy import TaskId
from evo.python_game import DEFAULT_MAX_STEPS, PlainEnvironment, PythonArena, plain_interface
from evo.randomness import borrowed_globals
from evo.records import Record

OwnTask: TypeAlias = Function | Game | Callable[..., Any]
"""The last is a fitness function, or the class of a plain game or of a Gymnasium environment."""

COMPILED_GAME = {"steps": 500_000_000, "episodes": 8}
PYTHON_GAME = {
    "steps": 2_000_000,
    "hidden": (8,),
    "population": 32,
    "episodes": 3,
    "validation_episodes": 50,
    "test_episodes": 100,
}
_BREED = {"step": 0.3, "elite": 0.05, "tournament": 6}
_QUENCH = {"heat": 1e-4, "fall": 1e4, "moves": "mixed"}


class _FunctionOptions(Record):
    size: int | None = None
    bounds: tuple[float, float] | list[tuple[float, float]] | None = None
    choices: list[int] | None = None
    start: list[float] | None = None


def find(spec: str) -> OwnTask:
    """Run FILE.py or import MODULE, and return its NAME."""
    place, _, name = spec.rpartition(":")
    is_file = place.endswith(".py")
    folder = str(Path(place).resolve().parent if is_file else Path.cwd())
    sys.path += [folder] * (folder not in sys.path)
    if is_file and Path(place).is_file():
        # Its functions belong to no importable module, so they travel to workers by value.
        members = runpy.run_path(place, run_name="evo_user_task")
    elif not is_file and _is_importable(place):
        members = vars(import_module(place))
    else:
        raise InputError(f"There is no {'file' if is_file else 'module'} {place!r} for --task.")
    tasks = {key: value for key, value in members.items() if callable(value) or type(value) is Game}
    task: OwnTask = look_up(f"task in {place}:", name, tasks)
    return task


def _is_importable(module: str) -> bool:
    parts = module.split(".")
    parents = (".".join(parts[: depth + 1]) for depth in range(len(parts)))
    try:
        return all(part.isidentifier() for part in parts) and all(map(find_spec, parents))
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        return False


def listing(task: OwnTask, name: str | None, options: Mapping[str, Any]) -> Listing:
    """Without a `name`, the task is an object that was passed from Python."""
    described = task.fitness if isinstance(task, Function) else task
    name = name or f"python:{getattr(task, 'name', getattr(described, '__name__', 'task'))}"
    source = fingerprint(
        [getattr(task, f.name) for f in fields(task)] if isinstance(task, Function | Game) else task
    )
    plain = json.loads(json.dumps(dict(options), default=_as_data))
    identity = TaskId.checked({"name": name, "options": plain, "source": source}, "option")
    if isinstance(task, Game):
        Record.checked(options, "option")
        arena = CompiledArena(task, identity.replace(version=task.version))
        return Listing(arena=arena, defaults=COMPILED_GAME)
    if isinstance(task, type) and hasattr(task, "step"):
        return _python_game(task, identity, options)
    if not callable(task):
        raise InputError("A task is a name, a function, an evo.Game or a game's class.")
    space = _FunctionOptions.checked(plain, "option").model_dump(exclude_none=True)
    function = replace(task, **space) if isinstance(task, Function) else Function(task, **space)
    return _function(FunctionArena(function, identity))


def _python_game(kind: type, identity: TaskId, options: Mapping[str, Any]) -> Listing:
    try:
        inspect.signature(kind).bind(**options)
    except TypeError as error:
        raise InputError(f"{kind.__name__} {error}. Its arguments come from --set.") from None
    make = partial(kind, **options)
    with borrowed_globals():
        game = make()
    if hasattr(game, "observation_space"):
        from evo.tasks.own.gym import environment_listing

        return environment_listing(make, game, identity)
    max_steps = getattr(game, "max_steps", DEFAULT_MAX_STEPS)
    arena = PythonArena(partial(PlainEnvironment, make), plain_interface(game), identity, max_steps)
    return Listing(arena=arena, defaults=PYTHON_GAME)


def _function(arena: FunctionArena) -> Listing:
    function, size = arena.function, arena.parts["x"].size
    smallest = 4 + int(3 * math.log(size))  # Hansen's population for CMA-ES
    discrete, repeats = function.choices is not None, 100 if arena.noisy else 1
    defaults = {
        "steps": min(max(2000 * size, 10_000), 200_000),
        "family": "point",
        "episodes": 1,
        "validation_episodes": min(repeats, 20),
        "test_episodes": repeats,
        "population": 50,
        "genetic": {} if discrete else {"population": 5 * smallest // 2, **_BREED},
        "cmaes": {"population": smallest},
        "anneal": {"population": 4} if discrete else {"population": smallest, **_QUENCH},
        "es": {"population": 2 * smallest, "shrink": 1e4},
    }
    start = None
    if function.start is not None:
        start = arena.policy(arena.parts, np.ravel(function.start).tolist())
        if not FunctionTask(arena).contains(start.vector):
            raise InputError("The start lies outside the bounds or choices.")
    method = "genetic" if discrete else "cmaes"
    return Listing(
        arena=arena,
        defaults=defaults,
        method=method,
        noisy=arena.noisy,
        families={"point": FunctionTask},
        start=start,
    )


def _as_data(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic):
        raise InputError(
            f"An option is saved with the run, so it cannot be a {type(value).__name__}."
        )
    return value.tolist()
