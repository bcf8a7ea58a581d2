"""The command line that asks for given settings, for reports to quote."""

import json
import shlex
from collections.abc import Mapping

from evo.training.settings import Settings

_OWN_FLAGS = {
    *("task", "method", "preset", "init", "seed", "epochs", "steps", "time", "target", "objective"),
    *("hidden", "activation", "population", "episodes", "chains", "step"),
    *("sampler", "trials", "space", "batch"),
}
_ANNEAL_FLAGS = {"schedule", "t0", "rate", "alpha", "plateau"}


def training_command(
    settings: Settings, given: Mapping[str, object], options: Mapping[str, object]
) -> str:
    verb = "anneal" if settings.method == "anneal" else "evolve"
    named = {"task": settings.task.name, "method": None if verb == "anneal" else settings.method}
    return command_line(verb, {**named, **given}, options)


def command_line(verb: str, settings: Mapping[str, object], options: Mapping[str, object]) -> str:
    words = ["evo", verb]
    for name, value in settings.items():
        if value is None:
            continue
        if name == "bias":
            words.append("--bias" if value else "--no-bias")
        elif name == "hidden" and isinstance(value, list | tuple):
            words += ["--hidden", ",".join(map(str, value)) or "0"]
        elif name in _OWN_FLAGS or (verb == "anneal" and name in _ANNEAL_FLAGS):
            words += [f"--{name}", flag_text(value)]
        else:
            words += ["--tune", f"{name}={flag_text(value)}"]
    for name, value in options.items():
        words += ["--set", f"{name}={flag_text(value)}"]
    return shlex.join(words)


def flag_text(value: object) -> str:
    if callable(value):
        return f"<Python function {getattr(value, '__name__', '')}>"
    return json.dumps(value) if isinstance(value, list | tuple | bool) else str(value)
