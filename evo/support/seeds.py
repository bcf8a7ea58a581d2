"""Episode seeds. Each purpose has its own quarter of the 32-bit range, so they never meet."""

from enum import IntEnum

import numpy as np

from evo.errors import InputError
from evo.support.arrays import Ints

SPAN = 1 << 30
MAX_SEED = 2**63 - 1
_STRIDE = 663_608_943  # SPAN / golden ratio, which spreads successive runs evenly


class Purpose(IntEnum):
    EVALUATION = 0
    TEST = 1
    VALIDATION = 2
    TRAINING = 3


def episode_seeds(purpose: Purpose, seed: int, count: int, skip: int = 0) -> Ints:
    """`count` consecutive seeds from the sequence that `seed` names."""
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"Invalid seed: must be from 0 to {MAX_SEED} (got {seed}).")
    first = (seed * _STRIDE + skip) % SPAN
    return purpose * SPAN + (first + np.arange(count, dtype=np.int64)) % SPAN
