"""How a kernel's arguments reach a card, taken apart as Numba passes them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError

Array: TypeAlias = NDArray[Any]
WIDEST_LOAD = 4  # float32 values


@dataclass(frozen=True)
class Marked:
    value: Any


class Fixed(Marked):
    """Compiled in, so that the loops over it unroll. Another value compiles anew."""


class Own(Marked):
    """Each thread gets zeros in the shape of these arrays, for itself."""


class Output(Marked):
    """The card fills these arrays, from zeros."""


class Rows(Marked):
    """A matrix that is read as float32, with the length of its rows compiled in."""


class Held(Rows):
    """Rows that are short enough for a thread to hold one in its registers."""


class Slot(NamedTuple):
    """One parameter of the compiled function."""

    kind: Literal["number", "address", "held address", "fixed number", "fixed array", "own array"]
    content: int | bytes = 0
    """The bits of a fixed number, the bytes of a fixed array or the size of a thread's own."""


class Transfer(NamedTuple):
    array: Array
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    """On the card."""
    order: Literal["C", "F"] = "C"
    is_output: bool = False


Word: TypeAlias = int | Transfer
"""The bits of a number, or the array whose address is to be passed."""


def unmarked(value: Any) -> Any:
    """Of the type that the kernel gets."""
    if isinstance(value, Rows):
        return np.zeros((1, 1), np.float32)
    if isinstance(value, Marked):
        return value.value
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(unmarked, value))
    return value


def taken_apart(value: Any, mark: type[Marked] = Marked) -> Iterator[tuple[Slot, Word | None]]:
    """The slots in order, each with the word that a launch passes, if it is not compiled in."""
    if isinstance(value, Marked):
        yield from taken_apart(value.value, type(value))
    elif isinstance(value, tuple):
        for item in value:
            yield from taken_apart(item, mark)
    elif isinstance(value, np.ndarray):
        yield from _array(value, mark)
    elif isinstance(value, int | float | np.integer | np.floating | np.bool_):
        yield _number(int.from_bytes(np.array(value).tobytes(), "little"), mark is Fixed)
    else:
        raise InputError(
            f"A card takes tables of arrays and numbers, and no {type(value).__name__}. "
            "Use --device cpu."
        )


def _number(bits: int, is_fixed: bool) -> tuple[Slot, Word | None]:
    return (Slot("fixed number", bits), None) if is_fixed else (Slot("number"), bits)


def _array(array: Array, mark: type[Marked]) -> Iterator[tuple[Slot, Word | None]]:
    dtype, shape, strides, is_rows = array.dtype, array.shape, array.strides, issubclass(mark, Rows)
    if is_rows:
        dtype, width = np.dtype(np.float32), -(-shape[1] // WIDEST_LOAD) * WIDEST_LOAD
        shape, strides = (shape[0], width), (width * dtype.itemsize, dtype.itemsize)
    is_fixed = mark in (Fixed, Own)
    yield from (_number(0, True), _number(0, True))  # No Python object owns it.
    yield from (_number(array.size, is_fixed), _number(dtype.itemsize, True))
    if mark is Fixed:
        yield Slot("fixed array", array.tobytes()), None
    elif mark is Own:
        yield Slot("own array", array.nbytes), None
    else:
        slot = Slot("held address" if mark is Held else "address")
        is_by_columns = np.isfortran(array) and not is_rows
        yield slot, Transfer(array, dtype, shape, "F" if is_by_columns else "C", mark is Output)
    for axis, length in enumerate(shape):
        yield _number(length, is_fixed or (is_rows and axis > 0))
    for stride in strides:
        yield _number(stride, is_fixed or is_rows)
