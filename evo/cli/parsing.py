"""From flags and their texts to the API's keywords."""

import inspect
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from evo.errors import InputError
from evo.flags import CODE_OPTIONS


def taking[F: Callable[..., None]](*groups: Callable[..., None]) -> Callable[[F], F]:
    """Give a command the flags of these groups, which it receives in its `**flags`."""

    def extend(command: F) -> F:
        functions: tuple[Callable[..., None], ...] = (command, *groups)
        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for function in functions
            for parameter in inspect.signature(function).parameters.values()
            if parameter.kind != parameter.VAR_KEYWORD
        ]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {entry.name: entry.annotation for entry in parameters}
        return command

    return extend


def keywords(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, as the API's keywords."""
    given = {name: value for name, value in flags.items() if value is not None}
    if "options" in flags:
        given["options"] = task_options(flags["options"], given.pop("units", None))
        given["options"] |= {own: given.pop(own) for own in CODE_OPTIONS if own in given}
    if "fixed" in given:
        given["fixed"] = pairs(given["fixed"])
    if "hidden" in given:
        given["hidden"] = _widths(given["hidden"])
    tuned = pairs(given.pop("tune", None))
    for name in tuned.keys() & {*flags, "task", "method", "callbacks"}:
        raise InputError(f"--tune does not set {name}; see --help for its own flag.")
    return given | tuned


def task_options(texts: Iterable[str] | None, units: Path | None) -> dict[str, Any]:
    return pairs(texts) | ({"units": str(units)} if units else {})


def pairs(texts: Iterable[str] | None) -> dict[str, Any]:
    """KEY=VALUE texts. A value is read as JSON if it is JSON, and otherwise stays text."""
    values = {}
    for text in texts or ():
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"Write {text!r} as KEY=VALUE.")
        try:
            parsed = json.loads(value)
        except ValueError, RecursionError:
            parsed = value
        values[key.strip().replace("-", "_")] = parsed
    return values


def _widths(text: str) -> tuple[int, ...]:
    try:
        widths = tuple(int(width) for width in text.split(","))
    except ValueError:
        raise InputError(f"Invalid --hidden {text!r}: write widths as in 16,16.") from None
    return () if widths == (0,) else widths
