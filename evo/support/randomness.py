"""Helpers for random numbers, and fences around code that draws from the global generators."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from threading import RLock
from types import FunctionType
from typing import Any

import numpy as np

from evo.support.arrays import Floats, Ints

_GLOBALS_IN_USE = RLock()
_TWIN = np.random.RandomState(0)  # Making one takes twenty times as long as seeding it.


@contextmanager
def borrowed_globals() -> Iterator[None]:
    """Take turns at the generators of `random` and `numpy.random`, and put them back after."""
    with _GLOBALS_IN_USE:
        states = _global_states()
        try:
            yield
        finally:
            _set_global_states(*states)


class PrivateGlobals:
    """The global generators as one borrower has left them, from seed 0 on."""

    def __init__(self) -> None:
        with borrowed_globals():
            seed_globals(0)
            self._states = _global_states()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with borrowed_globals():
            _set_global_states(*self._states)
            yield
            self._states = _global_states()


def _global_states() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()  # noqa: NPY002


def _set_global_states(python_state: Any, numpy_state: Any) -> None:
    random.setstate(python_state)
    np.random.set_state(numpy_state)  # noqa: NPY002


def with_globals[T](function: Callable[..., T], **names: object) -> Callable[..., T]:
    """A copy of a library's function, to which these global names mean something else."""
    namespace = function.__globals__ | names
    return FunctionType(function.__code__, namespace, None, function.__defaults__)


class ArrayDraws:
    """Stands in for the module `random`. Each draw is an array of `shape`."""

    def __init__(self, rng: np.random.Generator, shape: tuple[int, ...] = ()) -> None:
        self.rng, self.shape = rng, shape

    def random(self) -> Floats:
        return self.rng.random(self.shape)

    def choice(self, options: Ints) -> Ints:
        return options[(self.random() * len(options)).astype(np.intp)]

    def gauss(self, mu: float, sigma: Floats) -> Floats:
        """One for each entry of `sigma`."""
        return mu + sigma * self.rng.standard_normal(sigma.shape)


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


class DrawWatch:
    """Seeds the global generators, and notices when somebody else draws from them.

    For use within `borrowed_globals`.
    """

    def __init__(self, seed: int) -> None:
        self.seed = seed
        _TWIN.seed(seed)
        self._twins = random.Random(seed), _TWIN
        self.reseed()

    def reseed(self) -> None:
        seed_globals(self.seed)

    def saw_a_draw(self) -> bool:
        draws = random.random(), np.random.random()  # noqa: NPY002
        return draws != (self._twins[0].random(), self._twins[1].random())


def pick[T](options: Sequence[T], rng: np.random.Generator) -> T:
    """`rng.choice` takes ten times as long."""
    return options[int(rng.random() * len(options))]
