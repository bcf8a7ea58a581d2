"""Search spaces."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from evo.arrays import Floats


@dataclass(frozen=True)
class Reals:
    """Real vectors. `sample` draws a random start."""

    size: int
    sample: Callable[[np.random.Generator], Floats]


Space: TypeAlias = Reals
