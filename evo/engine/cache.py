"""Compile a kernel once for each state of the source that it is made from.

Numba's own cache watches only the kernel's file, and would run an edited game's old rules.
"""

import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeAlias, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache

from evo.fingerprint import fingerprint, reached
from evo.game import COMPILED, compiled

Kernel: TypeAlias = Any
"""A Numba dispatcher."""

T = TypeVar("T")
logger = logging.getLogger(__name__)


def kernel(function: Callable[..., Any]) -> Kernel:
    """Compile `function` on its first call, without the GIL, and keep the result on disk."""
    for callee in reached(function):
        if callee.__module__ not in sys.modules:
            callee.__module__ = "__main__"  # Numba imports it when it reads its cache.
        if hasattr(callee, COMPILED):
            compiled(callee)  # in case it came from another process
    # Intrinsics generate code out of the fingerprint's sight. Numba checks its own version.
    intrinsics = Path(__file__).with_name("simd.py").read_bytes()
    digest = fingerprint(function, intrinsics, np.__version__)
    function.__qualname__ = f"{function.__name__}_{digest}"  # which names the cache files
    dispatcher = numba.njit(function, nogil=True, error_model="numpy", _nrt=False)
    with suppress(RuntimeError):  # No folder can be written, so it is compiled every time.
        dispatcher._cache = _ForgivingCache(function)
    return dispatcher


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache raises on a damaged file or a full disk, which need only cost time."""

    def _index_key(self, signature: object, codegen: Any) -> object:
        """The file's name covers the code. Numba would add a pickle that differs in a worker."""
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except (EOFError, UnpicklingError):
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled_code: object) -> None:
        with suppress(OSError, EOFError, UnpicklingError):
            super().save_overload(signature, compiled_code)


def compile_by(first_call: Callable[[], T], subject: str) -> T:
    """Make a kernel's first call, and say so if that has to compile it."""
    with event.install_listener("numba:compile", _Announcer(subject)):
        return first_call()


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, subject: str) -> None:
        self.subject, self.announced = subject, False

    def on_start(self, _: object) -> None:
        if not self.announced:
            logger.info("Compiling %s; this is needed only once.", self.subject)
        self.announced = True

    def on_end(self, _: object) -> None:
        pass
