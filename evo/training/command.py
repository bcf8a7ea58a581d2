"""The command lines that ask for given settings, or go on with a folder."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

from evo.policies.policy import Policy
from evo.shell import evo_command, saved_command
from evo.training.settings import Settings

# Training has more settings than flags, and takes the others by --tune.
_TRAINING_FLAGS = {
    *("task", "method", "preset", "init", "seed", "epochs", "steps", "time", "target", "objective"),
    *("activation", "population", "episodes", "chains", "step", "noise"),
}
_FLAGS_OF = {
    "anneal": {"schedule", "t0", "rate", "alpha", "plateau"},
    "evolve": set(),
    "baseline": {"depth", "distill"},
    "search": {"sampler", "trials", "space", "batch"},
}
_OPPOSITES = {"bias": "--no-bias", "paired": "--unpaired", "profiler": "--no-profiler"}


def runs_code(task: str) -> bool:
    return ":" in task.removeprefix("gym:")  # Gymnasium too imports what precedes a colon.


def task_flags(task: str) -> list[str]:
    """Saved files never run code by themselves, so a command on them names a user's task again."""
    return ["--task", task] if runs_code(task) and not task.startswith("python:") else []


def resume_command(folder: Path, task: str = "") -> str:
    if task.startswith("python:"):  # No command line can name an object.
        function = "resume_search" if (folder / "search.json").exists() else "resume"
        return f"evo.{function}({str(folder)!r}, task=...)"
    return evo_command("resume", folder, *task_flags(task))


def training_command(
    settings: Settings, given: Mapping[str, object], options: Mapping[str, object]
) -> str:
    verb = settings.method if settings.method in ("anneal", "baseline") else "evolve"
    named = {"task": settings.task.name, "method": settings.method if verb == "evolve" else None}
    return command_line(verb, {**named, **given}, options)


def command_line(
    verb: str,
    settings: Mapping[str, object],
    options: Mapping[str, object],
    arguments: Sequence[str] = (),
) -> str:
    words = [verb, *arguments]
    for name, value in settings.items():
        if value is None:
            continue
        flag = "--" + name.replace("_", "-")
        if name == "hidden" and isinstance(value, list | tuple):
            words += [flag, ",".join(map(str, value)) or "0"]
        elif name == "opponent":
            rivals = value if isinstance(value, list | tuple) else [value]
            words += [word for rival in rivals for word in (flag, flag_text(rival))]
        elif name == "fixed" and isinstance(value, Mapping):
            words += [word for key in value for word in ("--fix", f"{key}={flag_text(value[key])}")]
        elif verb in _FLAGS_OF and name not in {*_TRAINING_FLAGS, *_FLAGS_OF[verb], *_OPPOSITES}:
            words += ["--tune", f"{name}={flag_text(value)}"]
        elif isinstance(value, bool):
            words += filter(None, [flag if value else _OPPOSITES.get(name)])
        else:
            words += [flag, flag_text(value)]
    for name, value in options.items():
        words += ["--set", f"{name}={flag_text(value)}"]
    return saved_command(*words)


def flag_text(value: object) -> str:
    if isinstance(value, Policy):
        return "POLICY"
    if isinstance(value, PathLike):
        return str(fspath(value))
    if callable(value):
        return f"<Python function {getattr(value, '__name__', '')}>"
    return json.dumps(value) if isinstance(value, list | tuple | dict | bool) else str(value)
