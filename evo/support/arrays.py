"""Names for the array types that cross module boundaries."""

from math import prod

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Floats32 = NDArray[np.float32]
type Ints = NDArray[np.int64]
type Flags = NDArray[np.bool_]

_CACHE_LINE = 16  # float32 values


def aligned(shape: int | tuple[int, ...]) -> Floats32:
    """Zeros on cache lines of their own: a load across two costs double, and sharing one more."""
    size = shape if isinstance(shape, int) else prod(shape)
    memory = np.zeros(size + 2 * _CACHE_LINE, np.float32)
    start = -memory.ctypes.data // 4 % _CACHE_LINE
    return memory[start : start + size].reshape(shape)
