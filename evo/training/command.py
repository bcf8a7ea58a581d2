"""The command line that asks for given settings, for reports to quote."""

import json
import shlex
from collections.abc import Mapping, Sequence

from evo.policies.policy import Policy
from evo.training.settings import Settings

_OWN_FLAGS = {
    *("task", "method", "preset", "init", "seed", "epochs", "steps", "time", "target", "objective"),
    *("hidden", "activation", "population", "episodes", "chains", "step"),
    *("sampler", "trials", "space", "batch"),
}
_SWITCHES = {
    "bias": ("--bias", "--no-bias"),
    "paired": ("--paired", "--unpaired"),
    "lower_is_better": ("--lower-is-better",),
}
_FLAGS_OF = {
    "anneal": {"schedule", "t0", "rate", "alpha", "plateau"},
    "baseline": {"depth", "distill"},
    "compare": {"alpha", "column"},
}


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
    words = ["evo", verb, *arguments]
    for name, value in settings.items():
        if value is None:
            continue
        if name in _SWITCHES:
            words.append(_SWITCHES[name][not value])
        elif name == "hidden" and isinstance(value, list | tuple):
            words += ["--hidden", ",".join(map(str, value)) or "0"]
        elif name in _OWN_FLAGS or name in _FLAGS_OF.get(verb, ()):
            words += [f"--{name}", flag_text(value)]
        else:
            words += ["--tune", f"{name}={flag_text(value)}"]
    for name, value in options.items():
        words += ["--set", f"{name}={flag_text(value)}"]
    return shlex.join(words)


def flag_text(value: object) -> str:
    if isinstance(value, Policy):
        return "POLICY"
    if callable(value):
        return f"<Python function {getattr(value, '__name__', '')}>"
    return json.dumps(value) if isinstance(value, list | tuple | bool) else str(value)
