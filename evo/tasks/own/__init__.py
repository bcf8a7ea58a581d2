"""Users' own tasks: functions, plain games, compiled games and Gymnasium environments."""

import json
import runpy
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from evo.arenas.functions import Function
from evo.errors import InputError, look_up
from evo.game import Game
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.support.fingerprint import fingerprint
from evo.support.records import Record
from evo.support.user_code import exit_as_failure
from evo.tasks.own.classes import class_definition
from evo.tasks.own.functions import function_definition, with_space_read
from evo.tasks.own.games import game_definition
from evo.tasks.own.replays.plain import drawing_methods

type OwnTask = Function | Game | Callable[..., Any]
"""The last is a fitness function, or the class of a plain game or of a Gymnasium environment."""


_HELPERS: dict[str, dict[str, int | None]] = {}
"""For each folder of a task's file, its imported modules and when they were last edited."""


@exit_as_failure("that is being imported")
def find(spec: str, what: str = "task") -> OwnTask:
    """Run FILE.py or import MODULE, and return its NAME."""
    place, _, name = spec.rpartition(":")
    is_file = place.endswith(".py")
    folder = str(Path(place).resolve().parent if is_file else Path.cwd())
    sys.path += [folder] * (folder not in sys.path)
    if is_file and Path(place).is_file():
        # Its functions belong to no importable module, so they travel to workers by value.
        with _fresh_helpers(folder):
            members = runpy.run_path(place, run_name="evo_user_task")
    elif not is_file and _is_importable(place):
        members = vars(import_module(place))
    else:
        raise InputError(f"There is no {'file' if is_file else 'module'} {place!r} for --{what}.")
    tasks = {key: value for key, value in members.items() if callable(value) or type(value) is Game}
    task: OwnTask = look_up(f"{what} in {place}:", name, tasks)
    return task


@contextmanager
def _fresh_helpers(folder: str) -> Iterator[None]:
    """A task's file is run anew each time, so the modules beside it are too, once one is edited."""
    helpers = _HELPERS.setdefault(folder, {})
    if any(_edited_at(sys.modules.get(name)) != time for name, time in helpers.items()):
        for name in helpers:
            sys.modules.pop(name, None)
    before = set(sys.modules)
    yield
    for name in (sys.modules.keys() - before) | helpers.keys():
        module = sys.modules.get(name)
        own_place = str(Path(folder, name.partition(".")[0]))
        if (getattr(module, "__file__", None) or "").startswith(own_place):
            helpers[name] = _edited_at(module)


def _edited_at(module: Any) -> int | None:
    file = Path(getattr(module, "__file__", None) or "")
    return file.stat().st_mtime_ns if file.is_file() else None


def _is_importable(module: str) -> bool:
    parts = module.split(".")
    parents = (".".join(parts[: depth + 1]) for depth in range(len(parts)))
    try:
        return all(part.isidentifier() for part in parts) and all(map(find_spec, parents))
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        return False


def define(task: OwnTask, name: str | None, options: Mapping[str, Any]) -> TaskDefinition:
    """Without a `name`, the task is an object that was passed from Python."""
    described = task.fitness if isinstance(task, Function) else task
    name = name or f"python:{getattr(task, 'name', getattr(described, '__name__', 'task'))}"
    if not isinstance(task, Game | type):
        options = with_space_read(options)
    source = fingerprint(*_what_counts(task), ignored_methods=drawing_methods(task))
    plain = json.loads(json.dumps(dict(options), default=_as_data))
    identity = TaskId.checked({"name": name, "options": plain, "source": source}, "option")
    if isinstance(task, Game):
        Record.checked(options, "option")
        return game_definition(task, identity)
    if isinstance(task, type) and hasattr(task, "step"):
        return class_definition(task, identity, options)
    if not callable(task):
        raise InputError("A task is a name, a function, an evo.Game or a game's class.")
    return function_definition(task, identity)


def _what_counts(task: OwnTask) -> list[object]:
    """Without the defaults, so that a field that evo gains changes no task's fingerprint."""
    if not isinstance(task, Function | Game):
        return [task]
    given = [own.name for own in fields(task) if getattr(task, own.name) is not own.default]
    playing = [name for name in given if name not in ("draw", "meanings")]
    return [part for name in playing for part in (name, getattr(task, name))]


def _as_data(value: object) -> object:
    if not isinstance(value, np.ndarray | np.generic):
        raise InputError(
            f"An option is saved with the run, so it cannot be a {type(value).__name__}."
        )
    return value.tolist()
