"""The edge of a user's own code: what it may return, and how it fails."""

import atexit
import gc
import linecache
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from numbers import Real
from reprlib import repr as short_repr
from typing import Any, NoReturn

import numpy as np

from evo.errors import InputError

_COMMON_NUMBERS = (float, int, np.floating, np.integer, np.bool_)


class TaskExitError(RuntimeError):
    """A task called `sys.exit`, whose status would otherwise pass for evo's own."""


def blame(error: BaseException, task: str, seed: int | None = None) -> NoReturn:
    """Raise what a task has raised, with the name and the seed that bring it back."""
    where = f"the task {task}" + (f" on seed {seed}" if seed is not None else "")
    if isinstance(error, SystemExit):
        raise TaskExitError(f"sys.exit({error.code!r}) was called by {where}.") from error
    if isinstance(error, InputError):
        raise InputError(f"In {where}: {error}") from None
    error.add_note(f"Raised by {where}.")
    raise error


@contextmanager
def exit_as_failure(task: str) -> Iterator[None]:
    """Around the import or the construction of a task."""
    _collect_at_exit()
    try:
        yield
    except SystemExit as error:
        blame(error, task)


@cache
def _collect_at_exit() -> None:
    """The command line freezes its objects, and a user's open files would then never be flushed."""
    atexit.register(gc.unfreeze)


def as_number(value: Any, what: str) -> float:
    """A real number, which may come as the only entry of an array, a list or a tuple."""
    if isinstance(value, _COMMON_NUMBERS):
        return float(value)
    if isinstance(value, list | tuple) and len(value) == 1:
        return as_number(value[0], what)
    if isinstance(value, Real | Decimal):
        return float(value)
    if value is np.ma.masked:  # Its item is 0.
        return np.nan
    if hasattr(value, "item") and all(length == 1 for length in getattr(value, "shape", ())):
        return as_number(value.item(), what)
    if hasattr(value, "__float__") and not hasattr(value, "__len__"):
        return float(value)
    raise InputError(f"The {what} is {shown(value)}. Return one real number.")


def quoted_line(file: str, line: int) -> str:
    linecache.checkcache(file)
    source = linecache.getline(file, line).strip()
    return f"{file}, line {line}" + (f": `{source}`." if source else ".")


def shown(value: object) -> str:
    """Short, and on one line."""
    return " ".join(short_repr(value).split())
