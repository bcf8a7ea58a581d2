"""The one error that means "the input is wrong", and helpers that word it."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one line that names the cause and the remedy."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest one suggested."""
    names = list(known)
    by_folded = {known_name.casefold(): known_name for known_name in names}
    nearest = get_close_matches(name.casefold(), by_folded, n=1)
    hint = f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
    shown = ", ".join(names[:12]) + (", ..." if len(names) > 12 else "")
    choices = f" Choose from: {shown}." if names else " There are none here."
    return InputError(f"Unknown {kind} {name!r}.{hint}{choices}")


def look_up[T](kind: str, name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise unknown(kind, name, known)
    return known[name]
