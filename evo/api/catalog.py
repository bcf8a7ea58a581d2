"""Describe the built-in tasks."""

from typing import Any

from evo import tasks


def describe_tasks(name: str | None = None) -> list[dict[str, Any]]:
    """What each task offers; or only the one that is named."""
    return [_describe(task) for task in ([name] if name else tasks.BUILT_IN)]


def _describe(name: str) -> dict[str, Any]:
    module, listing = tasks.module_of(name), tasks.load(name)
    return {
        "name": name,
        "summary": (module.__doc__ or "").partition("\n")[0],
        "observations": list(listing.arena.observations),
        "actions": list(listing.arena.actions),
        "options": {key: field.description for key, field in module.Options.model_fields.items()},
        "presets": list(listing.presets),
        "players": list(listing.players),
    }
