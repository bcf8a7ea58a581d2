"""Describe, check and set up tasks."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from evo import tasks
from evo.api.players import TaskOptions
from evo.errors import InputError, look_up
from evo.training.checking import Check, check_task


def describe_tasks(
    name: str | None = None, options: TaskOptions | None = None
) -> list[dict[str, Any]]:
    """The built-in tasks in brief, or all that the named one offers under those `options`."""
    if name:
        return [_describe(name, options)]
    if options:
        raise InputError("Name the task that these options are for.")
    return [{"name": task, "summary": _summary(task)} for task in tasks.BUILT_IN]


def _summary(name: str) -> str:
    return (
        (tasks.module_of(name).__doc__ or "").partition("\n")[0] if name in tasks.BUILT_IN else ""
    )


def _describe(name: str, given: TaskOptions | None) -> dict[str, Any]:
    definition = tasks.load(name, given)
    arena, meanings = definition.arena, definition.arena.meanings
    keys = dict.fromkeys(map(arena.meaning_key, arena.interface.observations))
    module = tasks.module_of(name) if name in tasks.BUILT_IN else None
    options = module.Options.model_fields if module else {}
    return {
        "name": name,
        "summary": _summary(name),
        "observations": list(arena.interface.observations),
        "meanings": {key: meanings[key] for key in keys if key},
        "decisions": {key: list(own.observations) for key, own in arena.decisions.items()},
        "actions": list(arena.interface.actions),
        "options": {key: field.description for key, field in options.items()},
        "presets": list(definition.presets),
        "players": list(definition.players),
    }


def check(task: tasks.TaskSpec, options: TaskOptions | None = None) -> list[Check]:
    """Test a task against the interface. A failed check has a `fault` that explains it."""
    return check_task(tasks.load(task, options))


def setup(what: str) -> Path:
    """Install a real game into the user's cache, and return its folder."""
    folder: Path = resolve_name(look_up("real game", what, tasks.registered("SETUPS")))()
    return folder
