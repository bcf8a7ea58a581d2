"""The command line that asks for given settings, for reports to quote."""

import json
import shlex
from collections.abc import Mapping

_OWN_FLAGS = {
    *("task", "method", "preset", "init", "seed", "epochs", "steps", "time", "target", "objective"),
    *("hidden", "activation", "population", "episodes", "chains", "step"),
    *("schedule", "t0", "rate", "alpha", "plateau"),
}


def command_line(verb: str, settings: Mapping[str, object], options: Mapping[str, object]) -> str:
    words = ["evo", verb]
    for name, value in settings.items():
        if value is None:
            continue
        if name == "bias":
            words.append("--bias" if value else "--no-bias")
        elif name == "hidden" and isinstance(value, list | tuple):
            words += ["--hidden", ",".join(map(str, value)) or "0"]
        elif name in _OWN_FLAGS:
            words += [f"--{name}", _text(value)]
        else:
            words += ["--tune", f"{name}={_text(value)}"]
    for name, value in options.items():
        words += ["--set", f"{name}={_text(value)}"]
    return shlex.join(words)


def _text(value: object) -> str:
    if callable(value):
        return f"<Python function {getattr(value, '__name__', '')}>"
    return json.dumps(value) if isinstance(value, list | tuple | bool) else str(value)
