"""The x that a function takes, and the space in which optimizers look for it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evo.errors import InputError
from evo.optimizers.spaces import Discrete, Reals
from evo.policies.parts import LARGEST_PARAMETER
from evo.support.arrays import Floats, Ints
from evo.support.user_code import shown

LARGEST_WHOLE = 2**53  # Candidates are floats.


class Box:
    """Real entries. Optimizers move freely, since the bounds are mirrors, and see no fixed entry.

    An entry with two bounds is [-1, 1] to them. Any other keeps its own units.
    """

    def __init__(self, bounds: Floats, size: int) -> None:
        low, high = np.broadcast_to(bounds, (size, 2)).T
        self._closed = np.isfinite(low) & np.isfinite(high)
        self.low, self.high = np.clip([low, high], -LARGEST_PARAMETER, LARGEST_PARAMETER)
        self._center = np.where(self._closed, (self.low + self.high) / 2, 0)
        self._unit = np.where(self._closed & (low < high), (self.high - self.low) / 2, 1)
        # A space needs an entry, even if it changes nothing.
        self.free = np.flatnonzero(low < high) if (low < high).any() else np.array([0])
        self.space = Reals(len(self.free), self._sample)
        if not self._closed.all():
            self.space = replace(self.space, widest_step=LARGEST_PARAMETER / 1e4)

    def contains(self, x: Floats) -> bool:
        return bool(((self.low <= x) & (x <= self.high)).all())

    def decoded(self, candidates: Floats) -> Floats:
        moved = np.zeros((*candidates.shape[:-1], len(self.low)))
        moved[..., self.free] = candidates
        folded = np.where(np.abs(moved) <= 1, moved, 1 - np.abs((moved + 1) % 4 - 2))
        mirrored = moved + 2 * (np.clip(moved, self.low, self.high) - moved)
        x = np.where(self._closed, self._center + self._unit * folded, mirrored)
        return np.asarray(np.clip(x, self.low, self.high))

    def encoded(self, x: Floats) -> Floats:
        return np.asarray(((x - self._center) / self._unit)[self.free])

    def argument(self, x: Floats) -> Floats:
        return x.astype(np.float64)

    def _sample(self, rng: np.random.Generator) -> Floats:
        closed = self._closed[self.free]
        start = np.clip(0, self.low, self.high)[self.free]
        start[closed] = rng.uniform(-1, 1, closed.sum())
        start[~closed] += rng.standard_normal((~closed).sum())
        return np.asarray(start)


class Choices:
    """Whole entries, which optimizers see as they are."""

    def __init__(self, counts: Sequence[int]) -> None:
        self.space = Discrete(counts)

    def contains(self, x: Floats) -> bool:
        return bool(((x >= 0) & (x < self.space.counts) & (x % 1 == 0)).all())

    def decoded(self, candidates: Floats) -> Floats:
        return candidates

    def encoded(self, x: Floats) -> Floats:
        return x

    def argument(self, x: Floats) -> Ints:
        return x.astype(np.int64)


def read_bounds(bounds: Any) -> Floats:
    """One (low, high), or a row of them for each entry, with infinity at an open end."""
    open_ends = np.array([-np.inf, np.inf])
    if bounds is None:
        return open_ends
    refusal = InputError(
        "Give bounds as (low, high) with low at most high, or a list of such. "
        f"None, or null in --set, leaves an end open (got {shown(bounds)})."
    )
    try:
        given = np.array(bounds, dtype=object)
        box = np.where(np.equal(given, np.array(None)), open_ends, given).astype(np.float64)
    except TypeError, ValueError:
        raise refusal from None
    if given.shape[-1:] != (2,) or box.ndim > 2 or not (box[..., 0] <= box[..., 1]).all():
        raise refusal
    if (box * [1, -1] > LARGEST_PARAMETER).any():
        raise InputError(f"The bounds leave no x within ±{LARGEST_PARAMETER:g}. Rescale x.")
    return np.where(np.abs(box) > LARGEST_PARAMETER, open_ends, box)


def read_choices(choices: Any) -> list[int]:
    counts = _vector(choices)
    if counts is None or not ((counts >= 1) & (counts <= LARGEST_WHOLE) & (counts % 1 == 0)).all():
        raise InputError(
            "Give choices as the number of values of each entry, such as [3, 2], and look your "
            f"own values up by x (got {shown(choices)})."
        )
    return [int(count) for count in counts]


def read_start(start: Any) -> Floats:
    x = _vector(np.ravel(np.array(start, dtype=object)))
    if x is None or (np.abs(x) > LARGEST_PARAMETER).any():
        raise InputError(f"Give start as a list of finite numbers (got {shown(start)}).")
    return x


def _vector(values: Any) -> Floats | None:
    try:
        vector = np.array(values, dtype=np.float64)
    except TypeError, ValueError:
        return None
    return vector if vector.ndim == 1 and np.isfinite(vector).all() else None
