"""From a task's name to its definition.

A built-in task is a module with `Options` and `define(name, options)`. It may register `EXPORTS`,
`SETUPS` and `STUDIES` by name, and keep study files in a folder `studies`.
"""

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from evo.errors import InputError, look_up
from evo.flags import CODE_OPTIONS
from evo.policies.policy import TaskId
from evo.problems.definition import TaskDefinition
from evo.support.folders import again_with, runs_code
from evo.tasks import own
from evo.tasks.locations import located

type TaskSpec = str | own.OwnTask
"""A built-in name, `gym:ID`, `FILE.py:NAME`, `MODULE:NAME`, or the task itself."""

BUILT_IN = {
    "dino": "dino",
    "dino-chrome": "dino.chrome",
    "cartpole": "cartpole",
    "lineup": "battler.lineups.task",
    "battler": "battler.game",
    "battler-buy": "battler.choices",
    "battler-sell": "battler.choices",
    "battler-swap": "battler.choices",
    "combat": "combat",
    "tanks": "tanks",
}
GYMNASIUM_VIEWS = ("dino", "dino-chrome", "cartpole", "combat", "tanks")
WITH_PLAYERS = ("dino", "battler", "combat", "tanks")


def module_of(name: str) -> ModuleType:
    if name.endswith(".py"):
        raise InputError(f"Name the task within the file: {name}:NAME")
    return import_module(f"evo.tasks.{look_up('task', name, BUILT_IN)}")


def registered(kind: str) -> dict[str, Any]:
    """What all built-in tasks register as `kind`. This imports them, so look elsewhere first."""
    return {
        name: own for task in BUILT_IN for name, own in getattr(module_of(task), kind, {}).items()
    }


def study_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(Path(__file__).parent.rglob("studies/*.toml"))}


def load(task: TaskSpec, options: Mapping[str, Any] | None = None) -> TaskDefinition:
    options = options or {}
    if not isinstance(task, str) or ":" in task:
        return replace(_load_own(task, options), is_editable=True)
    module = module_of(task)
    definition: TaskDefinition = module.define(
        task, module.Options.checked(options, f"{task} option")
    )
    return definition


def _load_own(task: TaskSpec, options: Mapping[str, Any]) -> TaskDefinition:
    if not isinstance(task, str):
        return own.define(task, None, options)
    if task.startswith("gym:"):
        from evo.tasks.own import gym

        return gym.define(task, options)
    return own.define(own.find(task), task, options)


def load_saved(task: TaskSpec, options: Mapping[str, Any], saved: Path) -> TaskDefinition:
    """`load` for options that were read from `saved`, perhaps in another working folder."""
    _refuse_to_run(options if task in BUILT_IN else {})
    if task not in BUILT_IN or (found := located(options, saved)) == options:
        return load(task, options)
    definition = load(task, found)
    identity = definition.arena.id
    typed = {name: value for name, value in options.items() if value != found[name]}
    definition.arena.id = identity.replace(options=identity.options | typed)
    return definition


def _refuse_to_run(saved: Mapping[str, Any]) -> None:
    for name in saved.keys() & CODE_OPTIONS:
        raise InputError(again_with(name, str(saved[name])))


def reload(
    stored: TaskId, task: TaskSpec | None, saved: Path, options: Mapping[str, Any] | None = None
) -> TaskDefinition:
    """The task that the file `saved` names, or `task` instead. No file chooses code to run."""
    if task is None:
        if runs_code(stored.name):
            again = "task=..." if stored.name.startswith("python:") else f"--task {stored.name}"
            raise InputError(
                f"This was trained on {stored.name}, and saved files never run code by themselves. "
                f"If you trust it, add {again}"
            )
        task = stored.name
    is_own = runs_code(stored.name) and task not in BUILT_IN and not str(task).startswith("gym:")
    inherited = stored.options if is_own or task == stored.name else {}
    if options:  # These were typed here and now.
        if task in BUILT_IN and options.keys() & CODE_OPTIONS:
            inherited = {key: own for key, own in inherited.items() if key not in CODE_OPTIONS}
        _refuse_to_run(inherited if task in BUILT_IN else {})
        return load(
            task, {**(located(inherited, saved) if task in BUILT_IN else inherited), **options}
        )
    return load_saved(task, inherited, saved)
