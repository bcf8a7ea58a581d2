"""Describe and check tasks."""

from typing import Any

from evo import tasks
from evo.api.players import TaskOptions
from evo.checking import Check, check_task


def describe_tasks(name: str | None = None) -> list[dict[str, Any]]:
    """What each task offers; or only the one that is named."""
    return [_describe(task) for task in ([name] if name else tasks.BUILT_IN)]


def _describe(name: str) -> dict[str, Any]:
    listing = tasks.load(name)
    module = tasks.module_of(name) if name in tasks.BUILT_IN else None
    options = module.Options.model_fields if module else {}
    return {
        "name": name,
        "summary": ((module and module.__doc__) or "").partition("\n")[0],
        "observations": list(listing.arena.interface.observations),
        "actions": list(listing.arena.interface.actions),
        "options": {key: field.description for key, field in options.items()},
        "presets": list(listing.presets),
        "players": list(listing.players),
    }


def check(task: tasks.TaskSpec, options: TaskOptions | None = None) -> list[Check]:
    """Test a task against the interface. A failed check has a `fault` that explains it."""
    return check_task(tasks.load(task, options))
