"""The optional libraries."""

from collections.abc import Iterator
from contextlib import contextmanager

from evo.errors import InputError
from evo.support.shell import python_command


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    """Around the import of an optional library."""
    try:
        yield
    except ModuleNotFoundError as error:
        install = python_command("pip", "install", *_requirements_of(extra))
        raise InputError(
            f"This needs {error.name}, of the extra [{extra}]. Run: {install}"
        ) from None


def _requirements_of(extra: str) -> list[str]:
    """Installing these works from any folder, and leaves evo itself as it was installed."""
    from importlib.metadata import requires  # It is slow to import.

    entries = (entry.partition(";") for entry in requires("evo-toolkit") or ())
    return [name.strip() for name, _, marker in entries if f"extra == '{extra}'" in marker]
