"""Helpers for random numbers, and a fence around code that draws from the global generators."""

import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

T = TypeVar("T")


@contextmanager
def borrowed_globals() -> Iterator[None]:
    """Put the generators of `random` and `numpy.random` back as they were."""
    python_state, numpy_state = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)  # noqa: NPY002


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


def global_draws() -> tuple[float, float]:
    return random.random(), np.random.random()  # noqa: NPY002


def pick(options: Sequence[T], rng: np.random.Generator) -> T:
    """`rng.choice` takes ten times as long."""
    return options[int(rng.random() * len(options))]
