"""The command lines that ask for given settings."""

import json
from collections.abc import Mapping, Sequence
from os import PathLike, fspath

from evo.flags import OF_TRAINING
from evo.policies.policy import Policy
from evo.support.shell import saved_command
from evo.support.signatures import signature_of
from evo.training.settings import ANY_METHOD, Settings


def training_command(
    settings: Settings, given: Mapping[str, object], options: Mapping[str, object]
) -> str:
    verb = settings.method if settings.method in ("anneal", "baseline") else "evolve"
    is_named = verb == "evolve" and settings.method != ANY_METHOD
    named = {"task": settings.task.name, "method": settings.method if is_named else None}
    return command_line(verb, {**named, **given}, options)


def command_line(
    verb: str,
    settings: Mapping[str, object],
    options: Mapping[str, object],
    arguments: Sequence[str] = (),
) -> str:
    words = [verb, *arguments, *flag_words(verb, settings)]
    for name, value in options.items():
        words += ["--set", f"{name}={flag_text(value)}"]
    return saved_command(*words)


def flag_words(verb: str, settings: Mapping[str, object]) -> list[str]:
    words: list[str] = []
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
        elif verb in OF_TRAINING and not _is_flag(verb, name):
            words += ["--tune", f"{name}={flag_text(value)}"]
        elif isinstance(value, bool):
            words.append(flag if value else f"--no-{flag[2:]}")
        else:
            words += [flag, flag_text(value)]
    return words


def _is_flag(verb: str, name: str) -> bool:
    return name == "task" or any(name in signature_of(own).parameters for own in OF_TRAINING[verb])


def flag_text(value: object) -> str:
    if isinstance(value, Policy):
        return "POLICY"
    if isinstance(value, PathLike):
        return str(fspath(value))
    if callable(value):
        return f"<Python function {getattr(value, '__name__', '')}>"
    return json.dumps(value) if isinstance(value, list | tuple | dict | bool) else str(value)
