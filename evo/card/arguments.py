"""How a kernel's arguments reach a card, taken apart as Numba passes them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evo.errors import InputError

type Array = NDArray[Any]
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


type Word = int | Transfer
"""The bits of a number, or the array whose address is to be passed."""
type Pieces = tuple[list[Slot], list[Word]]


def unmarked(value: Any) -> Any:
    """Of the type that the kernel gets."""
    if isinstance(value, Rows):
        return np.zeros((1, 1), np.float32)
    if isinstance(value, Marked):
        return value.value
    if isinstance(value, tuple):
        return getattr(value, "_make", tuple)(map(unmarked, value))
    return value


def taken_apart(value: Any) -> tuple[tuple[Slot, ...], list[Word]]:
    """The slots in order, and the words that a launch passes for those not compiled in."""
    slots: list[Slot] = []
    words: list[Word] = []
    for leaf, mark in _leaves(value, Marked):
        if isinstance(leaf, np.ndarray):
            own_slots, own_words = _array(leaf, mark)
        elif isinstance(leaf, int | float | np.integer | np.floating | np.bool_):
            bits = int.from_bytes(np.array(leaf).tobytes(), "little")
            own_slots, own_words = _numbers(((bits, mark is Fixed),))
        else:
            raise InputError(
                f"A card takes tables of arrays and numbers, and no {type(leaf).__name__}. "
                "Use --device cpu."
            )
        slots += own_slots
        words += own_words
    return tuple(slots), words


def _leaves(value: Any, mark: type[Marked]) -> Iterator[tuple[Any, type[Marked]]]:
    if isinstance(value, Marked):
        yield from _leaves(value.value, type(value))
    elif isinstance(value, tuple):
        for item in value:
            yield from _leaves(item, mark)
    else:
        yield value, mark


def _numbers(numbers: Sequence[tuple[int, bool]]) -> Pieces:
    """Each is given as its bits, and whether it is compiled in."""
    slots = [Slot("fixed number", bits) if fixed else Slot("number") for bits, fixed in numbers]
    return slots, [bits for bits, fixed in numbers if not fixed]


def _array(array: Array, mark: type[Marked]) -> Pieces:
    dtype, shape, strides, is_rows = array.dtype, array.shape, array.strides, issubclass(mark, Rows)
    if is_rows:
        dtype, width = np.dtype(np.float32), -(-shape[1] // WIDEST_LOAD) * WIDEST_LOAD
        shape, strides = (shape[0], width), (width * dtype.itemsize, dtype.itemsize)
    is_fixed, data = mark in (Fixed, Own), list[Word]()
    if mark is Fixed:
        slot = Slot("fixed array", array.tobytes())
    elif mark is Own:
        slot = Slot("own array", array.nbytes)
    else:
        slot = Slot("held address" if mark is Held else "address")
        is_by_columns = np.isfortran(array) and not is_rows
        data = [Transfer(array, dtype, shape, "F" if is_by_columns else "C", mark is Output)]
    before, after = _around_data(array.size, dtype.itemsize, shape, strides, is_fixed, is_rows)
    return [*before[0], slot, *after[0]], [*before[1], *data, *after[1]]


@lru_cache(maxsize=1024)  # They seldom change, and a launch may last only a millisecond.
def _around_data(
    size: int,
    itemsize: int,
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    is_fixed: bool,
    is_rows: bool,
) -> tuple[Pieces, Pieces]:
    no_owner = (0, True), (0, True)
    lengths = [(length, is_fixed or (is_rows and axis > 0)) for axis, length in enumerate(shape)]
    return (
        _numbers([*no_owner, (size, is_fixed), (itemsize, True)]),
        _numbers(lengths + [(stride, is_fixed or is_rows) for stride in strides]),
    )
