"""What a fitness function's signature says, and whether its parameters' names fit it."""

from collections.abc import Callable, Collection, Mapping
from inspect import Parameter
from typing import Any

from evo.errors import InputError
from evo.support.signatures import signature_of

_BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
_VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def takes_seed(fitness: Callable[..., Any]) -> bool:
    return "seed" in (_parameters(fitness) or {})


def check_keywords(fitness: Callable[..., Any], names: Collection[str]) -> None:
    """Refuse a function that cannot be called with just these keywords and its seed."""
    if (parameters := _parameters(fitness)) is None:
        return
    keywords = [name for name, own in parameters.items() if own.kind in _BY_NAME and name != "seed"]
    takes_any = any(own.kind == Parameter.VAR_KEYWORD for own in parameters.values())
    for name, own in parameters.items():
        if own.kind == Parameter.POSITIONAL_ONLY and own.default is own.empty:
            raise InputError(
                f"The function takes {name!r} by position only, and a space gives keywords. "
                "Remove the / from its signature, or wrap it."
            )
    if not takes_any and (foreign := [name for name in names if name not in keywords]):
        raise InputError(
            f"The space has {_listed(foreign)}, but the function takes {_listed(keywords)}. "
            "Give the space and the function's parameters the same names."
        )
    needed = [
        name
        for name, own in parameters.items()
        if own.default is own.empty and own.kind not in _VARIADIC and name not in (*names, "seed")
    ]
    if needed:
        raise InputError(
            f"The function needs {_listed(needed)}, which the space lacks. "
            "Add each to the space, or give it a default."
        )


def _parameters(fitness: Callable[..., Any]) -> Mapping[str, Parameter] | None:
    try:
        return signature_of(fitness).parameters
    except ValueError:  # Built-in functions have no signature.
        return None


def _listed(names: Collection[str]) -> str:
    return ", ".join(map(repr, names)) or "no keywords"
